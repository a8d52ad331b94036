// Ortet with its default options, through its public API.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "bench/check.h"
#include "bench/store.h"
#include "ortet/ortet.h"

namespace ortet::bench {

inline constexpr char kTableName[] = "rows";

inline std::filesystem::path OrtetFile(const std::filesystem::path& directory) {
  return directory / "data.ortet";
}

inline void Check(const absl::Status& status) {
  if (!status.ok()) [[unlikely]]
    Fail(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T>&& result) {
  Check(result.status());
  return *std::move(result);
}

// The command of the same build.
inline std::filesystem::path OrtetCommand() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "tools" /
         "ortet";
}

class OrtetStore {
 public:
  class Session;

  OrtetStore(const std::filesystem::path& directory, const StoreOptions& options)
      : db_(Must(Database::Open(
            OrtetFile(directory),
            options.deferred ? Options{.durability = Durability::kDeferred} : Options{}))),
        is_index_(options.index) {
    for (size_t i = 0; i < options.small_tables; ++i) small_tables_.push_back(SmallTableName(i));
  }

  void Settle() {}
  void Compact() { Check(db_.Compact()); }
  void Backup(const std::filesystem::path& directory) { Check(db_.Backup(OrtetFile(directory))); }

  static std::vector<std::string> DumpCommand(const std::filesystem::path& directory,
                                              std::string_view format) {
    return {OrtetCommand(), "dump", OrtetFile(directory), "--format", std::string(format)};
  }

  static std::vector<std::string> LoadCommand(const std::filesystem::path& directory,
                                              const std::filesystem::path& text,
                                              std::string_view format) {
    return {OrtetCommand(), "load", OrtetFile(directory), text, "--format", std::string(format)};
  }

  static std::vector<std::string> CheckCommand(const std::filesystem::path& directory) {
    return {OrtetCommand(), "check", OrtetFile(directory)};
  }

  static std::vector<std::string> StatCommand(const std::filesystem::path& directory) {
    return {OrtetCommand(), "stat", OrtetFile(directory), "--json"};
  }

  static std::vector<std::string> GetCommand(const std::filesystem::path& directory,
                                             std::string_view key) {
    return {OrtetCommand(), "get",   OrtetFile(directory),
            kTableName,     "--hex", absl::BytesToHexString({key.data(), key.size()})};
  }

 private:
  Database db_;
  bool is_index_;
  std::vector<std::string> small_tables_;
};

class OrtetStore::Session {
 public:
  explicit Session(OrtetStore& store) : store_(store) {}

  void BeginRead(Calls) {
    reader_.emplace(Must(store_.db_.BeginRead()));
    if (store_.is_index_) {
      index_ = Must(reader_->OpenIndex(kTableName));
    } else {
      table_ = Must(reader_->OpenTable(kTableName));
    }
  }

  void BeginSmallTableRead(size_t number) {
    reader_.emplace(Must(store_.db_.BeginRead()));
    table_ = Must(reader_->OpenTable(store_.small_tables_[number]));
  }

  void EndRead() {
    cursor_.reset();
    reader_.reset();
  }

  std::optional<std::string_view> Get(std::string_view key) { return Must(table_->Get(key)); }

  template <typename Visit>
  void GetMany(std::span<const std::string_view, kGetManyKeys> keys, Visit visit) {
    Check(table_->GetMany(keys, values_));
    for (const auto& value : values_) visit(value);
  }

  template <typename Visit>
  void Seek(std::string_view from, size_t count, Visit visit) {
    if (!cursor_) cursor_.emplace(table_->Scan());
    RowCursor& rows = *cursor_;
    rows.Seek(from);
    for (; count > 0; --count) {
      if (!rows.Next()) return Check(rows.status());
      visit(rows.key(), rows.value());
    }
  }

