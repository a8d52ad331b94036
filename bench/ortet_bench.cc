// Times Ortet beside LMDB, RocksDB and SQLite. docs/performance.md describes the method.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "bench/check.h"
#include "bench/files.h"
#include "bench/runner.h"
#include "benchmark/benchmark.h"

using List = std::vector<std::string>;

ABSL_FLAG(std::string, size, "quick",
          "smoke (2,000 rows), quick (100,000), full (up to 5 million) or scale (5 to 50 million)");
ABSL_FLAG(List, engines, {},
          "any of ortet, lmdb, rocksdb, sqlite; by default the last two run where the plan says");
ABSL_FLAG(List, workloads, {}, "only these workloads; --list shows them");
ABSL_FLAG(List, shapes, {},
          "keys: dense, sparse (the default), random, url, words, tuple, long, very_long");
ABSL_FLAG(List, values, {}, "value sizes in bytes: 8 (the default), or from 16 up");
ABSL_FLAG(List, rows, {}, "row counts; by default the size's, and fewer for large rows");
ABSL_FLAG(List, access, {}, "uniform (the default), zipfian");
ABSL_FLAG(bool, sorted_load, false, "load tables in key order, which is quicker and fills pages");
ABSL_FLAG(size_t, repetitions, 0, "samples of each engine in each case; 0 leaves it to the size");
ABSL_FLAG(size_t, operations, 0, "operations in a sample; 0 leaves it to the workload");
ABSL_FLAG(double, min_time, 0.02, "seconds for which a sample repeats its reads, at least");
ABSL_FLAG(std::string, directory, "/var/tmp", "where the files go; they are removed afterwards");
ABSL_FLAG(bool, list, false, "describe the workloads and exit");

namespace ortet::bench {
namespace {

template <typename Enum>
Enum Named(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    Fail(absl::StrCat("'", name, "' is not one of ",
                      absl::StrJoin(names, ", ", absl::StreamFormatter())));
  }
  return static_cast<Enum>(found - names.begin());
}

size_t Number(const std::string& text, size_t least, size_t most) {
  size_t number;
  if (!absl::SimpleAtoi(text, &number) || number < least || number > most) {
    Fail(absl::StrCat("'", text, "' is not a number from ", least, " to ", most));
  }
  return number;
}

List ListOr(const absl::Flag<List>& flag, const std::string& fallback) {
  const List given = absl::GetFlag(flag);
  return given.empty() ? List{fallback} : given;
}

std::vector<DataSpec> ChosenData(Size size) {
  std::vector<DataSpec> chosen;
  for (const std::string& shape_name : ListOr(FLAGS_shapes, "sparse")) {
    for (const std::string& value : ListOr(FLAGS_values, "8")) {
      const auto shape = Named<Shape>(kShapeNames, shape_name);
      const size_t value_size = value == "8" ? 8 : Number(value, 16, 900'000'000);
      const size_t usual_rows = RowsThatFit(UsualRows(size), shape, value_size);
      for (const std::string& rows : ListOr(FLAGS_rows, absl::StrCat(usual_rows))) {
        chosen.push_back({shape, value_size, Number(rows, 2, 1'000'000'000)});
      }
    }
  }
  return chosen;
}

std::vector<Case> CrossProduct(Size size) {
  std::vector<Case> plan;
  for (const DataSpec& data : ChosenData(size)) {
    for (const Workload& workload : AllWorkloads()) {
      if (workload.fits && !workload.fits(data)) continue;
      for (const std::string& access : ListOr(FLAGS_access, "uniform")) {
        plan.push_back(MakeCase(size, workload, data, Named<Access>(kAccessNames, access)));
      }
    }
  }
  return plan;
}

void Adjust(Case& test) {
  test.data.sorted_load |= absl::GetFlag(FLAGS_sorted_load);
  if (const size_t count = absl::GetFlag(FLAGS_operations)) test.operations = count;
  if (const List engines = absl::GetFlag(FLAGS_engines); !engines.empty()) {
    std::ranges::fill(std::span(test.samples).first(kReference), 0);
    for (const std::string& name : engines) {
      test.samples[Named<Contender>(std::span(kContenderNames).first(kReference), name)] =
          test.samples[kReference];
    }
    // One engine alone is being profiled.
    if (engines.size() == 1 && test.workload->reference != Reference::kBaseline) {
      test.samples[kReference] = 0;
    }
  }
  if (const size_t count = absl::GetFlag(FLAGS_repetitions)) {
    std::ranges::replace_if(test.samples, [](size_t samples) { return samples > 0; }, count);
  }
}

std::vector<Case> ChosenPlan() {
  const auto size = Named<Size>(kSizeNames, absl::GetFlag(FLAGS_size));
  const bool standard = std::ranges::all_of(
      std::array{&FLAGS_shapes, &FLAGS_values, &FLAGS_rows, &FLAGS_access},
      [](const absl::Flag<List>* flag) { return absl::GetFlag(*flag).empty(); });
  std::vector<Case> plan = standard ? StandardPlan(size) : CrossProduct(size);

  std::vector<const Workload*> wanted;
  for (const auto& name : absl::GetFlag(FLAGS_workloads)) wanted.push_back(&FindWorkload(name));
  std::erase_if(plan, [&](const Case& test) {
    return !wanted.empty() && std::ranges::count(wanted, test.workload) == 0;
  });
  Require(!plan.empty(), "these workloads do not run on this data; choose it with --shapes");

  for (Case& test : plan) Adjust(test);
  return plan;
}

RunOptions ChosenOptions() {
  RunOptions options = {.directory = std::filesystem::absolute(absl::GetFlag(FLAGS_directory)),
                        .min_seconds = absl::GetFlag(FLAGS_min_time)};
  if (IsInMemory(options.directory)) {
    std::cerr << options.directory << " is in memory, so writes and cold reads mean nothing\n";
  }
  return options;
}

void ListWorkloads() {
  std::cout << "| Workload | What is timed |\n|---|---|\n";
  for (const Workload& workload : AllWorkloads()) {
    std::cout << "| `" << workload.name << "` | " << workload.description << " |\n";
  }
}

}  // namespace
}  // namespace ortet::bench

int main(int argc, char** argv) {
  namespace bench = ortet::bench;
  absl::SetProgramUsageMessage(
      "times Ortet beside its peers and prints a Markdown table.\n"
      "Each size has its own plan. Any of --shapes, --values, --rows and --access replaces the\n"
      "plan by every combination of them. Lists take commas:\n"
      "  ortet_bench --engines=ortet,lmdb --workloads=get,seek --shapes=url --rows=1000000\n"
      "Google Benchmark's --benchmark_out=FILE saves every sample as JSON.");
  benchmark::Initialize(&argc, argv, [] {});  // Leaves --help to Abseil.
  const size_t positional = absl::ParseCommandLine(argc, argv).size() - 1;
  try {
    bench::Require(positional == 0, "unexpected argument; see --help");
    if (absl::GetFlag(FLAGS_list)) {
      bench::ListWorkloads();
      return 0;
    }
    return bench::RunPlan(bench::ChosenPlan(), bench::ChosenOptions()) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "ortet_bench: " << error.what() << '\n';
    return 2;
  }
}
