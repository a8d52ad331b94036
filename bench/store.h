// A store adapts one engine's public API to the workloads, which are templates over it, so every
// call is inlined. A store is constructed from a directory and StoreOptions, and has a
// Settle() for housekeeping after a load, and a Session for each thread that uses it:
//
//   BeginRead(calls), EndRead()            BeginWrite(), Commit()
//   Get(key) -> optional value             Put(key, value), Append(key, value)
//   GetMany(keys, visit(optional value))   Erase(key), EraseRange(low, high)
//   Seek(key, count, visit(key, value))    AddId(key, id, ascending)
//   Scan<backward>(visit(key, value))      PutAndCommit(key, value), beside other threads
//   Count(low, high)
//   Ids(key, visit(id))
//
// A value is valid until the session's next call. A store that lacks one of the further calls that
// the suites look for, such as Intersect or Backup, sits those workloads out.
#pragma once

#include <cstddef>
#include <string>

namespace ortet::bench {

inline constexpr size_t kLargeCommitBytes = size_t{1} << 20;

// What an engine's expert would know about the job when setting it up.
struct StoreOptions {
  bool index = false;  // Sets of ids under keys, in place of rows.
  bool integer_keys = false;
  size_t value_size = 0;
  size_t small_tables = 0;  // Numbered tables, beside the main one.
  bool deferred = false;    // Commits need not wait for the disk.
  bool read_ahead = true;   // Where the engine has a choice.
};

// How many calls a read makes. Some engines need no explicit snapshot for one.
enum class Calls : bool { kOne, kMany };

inline constexpr size_t kGetManyKeys = 64;

inline std::string SmallTableName(size_t number) { return "table " + std::to_string(number); }

}  // namespace ortet::bench
