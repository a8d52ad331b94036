// RocksDB with a synced log, tuned for data that fits in memory. An index is composite keys.
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

#include <array>
#include <memory>
#include <span>

#include "bench/suite.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

void CheckRocks(const rocksdb::Status& status) {
  if (!status.ok()) [[unlikely]]
    Fail(status.ToString());
}

std::optional<std::string_view> ValueOf(const rocksdb::Status& status,
                                        const rocksdb::Slice& value) {
  if (status.IsNotFound()) return std::nullopt;
  CheckRocks(status);
  return value.ToStringView();
}

rocksdb::Options TunedOptions() {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(size_t{4} << 30);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;

  rocksdb::Options options;
  options.create_if_missing = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.level_compaction_dynamic_level_bytes = true;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.keep_log_file_num = 1;
  return options;
}

class RocksDbStore {
 public:
  class Session;

  RocksDbStore(const fs::path& directory, const StoreOptions& options) : directory_(directory) {
    write_options_.sync = !options.deferred;
    rocksdb::DB* db;
    CheckRocks(rocksdb::DB::Open(TunedOptions(), directory, &db));
    db_.reset(db);
  }

  // One sorted run is the best case for reads and for size.
  void Settle() { Compact(); }

  void Compact() { CheckRocks(db_->CompactRange({}, nullptr, nullptr)); }

 private:
  fs::path directory_;
  rocksdb::WriteOptions write_options_;
  std::unique_ptr<rocksdb::DB> db_;
};

class RocksDbStore::Session {
 public:
  explicit Session(RocksDbStore& store) : store_(store), db_(*store.db_) {}
  ~Session() { EndRead(); }

  void BeginRead(Calls calls) {
    if (calls == Calls::kMany) read_options_.snapshot = db_.GetSnapshot();
  }

  void EndRead() {
    iterator_.reset();
    if (read_options_.snapshot) db_.ReleaseSnapshot(std::exchange(read_options_.snapshot, nullptr));
  }

  std::optional<std::string_view> Get(std::string_view key) {
    rocksdb::PinnableSlice& value = values_[0];
    value.Reset();
    return ValueOf(db_.Get(read_options_, db_.DefaultColumnFamily(), key, &value), value);
  }

  template <typename Visit>
  void GetMany(std::span<const std::string_view, kGetManyKeys> keys, Visit visit) {
    std::array<rocksdb::Slice, kGetManyKeys> slices;
    std::array<rocksdb::Status, kGetManyKeys> statuses;
    std::ranges::copy(keys, slices.begin());
    for (rocksdb::PinnableSlice& value : values_) value.Reset();
    db_.MultiGet(read_options_, db_.DefaultColumnFamily(), keys.size(), slices.data(),
                 values_.data(), statuses.data());
    for (size_t i = 0; i < keys.size(); ++i) visit(ValueOf(statuses[i], values_[i]));
  }

  template <typename Visit>
  void Seek(std::string_view from, size_t count, Visit visit) {
    WalkFrom(from, [&](std::string_view key) {
      visit(key, iterator_->value().ToStringView());
      return --count > 0;
    });
  }

  template <bool kBackward, typename Visit>
  void Scan(Visit visit) {
    rocksdb::Iterator& rows = Iterator();
    for (kBackward ? rows.SeekToLast() : rows.SeekToFirst(); rows.Valid();
         kBackward ? rows.Prev() : rows.Next()) {
      visit(rows.key().ToStringView(), rows.value().ToStringView());
    }
    CheckRocks(rows.status());
  }

  uint64_t Count(std::string_view low, std::string_view high) {
    uint64_t count = 0;
    WalkFrom(low, [&](std::string_view key) {
      if (key >= high) return false;
      ++count;
      return true;
    });
    return count;
  }

  template <typename Visit>
  void Ids(std::string_view key, Visit& visit) {
    WalkFrom(key, [&](std::string_view pair) {
      if (!pair.starts_with(key)) return false;
      visit(IntegerOf(pair.substr(key.size())));
      return true;
    });
  }

  void BeginWrite() { batch_.Clear(); }

  void Commit() {
    if (!sorted_file_) return CheckRocks(db_.Write(store_.write_options_, &batch_));
    rocksdb::ExternalSstFileInfo file;
    CheckRocks(std::exchange(sorted_file_, nullptr)->Finish(&file));
    rocksdb::IngestExternalFileOptions options;
    options.move_files = true;
    CheckRocks(db_.IngestExternalFile({file.file_path}, options));
  }

  void Put(std::string_view key, std::string_view value) { CheckRocks(batch_.Put(key, value)); }

  // Sorted rows go straight into a table file, past the log and the memtable.
  void Append(std::string_view key, std::string_view value) {
    if (!sorted_file_) {
      sorted_file_ =
          std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(), db_.GetOptions());
      CheckRocks(sorted_file_->Open(store_.directory_ / "appended"));
    }
    CheckRocks(sorted_file_->Put(key, value));
  }

  void AddId(std::string_view key, uint64_t id, bool) {
    pair_.assign(key).append(BytesOf(boost::endian::native_to_big(id)));
    Put(pair_, {});
  }

  void Erase(std::string_view key) { CheckRocks(batch_.Delete(key)); }

  void EraseRange(std::string_view low, std::string_view high) {
    CheckRocks(batch_.DeleteRange(low, high));
  }

  void PutAndCommit(std::string_view key, std::string_view value) {
    CheckRocks(db_.Put(store_.write_options_, key, value));
  }

 private:
  rocksdb::Iterator& Iterator() {
    if (!iterator_) iterator_.reset(db_.NewIterator(read_options_));
    return *iterator_;
  }

  // Goes on while `visit(key)` returns true.
  template <typename Visit>
  void WalkFrom(std::string_view from, Visit visit) {
    rocksdb::Iterator& rows = Iterator();
    rows.Seek(from);
    while (rows.Valid() && visit(rows.key().ToStringView())) rows.Next();
    CheckRocks(rows.status());
  }

  RocksDbStore& store_;
  rocksdb::DB& db_;
  rocksdb::ReadOptions read_options_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  std::array<rocksdb::PinnableSlice, kGetManyKeys> values_;
  rocksdb::WriteBatch batch_;
  std::unique_ptr<rocksdb::SstFileWriter> sorted_file_;
  std::string pair_;
};

}  // namespace

Suite RocksDbSuite() { return MakeSuite<RocksDbStore>(); }

}  // namespace ortet::bench
