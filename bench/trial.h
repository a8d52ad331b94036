// What a workload is given, and what it gives back.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bench/dataset.h"
#include "bench/files.h"

namespace ortet::bench {

struct Sample {
  double seconds = 0;
  double operations = 0;
  std::optional<double> detail = std::nullopt;  // The workload's second figure, if it has one.
};

// A dataset and the databases that hold it, shared by consecutive workloads.
struct Fixture {
  Fixture(const DataSpec& spec, const std::filesystem::path& parent)
      : data(spec), directory(parent) {}

  Dataset data;
  ScratchDirectory directory;
  std::map<std::filesystem::path, std::shared_ptr<void>> open_stores;
  uint32_t value_version = 0;  // Raised by each sample that overwrites.
};

struct Trial {
  Fixture& fixture;
  Dataset& data;
  std::filesystem::path directory;  // This contender's own, inside the fixture's.
  Access access;
  size_t operations;
  double min_seconds;

  const KeyList& Probes() const { return data.Probes(operations, access); }
};

// The workloads that one contender can run, by name.
using Suite = std::map<std::string_view, std::function<Sample(const Trial&)>>;

Suite OrtetSuite();
Suite LmdbSuite();
Suite RocksDbSuite();
Suite SqliteSuite();

// What the memory and the disk allow.
Suite BoundSuite();

// These add the workloads in which Ortet is held against itself, doing a simpler job.
void AddBaselineWorkloads(Suite& ortet, Suite& baseline);
void AddTypedWorkloads(Suite& ortet, Suite& baseline);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

template <typename Body>
Sample TimeOnce(size_t operations, const Body& body) {
  const Stopwatch watch;
  body();
  return {watch.seconds(), static_cast<double>(operations)};
}

// Repeats a pass that changes nothing until it has run long enough to measure.
template <typename Pass>
Sample TimePasses(const Trial& trial, size_t operations_per_pass, Pass pass) {
  Sample sample;
  const Stopwatch watch;
  do {
    pass();
    sample.operations += operations_per_pass;
    sample.seconds = watch.seconds();
  } while (sample.seconds < trial.min_seconds);
  return sample;
}

// Times `body` with a directory's files only on the disk. The detail is the bytes read from there.
Sample TimeCold(const std::filesystem::path& directory, const std::function<void()>& body);

// Runs body(0) to body(count - 1) on a thread each, and rethrows what any of them throws.
void RunThreads(size_t count, const std::function<void(size_t)>& body);

}  // namespace ortet::bench
