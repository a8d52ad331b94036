/* Ortet for C, and for languages that call C. Each call does what its C++ namesake does; the C++
 * headers say more.
 *
 * - A call returns ORTET_OK, ORTET_ABSENT, or a negative error that ortet_last_error describes. No
 *   exception leaves it.
 * - Each handle has its own free function. They may be called in any order, and take NULL. A call
 *   that fails sets its new handle to NULL.
 * - Using a table, index or cursor after its transaction has ended is an error, not a crash.
 * - Threads may share an ortet_db. A transaction and its handles take one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  ORTET_OK = 0,
  ORTET_ABSENT = 1, /* Not an error: no such key or id, or a cursor's end. */

  ORTET_INVALID_ARGUMENT = -1,    /* Nothing has changed. */
  ORTET_NOT_FOUND = -2,           /* A file, table or index. */
  ORTET_ALREADY_EXISTS = -3,      /* A backup's target. */
  ORTET_FAILED_PRECONDITION = -4, /* Such as a transaction that has ended, or cannot write. */
  ORTET_DEADLINE_EXCEEDED = -5,   /* Another writer took longer than the timeout. */
  ORTET_PERMISSION_DENIED = -6,
  ORTET_RESOURCE_EXHAUSTED = -7, /* Disk space or memory. */
  ORTET_DATA_LOSS = -8,          /* The file is damaged, or is not Ortet's. */
  ORTET_UNIMPLEMENTED = -9,      /* The file has a newer format. */
  ORTET_SYSTEM_ERROR = -10       /* Any other failure. */
};

/* The message of this thread's latest error; valid until its next other call into Ortet. */
const char* ortet_last_error(void);

/* Such as "0.1.0". */
const char* ortet_version(void);

/* Borrowed bytes, with no NUL after them. `data` may be NULL if `size` is 0. */
typedef struct ortet_bytes {
  const char* data;
  size_t size;
} ortet_bytes;

/* The bytes of a C string. */
ortet_bytes ortet_text(const char* text);

/* ---- Databases ---- */

typedef struct ortet_db ortet_db;

/* Zero is the default of every field, and NULL stands for all the defaults. */
typedef struct ortet_options {
  bool read_only;
  bool must_exist;           /* Do not create the file. */
  bool deferred;             /* Commit before the flush; a power cut loses about a second. */
  uint32_t write_timeout_ms; /* 0 waits for ever. */
  uint32_t permissions;      /* Of a new file; 0 means 0600. */
  size_t memory_budget;      /* Of a write transaction, in bytes; 0 means 256 MiB. */

  /* Called on any thread when a checkpoint, a deferred flush or ortet_db_free fails. */
  void (*on_background_error)(void* context, int code, const char* message);
  void* context;

  bool single_machine; /* Allow NFS and the like, because no other machine opens the file. */
} ortet_options;

typedef struct ortet_stats {
  uint64_t commits;
  uint64_t flushes;
  uint64_t bytes_written;
  uint64_t file_bytes;
  uint64_t free_bytes;
  uint64_t pinned_bytes;
  uint64_t latest_commit;
  uint64_t oldest_snapshot; /* latest_commit if none is open. */
  bool writer_active;
} ortet_stats;

int ortet_db_open(const char* path, const ortet_options* options, ortet_db** db);
int ortet_db_open_in_memory(const ortet_options* options, ortet_db** db);
int ortet_db_sync(ortet_db* db);
int ortet_db_compact(ortet_db* db);
int ortet_db_backup(const ortet_db* db, const char* target, bool overwrite);
int ortet_db_stats(const ortet_db* db, ortet_stats* stats);

/* Flushes and closes the file, and returns what failed. `db` must still be freed. */
int ortet_db_close(ortet_db* db);

/* Closes `db` if it is open. */
void ortet_db_free(ortet_db* db);

/* ---- Transactions ---- */

typedef struct ortet_txn ortet_txn;

int ortet_db_begin_read(const ortet_db* db, ortet_txn** txn);
int ortet_db_begin_write(ortet_db* db, ortet_txn** txn);

/* Runs `callback`, perhaps on another caller's thread, and commits its writes if it returns
 * ORTET_OK; concurrent callers share a flush. Any other result undoes them, and is returned. The
 * callback neither commits nor frees `txn`. */
int ortet_db_write(ortet_db* db, int (*callback)(void* context, ortet_txn* txn), void* context);

/* ORTET_ABSENT if nothing has the name. */
int ortet_txn_drop(ortet_txn* txn, const char* name);
int ortet_txn_next_in_sequence(ortet_txn* txn, const char* name, uint64_t* number);

/* Ends the transaction whatever the result. It must still be freed. */
int ortet_txn_commit(ortet_txn* txn);

/* Discards what is not committed. */
void ortet_txn_free(ortet_txn* txn);

/* ---- Ranges and cursors ---- */

typedef struct ortet_cursor ortet_cursor;

enum {
  ORTET_RANGE_FROM = 0,        /* `key` and all above it. */
  ORTET_RANGE_BETWEEN = 1,     /* From `key` up to, but not including, `end`. */
  ORTET_RANGE_ONLY = 2,        /* `key` alone. */
  ORTET_RANGE_PREFIX = 3,      /* The keys that start with these bytes. */
  ORTET_RANGE_TUPLE_PREFIX = 4 /* The tuple keys that start with these whole columns. */
};

