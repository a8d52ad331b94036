#include "bench/workloads.h"

#include "absl/strings/str_cat.h"
#include "bench/check.h"

namespace ortet::bench {
namespace {

using enum Reference;

constexpr Target Times(double value) { return {Target::Kind::kTimesLmdb, value}; }
constexpr Target Share(double value) { return {Target::Kind::kShareOfLmdb, value}; }
constexpr Target OfBaseline(double value) { return {Target::Kind::kShareOfBaseline, value}; }
constexpr Target AtMost(double value) { return {Target::Kind::kAtMost, value}; }

constexpr Target OnLargeData(Target target) {
  target.least_rows = 2'000'000;
  return target;
}

Figure RowBytes(const DataSpec&) { return {"bytes per row", Unit::kBytes, {}}; }

Figure InsertedRowBytes(const DataSpec& data) {
  Target target;
  if (data.value_size == 8 && (IsInteger(data.shape) || data.shape == Shape::kUrl)) {
    target = Share(0.65);
  } else if (data.value_size == 150 && data.shape == Shape::kRandom) {
    target = Share(0.85);
  }
  return {"bytes per row", Unit::kBytes, target};
}

Figure WrittenRowBytes(const DataSpec&) { return {"bytes written per row", Unit::kBytes, {}}; }

Figure IdBytes(const DataSpec&) { return {"bytes per id", Unit::kBytes, {}}; }

Figure AscendingIdBytes(const DataSpec& data) {
  return {"bytes per id", Unit::kBytes,
          data.shape == Shape::kDense ? OnLargeData(AtMost(2)) : Target{}};
}

Figure P99(const DataSpec&) { return {"p99", Unit::kNanoseconds, {}}; }

Figure BoundedP99(const DataSpec&) { return {"p99", Unit::kNanoseconds, Share(3)}; }

Figure WriterCommit(const DataSpec&) { return {"writer's commit", Unit::kNanoseconds, {}}; }

Figure BytesRead(const DataSpec&) { return {"bytes read", Unit::kBytes, {}}; }

bool IntegerKeys(const DataSpec& data) { return IsInteger(data.shape); }
bool TypedKeys(const DataSpec& data) { return IntegerKeys(data) || data.shape == Shape::kTuple; }
bool TextKeys(const DataSpec& data) { return !TypedKeys(data) && data.shape != Shape::kRandom; }
bool PageSizedValues(const DataSpec& data) { return data.value_size == 4096; }

// clang-format off
constexpr Workload kWorkloads[] = {
    {"insert", "put every row in random order and commit, per row",
     Times(2.5), 0, 0, kDisk, InsertedRowBytes},
    {"get_and_insert", "the same with a get before each put",
     {}, 0, 0, kNone, RowBytes},
    {"append", "put every row in ascending order and commit, per row",
     Times(2), 0, 0, kDisk, RowBytes},
    {"get", "get a row",
     Times(2), 50'000, 300'000, kMemory},
    {"get_absent", "get a key that is not there",
     Times(2), 50'000, 300'000},
    {"get_many", "get 64 rows in one call, per row",
     Times(4), 50'000, 300'000, kMemory},
    {"begin_get", "begin a read, open the table, get a row, end",
     Times(2), 30'000, 300'000},
    {"seek", "seek and read 10 rows",
     Times(2), 20'000, 200'000},
    {"scan", "read every row, per row",
     Times(2), 0, 0, kMemory},
    {"scan_backward", "read every row backwards, per row",
     Times(2), 0, 0, kMemory},
    {"count_range", "count a range of half the rows",
     OnLargeData(Times(1000))},
    {"query_page", "a query of the 10 rows from a key on",
     {}, 20'000, 100'000},
    {"query_offset", "the same with an offset of 1,000",
     {}, 1000, 3000},
    {"query_like", "count the keys that are like '%man%', per row",
     {}, 0, 0, kNone, nullptr, TextKeys},
    {"query_ilike", "the same in any case",
     {}, 0, 0, kNone, nullptr, TextKeys},
    {"c_get", "get through the C API, against C++",
     OfBaseline(1.1), 50'000, 300'000, kBaseline},
    {"typed_get", "get with plain values, against keys that are already encoded",
     OfBaseline(1.1), 50'000, 300'000, kBaseline, nullptr, TypedKeys},
    {"typed_scan", "scan and decode every row, against the bytes alone",
     {}, 0, 0, kBaseline, nullptr, TypedKeys},
    {"typed_insert", "insert plain values, against encoded ones",
     {}, 0, 0, kBaseline, nullptr, TypedKeys},
    {"two_readers", "gets on two threads, 10 to a read, per get",
     Times(2), 50'000, 300'000},
    {"open", "open a cleanly closed file and its table",
     AtMost(1e6), 5, 20},
    {"first_gets", "open a cached file and get 1,000 rows, per get",
     Times(1), 1000, 1000},
    {"first_gets_cold", "the same with the file only on the disk",
     Times(1), 1000, 1000},
    {"backup", "write a compact, durable copy, per row",
     {}, 0, 0, kDisk},
    {"dump", "`ortet dump` against mdb_dump, per row",
     Times(3)},
    {"load", "`ortet load` against mdb_load, per row",
     Times(3)},
    {"dump_lmdb", "the same dump with --format lmdb",
     Times(3)},
    {"load_lmdb", "the same load with --format lmdb",
     Times(3)},
    {"check", "`ortet check` of a cached file, per byte",
     OnLargeData(AtMost(1))},
    {"stat", "`ortet stat` against mdb_stat, with the file only on the disk",
     {}, 0, 0, kNone, BytesRead},
    {"command_get", "`ortet get` with the file only on the disk",
     {}, 0, 0, kNone, BytesRead},
    {"overwrite", "overwrite rows and commit, per row",
     Times(2.5), 50'000, 500'000},
    {"erase", "erase random rows and commit, per row",
     Times(2.5), 30'000, 300'000},
    {"insert_more", "add random rows to the full table and commit, per row",
     Times(2.5), 10'000, 100'000, kNone, WrittenRowBytes},
    {"erase_range", "erase the middle half of the rows and commit"},
    {"commit_1", "a durable commit of one row",
     Times(2), 500, 10'000, kFlush, P99},
    {"commit_100", "a durable commit of 100 random rows",
     Times(2), 50, 500, kNone, BoundedP99},
    {"commit_large", "a durable commit of one new value of 1 MiB",
     {}, 10, 100},
    {"commit_threads", "durable one-row commits from 8 threads, per commit",
     Times(6), 800, 8000},
    {"commit_deferred", "a deferred commit of one row, against MDB_NOSYNC",
     Share(1.5), 5000, 50'000},
    {"ycsb_a", "half gets and half durable overwrites, per operation",
     Times(2), 1000, 8000},
    {"ycsb_b", "95% gets and 5% durable overwrites, per operation",
     Times(2), 8000, 60'000},
    {"ycsb_e", "95% short scans and 5% durable inserts, per operation",
     Times(2), 6000, 50'000},
    {"reader_beside_writer", "gets, 10 to a read, while another thread commits, per get",
     Times(2), 50'000, 500'000, kNone, WriterCommit},
    {"open_after_crash", "open from the disk what a process left after 100 one-row commits",
     {}, 100, 100, kNone, BytesRead},
    {"fragmented_commit_1", "commit_1 with a free fragment for each row, against none",
     OfBaseline(1.5), 500, 5000, kBaseline, nullptr, PageSizedValues},
    {"fragmented_commit_100", "commit_100 likewise",
     OfBaseline(1.5), 50, 300, kBaseline, nullptr, PageSizedValues},
    {"fragmented_commit_large", "commit_large likewise",
     OfBaseline(1.5), 10, 100, kBaseline, nullptr, PageSizedValues},
    {"compact", "compact after 90% of the rows were erased",
     {}, 0, 0, kNone, RowBytes},
    {"small_tables_insert", "create tables of 10 rows and commit, per row",
     {}, 0, 0, kNone, RowBytes},
    {"small_tables_get", "begin a read, open one of those tables, get a row, end",
     {}, 20'000, 30'000},
    {"add_ids", "add ascending ids under 16 keys and commit, per id",
     Times(2), 0, 0, kNone, AscendingIdBytes, IntegerKeys},
    {"add_ids_random", "the same in random order",
     Times(2), 0, 0, kNone, IdBytes, IntegerKeys},
    {"read_ids", "read a key's ids one by one, per id",
     Times(5), 0, 0, kNone, nullptr, IntegerKeys},
    {"read_id_batches", "the same in batches, against MDB_GET_MULTIPLE",
     {}, 0, 0, kNone, nullptr, IntegerKeys},
    {"intersect_dense", "intersect two sets that each hold half of the ids",
     OnLargeData(Times(3)), 0, 0, kNone, nullptr, IntegerKeys},
    {"intersect_skewed", "intersect one such set with one a thousand times smaller",
     OnLargeData(Times(3)), 0, 0, kNone, nullptr, IntegerKeys},
    {"unite_dense", "unite the two dense sets",
     {}, 0, 0, kNone, nullptr, IntegerKeys},
    {"insert_duplicates", "insert (key, id) rows that all have one key, against distinct keys",
     OfBaseline(1), 0, 0, kBaseline, RowBytes, IntegerKeys},
};
// clang-format on

}  // namespace

std::span<const Workload> AllWorkloads() { return kWorkloads; }

const Workload& FindWorkload(std::string_view name) {
  for (const Workload& workload : kWorkloads) {
    if (workload.name == name) return workload;
  }
  Fail(absl::StrCat("no workload is called '", std::string(name), "'; --list shows them"));
}

}  // namespace ortet::bench
