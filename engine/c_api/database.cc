// Databases and transactions.
#include "engine/c_api/handles.h"

using namespace ortet::c_api;

namespace {

ortet::Options OptionsOf(const ortet_options* given) {
  ortet::Options options;
  if (given == nullptr) return options;
  options.read_only = given->read_only;
  options.create = !given->must_exist;
  options.single_machine = given->single_machine;
  if (given->deferred) options.durability = ortet::Durability::kDeferred;
  if (given->write_timeout_ms != 0) options.write_timeout.emplace(given->write_timeout_ms);
  if (given->permissions != 0) options.permissions = std::filesystem::perms{given->permissions};
  if (given->memory_budget != 0) options.memory_budget = given->memory_budget;
  if (given->on_background_error != nullptr) {
    options.on_background_error = [copy = *given](const absl::Status& status) {
      copy.on_background_error(copy.context, CodeOf(status), std::string(status.message()).c_str());
    };
  }
  return options;
}

ortet::WriteTxn& Writer(ortet_txn* txn) {
  if (auto* own = std::get_if<ortet::WriteTxn>(&Given(txn)->txn)) return *own;
  if (auto* borrowed = std::get_if<ortet::WriteTxn*>(&txn->txn)) return **borrowed;
  ortet::internal::TxnState::ThrowOnlyReads();
}

// Only a write transaction creates what is absent.
Object Open(ortet_txn* txn, const char* name, const ortet::internal::Shape& shape) {
  auto* reader = std::get_if<ortet::ReadTxn>(&Given(txn)->txn);
  return reader != nullptr ? Object::Open(*reader, Given(name), shape)
                           : Object::OpenOrCreate(Writer(txn), Given(name), shape);
}

}  // namespace

int ortet_db_open(const char* path, const ortet_options* options, ortet_db** db) {
  return Create(db, [&] { return Must(ortet::Database::Open(Given(path), OptionsOf(options))); });
}

int ortet_db_open_in_memory(const ortet_options* options, ortet_db** db) {
  return Create(db, [&] { return Must(ortet::Database::OpenInMemory(OptionsOf(options))); });
}

int ortet_db_sync(ortet_db* db) {
  return Call([&] { Must(Given(db)->database.Sync()); });
}

int ortet_db_compact(ortet_db* db) {
  return Call([&] { Must(Given(db)->database.Compact()); });
}

int ortet_db_backup(const ortet_db* db, const char* target, bool overwrite) {
  return Call([&] { Must(Given(db)->database.Backup(Given(target), {.overwrite = overwrite})); });
}

int ortet_db_stats(const ortet_db* db, ortet_stats* stats) {
  return Call([&] {
    const ortet::DatabaseStats now = Must(Given(db)->database.Stats());
    *Given(stats) = {.commits = now.commits,
                     .flushes = now.flushes,
                     .bytes_written = now.bytes_written,
                     .file_bytes = now.file_bytes,
                     .free_bytes = now.free_bytes,
                     .pinned_bytes = now.pinned_bytes,
                     .latest_commit = now.latest_commit,
                     .oldest_snapshot = now.oldest_snapshot.value_or(now.latest_commit),
                     .writer_active = now.writer_active};
  });
}

int ortet_db_close(ortet_db* db) {
  return Call([&] { Must(Given(db)->database.Close()); });
}

void ortet_db_free(ortet_db* db) { delete db; }

int ortet_db_begin_read(const ortet_db* db, ortet_txn** txn) {
  return Create(txn, [&] { return Must(Given(db)->database.BeginRead()); });
}

int ortet_db_begin_write(ortet_db* db, ortet_txn** txn) {
  return Create(txn, [&] { return Must(Given(db)->database.BeginWrite()); });
}

int ortet_db_write(ortet_db* db, int (*callback)(void*, ortet_txn*), void* context) {
  int result = ORTET_OK;
  const int code = Call([&] {
    Given(callback);
    Must(Given(db)->database.Write([&](ortet::WriteTxn& txn) {
      // The message travels in the status, because this may be another caller's thread.
      Report(ORTET_OK, "the callback gave up");
      ortet_txn borrowed{&txn};
      result = callback(context, &borrowed);
      return result == ORTET_OK ? absl::OkStatus() : absl::AbortedError(ortet_last_error());
    }));
  });
  return result == ORTET_OK ? code : result;
}

int ortet_txn_open_table(ortet_txn* txn, const char* name, const char* key_types,
                         const char* value_types, ortet_table** table) {
  return Create(table, [&] {
    if (key_types == nullptr && value_types == nullptr)
      return Open(txn, name, ortet::ObjectKind::kTable);
    return Open(txn, name, ortet::TableSchema{ColumnsOf(key_types), ColumnsOf(value_types)});
  });
}

int ortet_txn_open_index(ortet_txn* txn, const char* name, const char* key_types, bool byte_ids,
                         ortet_index** index) {
  return Create(index, [&] {
    if (key_types == nullptr && !byte_ids) return Open(txn, name, ortet::ObjectKind::kIndex);
    const auto id = byte_ids ? ortet::IdType::kBytes : ortet::IdType::kInteger;
    return Open(txn, name, ortet::IndexSchema{ColumnsOf(key_types), id});
  });
}

int ortet_txn_drop(ortet_txn* txn, const char* name) {
  return Call([&] { return Must(Writer(txn).Drop(Given(name))); });
}

int ortet_txn_next_in_sequence(ortet_txn* txn, const char* name, uint64_t* number) {
  return Call([&] {
    uint64_t& next = *Given(number);
    next = Must(Writer(txn).NextInSequence(Given(name)));
  });
}

int ortet_txn_commit(ortet_txn* txn) {
  return Call([&] {
    if (auto* reader = std::get_if<ortet::ReadTxn>(&Given(txn)->txn)) return reader->Abort();
    ortet::internal::TxnState::Commit(Writer(txn));
  });
}

void ortet_txn_free(ortet_txn* txn) { delete txn; }