/* NULL stands for every key. */
typedef struct ortet_range {
  int kind;
  ortet_bytes key;
  ortet_bytes end;
} ortet_range;

/* The key, and a byte-string id, are valid until the cursor moves; a value, as one from a get. */
typedef struct ortet_item {
  ortet_bytes key;
  ortet_bytes value; /* A row's value, or a byte-string id. */
  uint64_t number;   /* An integer id; from ortet_index_keys, how many ids the key has. */
} ortet_item;

/* The first call gives the first item, or says why the scan cannot be made. ORTET_ABSENT at the
 * end. */
int ortet_cursor_next(ortet_cursor* cursor, ortet_item* item);

/* The next item is then the first with this key or beyond it, in the cursor's direction. */
int ortet_cursor_seek(ortet_cursor* cursor, ortet_bytes key);

/* Passes over `count` items in O(log n). */
int ortet_cursor_skip(ortet_cursor* cursor, uint64_t count);
void ortet_cursor_free(ortet_cursor* cursor);

/* ---- Tables ---- */

typedef struct ortet_table ortet_table;

/* A write transaction creates what is absent. Types are as in "int desc,string", and "" is raw
 * bytes; they must match an existing table's. With both NULL any table opens, and a new one is
 * raw. */
int ortet_txn_open_table(ortet_txn* txn, const char* name, const char* key_types,
                         const char* value_types, ortet_table** table);

/* The value is not copied. It is valid until a read transaction ends, or until a write
 * transaction's next write. */
int ortet_table_get(const ortet_table* table, ortet_bytes key, ortet_bytes* value);

/* Overlaps the lookups. The value of an absent key has NULL `data`. */
int ortet_table_get_many(const ortet_table* table, const ortet_bytes* keys, size_t count,
                         ortet_bytes* values);

int ortet_table_put(ortet_table* table, ortet_bytes key, ortet_bytes value);
int ortet_table_erase(ortet_table* table, ortet_bytes key);
int ortet_table_count(const ortet_table* table, const ortet_range* range, uint64_t* rows);
int ortet_table_scan(const ortet_table* table, const ortet_range* range, bool backward,
                     ortet_cursor** cursor);
void ortet_table_free(ortet_table* table);

/* ---- Indexes ---- */

typedef struct ortet_index ortet_index;

/* As for a table. With NULL types and `byte_ids` false any index opens, and a new one has raw keys
 * and integer ids. */
int ortet_txn_open_index(ortet_txn* txn, const char* name, const char* key_types, bool byte_ids,
                         ortet_index** index);

/* Remove and contains give ORTET_ABSENT for a pair that is not there. */
int ortet_index_add(ortet_index* index, ortet_bytes key, uint64_t id);
int ortet_index_remove(ortet_index* index, ortet_bytes key, uint64_t id);
int ortet_index_contains(const ortet_index* index, ortet_bytes key, uint64_t id);
int ortet_index_add_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id);
int ortet_index_remove_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id);
int ortet_index_contains_bytes(const ortet_index* index, ortet_bytes key, ortet_bytes id);

/* Count and scan go by (key, id) pairs; ORTET_RANGE_ONLY gives one key's ids. */
int ortet_index_count(const ortet_index* index, const ortet_range* range, uint64_t* pairs);
int ortet_index_scan(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor);

/* The distinct keys. */
int ortet_index_keys(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor);
void ortet_index_free(ortet_index* index);

/* ---- Tuples ---- */

/* Encodes and decodes the keys, or the values, of one list of column types. */
typedef struct ortet_codec ortet_codec;

enum {
  ORTET_NULL = 0,
  ORTET_INT = 1,          /* In `integer`. */
  ORTET_BOOL = 2,         /* In `integer`: 0 or 1. */
  ORTET_FLOAT = 3,        /* In `real`. */
  ORTET_DOUBLE = 4,       /* In `real`. */
  ORTET_STRING = 5,       /* In `bytes`: UTF-8. */
  ORTET_BYTES = 6,        /* In `bytes`. */
  ORTET_BIG_INT = 7,      /* In `bytes`, as decimal text: an int that `integer` cannot hold. */
  ORTET_DECIMAL = 8,      /* In `bytes`, as text such as "1.5". */
  ORTET_UUID = 9,         /* In `bytes`, as text such as "123e4567-e89b-12d3-a456-426614174000". */
  ORTET_BEGIN_TUPLE = 10, /* These two enclose the elements of a nested tuple. */
  ORTET_END_TUPLE = 11
};

typedef struct ortet_element {
  int kind;
  int64_t integer;
  double real;
  ortet_bytes bytes;
} ortet_element;

/* Types are as in "int desc,string". For keys, NULL takes any columns, and writes them ascending.
 */
int ortet_codec_for_keys(const char* types, ortet_codec** codec);
int ortet_codec_for_values(const char* types, ortet_codec** codec);

/* A key may stop after its leading columns, to bound a range. The result is valid until the codec
 * next encodes. */
int ortet_codec_encode(ortet_codec* codec, const ortet_element* elements, size_t count,
                       ortet_bytes* encoded);

/* The elements are valid until the codec next decodes. */
int ortet_codec_decode(ortet_codec* codec, ortet_bytes encoded, const ortet_element** elements,
                       size_t* count);
void ortet_codec_free(ortet_codec* codec);

#ifdef __cplusplus
}
#endif
