#include "bench/plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace ortet::bench {
namespace {

using enum Shape;

constexpr size_t kMillion = 1'000'000;
constexpr size_t kHugeValue = size_t{4} << 20;

struct Group {
  DataSpec data;

  // Names, each with any of these endings, in this order:
  //   /z        Zipfian access
  //   /1 or /9  one sample of what takes many seconds, or nine where noise could decide
  //   + or +1   RocksDB and SQLite too, or one sample of each
  // Those two run wherever one of them comes near LMDB, and in each main workload at least once.
  const char* workloads;
};

const Group kQuickPlan[] = {
    {{kDense, 8, 100'000},
     "insert append get scan add_ids+1 add_ids_random read_ids+1 read_id_batches intersect_dense+1 "
     "intersect_skewed+1 unite_dense"},
    {{kSparse, 8, 100'000},
     "insert+ get_and_insert append+ get+1 get/z get_absent+1 get_many+1 begin_get+1 seek+1 scan+1 "
     "scan_backward+1 c_get/9 typed_get/9 two_readers+1 open+1 first_gets+1 first_gets_cold+ "
     "overwrite+1 erase+1 commit_1+ commit_100+ commit_threads+ commit_deferred+ "
     "reader_beside_writer+1 open_after_crash+1 add_ids_random read_ids insert_duplicates"},
    {{kRandom, 150, 100'000},
     "insert+1 append+1 get get_many seek scan backup overwrite/z erase ycsb_a/z+ ycsb_b/z+ "
     "ycsb_e/z+"},
    {{kUrl, 8, 100'000},
     "insert append get get/z get_absent get_many seek scan scan_backward count_range query_page "
     "query_offset query_like query_ilike dump load check stat command_get overwrite erase "
     "erase_range compact"},
    {{kWords, 8, 100'000}, "insert get get_absent scan"},
    {{kTuple, 8, 100'000}, "insert get seek typed_get/9 typed_scan typed_insert"},
    {{kSparse, 4096, 5000}, "insert get scan"},
    {{kDense, 4096, 2000, true}, "fragmented_commit_1 fragmented_commit_large"},
    {{kLong, 8, 10'000}, "insert get"},
    {{kVeryLong, 8, 2000}, "insert+ get+"},
    {{kSparse, kHugeValue, 8}, "insert get"},
    {{kSparse, 8, 10'000}, "small_tables_insert small_tables_get"},
};

const Group kFullPlan[] = {
    {{kSparse, 8, 5 * kMillion},
     "insert/1 get_and_insert/1 append get get/z get_absent get_many begin_get seek scan "
     "scan_backward two_readers "
     "open first_gets first_gets_cold overwrite erase open_after_crash"},
    {{kDense, 8, 5 * kMillion}, "insert/1 get scan"},
    {{kRandom, 150, 5 * kMillion}, "insert/1 get get_many scan"},
    {{kUrl, 8, 5 * kMillion}, "insert/1 get get/z get_absent get_many seek scan scan_backward"},
    {{kWords, 8, 5 * kMillion}, "insert/1 get"},
    {{kTuple, 8, 5 * kMillion}, "insert/1 get seek"},
    {{kSparse, 8, 2 * kMillion},
     "insert+1 get+1 get_absent+1 seek+1 scan+1 count_range+1 first_gets_cold+1 backup+1 dump/9 "
     "load/1 dump_lmdb check"},
    {{kRandom, 8, 2 * kMillion}, "insert get"},
    {{kUrl, 8, 2 * kMillion},
     "insert append get query_page query_offset query_like query_ilike dump load/1 dump_lmdb/1 "
     "load_lmdb/1 check stat command_get overwrite/z"},
    {{kSparse, 8, kMillion},
     "c_get/9 typed_get/9 typed_scan typed_insert commit_1+ commit_100+ commit_threads+ "
     "commit_deferred+1 reader_beside_writer open_after_crash+1 overwrite+1 erase+1 erase_range+1 "
     "compact+1 add_ids_random read_ids insert_duplicates"},
    {{kRandom, 150, kMillion}, "insert+1 get_and_insert/1 append+1 ycsb_a/z+ ycsb_b/z+ ycsb_e/z+"},
    {{kDense, 8, 4 * kMillion}, "add_ids add_ids_random read_ids read_id_batches"},
    {{kDense, 8, 2 * kMillion}, "intersect_dense+1 intersect_skewed+1 unite_dense+1"},
    {{kSparse, 4096, 50'000}, "insert+1 get scan commit_large"},
    {{kLong, 8, 100'000}, "insert get dump load"},
    {{kVeryLong, 8, 20'000}, "insert+ get+"},
    {{kSparse, kHugeValue, 32}, "insert get dump/1 load/1"},
    {{kSparse, 8, 50'000}, "small_tables_insert small_tables_get"},
};

// A random load of this many rows would take LMDB far longer than all that is measured.
constexpr char kScaleWorkloads[] = "append/1 get get_many seek scan insert_more open_after_crash";
const Group kScalePlan[] = {
    {{kSparse, 8, 5 * kMillion, true}, kScaleWorkloads},
    {{kSparse, 8, 50 * kMillion, true}, kScaleWorkloads},
    // A million fragments remain when the commits have taken some.
    {{kDense, 4096, 1'100'000, true},
     "fragmented_commit_1 fragmented_commit_100 fragmented_commit_large/9"},
};

// The smoke size is the quick one, this many times smaller.
constexpr size_t kSmokeDivisor = 50;

std::span<const Group> GroupsOf(Size size) {
  if (size == Size::kFull) return kFullPlan;
  if (size == Size::kScale) return kScalePlan;
  return kQuickPlan;
}

std::string Abbreviate(size_t number, size_t base, const std::array<const char*, 3>& units) {
  size_t unit = 0;
  for (; unit + 1 < units.size() && number % base == 0; ++unit) number /= base;
  return absl::StrCat(number, units[unit]);
}

Case ParseCase(Size size, absl::string_view name, const DataSpec& data) {
  const bool others_once = absl::ConsumeSuffix(&name, "+1");
  const bool others = absl::ConsumeSuffix(&name, "+");
  const bool once = absl::ConsumeSuffix(&name, "/1");
  const bool often = absl::ConsumeSuffix(&name, "/9");
  const Access access = absl::ConsumeSuffix(&name, "/z") ? Access::kZipfian : Access::kUniform;
  Case test = MakeCase(size, FindWorkload(std::string(name)), data, access);
  if (once || often) test.samples.fill(once ? 1 : 9);
  test.samples[kRocksDb] = test.samples[kSqlite] = others ? test.samples[kLmdb] : others_once;
  return test;
}

}  // namespace

std::string Case::DescribeData() const {
  return absl::StrCat(std::string(kShapeNames[static_cast<size_t>(data.shape)]), ", ",
                      Abbreviate(data.value_size, 1024, {" B", " KiB", " MiB"}), ", ",
                      Abbreviate(data.rows, 1000, {"", "k", "M"}),
                      data.sorted_load ? ", sorted load" : "",
                      access == Access::kZipfian ? ", Zipfian" : "");
}

size_t UsualRows(Size size) {
  if (size == Size::kSmoke) return 100'000 / kSmokeDivisor;
  return size == Size::kQuick ? 100'000 : 5 * kMillion;
}

size_t RowsThatFit(size_t rows, Shape shape, size_t value_size) {
  constexpr size_t kUsualRowBytes = 200;
  const size_t row_bytes = value_size + (shape == kVeryLong ? 4000 : shape == kLong ? 480 : 0);
  return std::clamp<size_t>(rows * kUsualRowBytes / row_bytes, 2, rows);
}

Case MakeCase(Size size, const Workload& workload, const DataSpec& data, Access access) {
  size_t operations = size <= Size::kQuick ? workload.quick_operations : workload.full_operations;
  if (size == Size::kSmoke) operations /= kSmokeDivisor;
  // Large rows get fewer operations, though enough to go round the data.
  if (operations > 2 * data.rows &&
      RowsThatFit(operations, data.shape, data.value_size) < operations) {
    operations = 2 * data.rows;
  }
  const size_t samples = size == Size::kSmoke ? 1 : 3;
  return {
      &workload, data, access, std::max<size_t>(operations, 1), {samples, samples, 0, 0, samples}};
}

std::vector<Case> StandardPlan(Size size) {
  std::vector<Case> plan;
  for (const Group& group : GroupsOf(size)) {
    DataSpec data = group.data;
    if (size == Size::kSmoke) data.rows = std::max<size_t>(data.rows / kSmokeDivisor, 2);
    for (absl::string_view name : absl::StrSplit(group.workloads, ' ')) {
      plan.push_back(ParseCase(size, name, data));
    }
  }
  return plan;
}

}  // namespace ortet::bench
