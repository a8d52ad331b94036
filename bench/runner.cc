#include "bench/runner.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "bench/report.h"
#include "bench/trial.h"
#include "benchmark/benchmark.h"

namespace ortet::bench {
namespace {

bool TakesPart(const Case& test, Contender contender) {
  if (contender == kLmdb) return test.data.shape != Shape::kVeryLong;  // Past its limit.
  if (contender != kReference) return true;
  // With 8-byte values the search is the cost, and the bandwidth bounds nothing.
  return !IsBandwidth(test.workload->reference) || test.data.value_size > 8;
}

std::array<Suite, kContenders> AllSuites() {
  std::array suites = {OrtetSuite(), LmdbSuite(), RocksDbSuite(), SqliteSuite(), BoundSuite()};
  AddBaselineWorkloads(suites[kOrtet], suites[kReference]);
  AddTypedWorkloads(suites[kOrtet], suites[kReference]);
  return suites;
}

// Each sample is a benchmark of its own, so that engines take turns within a case.
class Runner : public benchmark::BenchmarkReporter {
 public:
  explicit Runner(const RunOptions& options) : options_(options) {}

  void Register(const Case& test) {
    std::array contenders = {kOrtet, kLmdb, kRocksDb, kSqlite, kReference};
    for (size_t repetition = 0; repetition < std::ranges::max(test.samples); ++repetition) {
      for (const Contender contender : contenders) {
        if (repetition >= test.samples[contender] || !TakesPart(test, contender) ||
            !suites_[contender].contains(test.workload->name)) {
          continue;
        }
        benchmark::RegisterBenchmark(
            absl::StrCat(Name(test, contender), "/", repetition).c_str(),
            [this, &test, contender](benchmark::State& state) { Measure(test, contender, state); })
            ->Iterations(1)
            ->UseManualTime();
      }
      std::ranges::reverse(contenders);  // Nobody is always first.
    }
  }

  bool all_passed() const { return all_passed_; }

  bool ReportContext(const Context&) override {
    std::cout << TableHeader() << std::flush;
    return true;
  }

  void ReportRuns(const std::vector<Run>&) override {}
  void Finalize() override { MoveTo(nullptr); }

 private:
  static std::string Name(const Case& test, Contender contender) {
    return absl::StrCat(std::string(test.workload->name), "/",
                        absl::StrReplaceAll(test.DescribeData(), {{", ", "/"}, {" ", ""}}), "/",
                        std::string(kContenderNames[contender]));
  }

  // Prints the case that has ended.
  void MoveTo(const Case* next) {
    if (next == current_) return;
    if (current_) std::cout << TableLines(*current_, results_) << std::flush;
    current_ = next;
    results_ = {};
  }

  Sample TakeSample(const Case& test, Contender contender) {
    if (!fixture_ || fixture_->data.spec() != test.data) {
      fixture_.emplace(test.data, options_.directory);
    }
    const Trial trial = {.fixture = *fixture_,
                         .data = fixture_->data,
                         .directory = fixture_->directory.path() / kContenderNames[contender],
                         .access = test.access,
                         .operations = test.operations,
                         .min_seconds = options_.min_seconds};
    std::filesystem::create_directory(trial.directory);
    return suites_[contender].at(test.workload->name)(trial);
  }

  void Measure(const Case& test, Contender contender, benchmark::State& state) {
    MoveTo(&test);
    Measurements& measured = results_[contender];
    if (measured.failed) return state.SkipWithError("an earlier sample failed");
    while (state.KeepRunning()) {
      try {
        const Sample sample = TakeSample(test, contender);
        state.SetIterationTime(sample.seconds);
        measured.nanoseconds.push_back(sample.seconds * 1e9 / sample.operations);
        state.counters["ns_per_operation"] = measured.nanoseconds.back();
        if (sample.detail) measured.details.push_back(state.counters["detail"] = *sample.detail);
      } catch (const std::exception& error) {
        std::cerr << Name(test, contender) << ": " << error.what() << '\n';
        state.SkipWithError(error.what());
        measured.failed = true;
        all_passed_ = false;
        fixture_.reset();  // Its databases may be half changed.
      }
    }
  }

  const RunOptions& options_;
  const std::array<Suite, kContenders> suites_ = AllSuites();
  std::optional<Fixture> fixture_;
  const Case* current_ = nullptr;
  CaseResults results_;
  bool all_passed_ = true;
};

}  // namespace

bool RunPlan(const std::vector<Case>& plan, const RunOptions& options) {
  Runner runner(options);
  for (const Case& test : plan) runner.Register(test);
  const size_t samples = benchmark::RunSpecifiedBenchmarks(&runner);
  benchmark::ClearRegisteredBenchmarks();
  return samples > 0 && runner.all_passed();
}

}  // namespace ortet::bench