  template <bool kBackward, typename Visit>
  void Scan(Visit visit) {
    RowCursor rows = table_->Scan({}, kBackward ? Direction::kBackward : Direction::kForward);
    while (rows.Next()) visit(rows.key(), rows.value());
    Check(rows.status());
  }

  uint64_t Count(std::string_view low, std::string_view high) {
    return Must(table_->Count(KeyRange::Between(low, high)));
  }

  template <typename Visit>
  void Ids(std::string_view key, Visit& visit) {
    IdCursor ids = index_->Ids(key);
    while (ids.Next()) visit(ids.id());
    Check(ids.status());
  }

  template <typename Visit>
  void IdBatches(std::string_view key, Visit& visit) {
    IdCursor ids = index_->Ids(key);
    for (auto batch = ids.NextBatch(); !batch.empty(); batch = ids.NextBatch()) {
      for (const uint64_t id : batch) visit(id);
    }
    Check(ids.status());
  }

  template <typename Visit>
  void Intersect(std::string_view smaller, std::string_view larger, Visit& visit) {
    Check(ortet::Intersect(IdsUnder(smaller), IdsUnder(larger)).ForEach(std::ref(visit)));
  }

  template <typename Visit>
  void Unite(std::string_view first, std::string_view second, Visit& visit) {
    Check(ortet::Unite(IdsUnder(first), IdsUnder(second)).ForEach(std::ref(visit)));
  }

  template <typename Visit>
  void Page(std::string_view from, size_t offset, size_t count, Visit visit) {
    const auto query = Select(*table_).Where(Ge(from)).Offset(offset).Limit(count);
    Check(query.ForEach([&](const auto& row) { visit(row.key, row.value); }));
  }

  uint64_t CountContaining(const std::string& word) {
    return Must(Select(*table_).Where(Like(absl::StrCat("%", word, "%"))).Count());
  }

  uint64_t CountContainingInAnyCase(const std::string& word) {
    return Must(Select(*table_).Where(ILike(absl::StrCat("%", word, "%"))).Count());
  }

  void BeginWrite() {
    writer_.emplace(Must(store_.db_.BeginWrite()));
    if (store_.is_index_) {
      write_index_ = Must(writer_->OpenIndex(kTableName));
    } else {
      write_table_ = Must(writer_->OpenTable(kTableName));
    }
  }

  void WriteSmallTable(size_t number) {
    write_table_ = Must(writer_->OpenTable(store_.small_tables_[number]));
  }

  void Commit() {
    Check(writer_->Commit());
    writer_.reset();
  }

  std::optional<std::string_view> GetInWrite(std::string_view key) {
    return Must(write_table_->Get(key));
  }

  void Put(std::string_view key, std::string_view value) { Check(write_table_->Put(key, value)); }

  void Append(std::string_view key, std::string_view value) {
    Check(write_table_->Append(key, value));
  }

  void AddId(std::string_view key, uint64_t id, bool) { Check(write_index_->Add(key, id)); }
  void Erase(std::string_view key) { Must(write_table_->Erase(key)); }

  void EraseRange(std::string_view low, std::string_view high) {
    Must(write_table_->EraseRange(KeyRange::Between(low, high)));
  }

  void PutAndCommit(std::string_view key, std::string_view value) {
    Check(store_.db_.Write([&](WriteTxn& txn) {
      auto table = txn.OpenTable(kTableName);
      return table.ok() ? table->Put(key, value) : table.status();
    }));
  }

 private:
  IdSet<> IdsUnder(std::string_view key) const { return IdSet<>(*index_, {Eq(key)}); }

  OrtetStore& store_;
  std::optional<ReadTxn> reader_;
  std::optional<ReadTable> table_;
  std::optional<ReadIndex> index_;
  std::optional<RowCursor> cursor_;
  std::array<std::optional<std::string_view>, kGetManyKeys> values_;
  std::optional<WriteTxn> writer_;
  std::optional<WriteTable> write_table_;
  std::optional<WriteIndex> write_index_;
};

}  // namespace ortet::bench
