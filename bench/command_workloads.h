// Workloads that run an engine's command-line tools.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "bench/loading.h"

namespace ortet::bench {

// The output goes to a file in the page cache. LMDB's text is the only format that its tools have.
template <typename Store>
Sample Dump(const Trial& trial, std::string_view format) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  VerifyDirectory<Store>(trial, directory);
  const ScratchDirectory scratch(trial.directory);
  const auto text = scratch.path() / "dump";
  const Sample sample =
      TimeOnce(trial.data.rows(), [&] { RunProgram(Store::DumpCommand(directory, format), text); });
  Require(std::filesystem::file_size(text) > trial.data.payload_bytes(), "the dump is too short");
  return sample;
}

// Loads the engine's own dump into a new database.
template <typename Store>
Sample Load(const Trial& trial, std::string_view format) {
  const ScratchDirectory scratch(trial.directory);
  const auto text = scratch.path() / "dump";
  RunProgram(Store::DumpCommand(ClosedTable<Store>(trial), format), text);
  FlushDirectory(scratch.path());
  const ScratchDirectory target(trial.directory);
  const Sample sample = TimeOnce(trial.data.rows(), [&] {
    RunProgram(Store::LoadCommand(target.path(), text, format), scratch.path() / "output");
    FlushDirectory(target.path());
  });
  VerifyDirectory<Store>(trial, target.path());
  return sample;
}

// An operation is one byte of the file, which is in the page cache.
template <typename Store>
Sample CheckFile(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  VerifyDirectory<Store>(trial, directory);
  return TimeOnce(DirectoryBytes(directory),
                  [&] { RunProgram(Store::CheckCommand(directory), trial.directory / "report"); });
}

// Both run on a file that is only on the disk, so the bytes read show whether they scan it.
template <typename Store>
Sample Stat(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  const auto report = trial.directory / "report";
  const Sample sample =
      TimeCold(directory, [&] { RunProgram(Store::StatCommand(directory), report); });
  Require(ReadFile(report).find(std::to_string(trial.data.rows())) != std::string::npos,
          "the count of rows is missing");
  return sample;
}

template <typename Store>
Sample GetOneRow(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  const Entry entry = trial.Probes()[0];
  const auto value = trial.directory / "value";
  const Sample sample =
      TimeCold(directory, [&] { RunProgram(Store::GetCommand(directory, entry.key), value); });
  Require(Touch(ReadFile(value)) == trial.data.Touched(entry.row), "a get gave a wrong value");
  return sample;
}

template <typename Store>
void AddCommandWorkloads(Suite& suite) {
  if constexpr (requires { &Store::DumpCommand; }) {
    suite["dump"] = [](const Trial& trial) { return Dump<Store>(trial, "jsonl"); };
    suite["load"] = [](const Trial& trial) { return Load<Store>(trial, "jsonl"); };
    suite["dump_lmdb"] = [](const Trial& trial) { return Dump<Store>(trial, "lmdb"); };
    suite["load_lmdb"] = [](const Trial& trial) { return Load<Store>(trial, "lmdb"); };
  }
  if constexpr (requires { &Store::CheckCommand; }) suite["check"] = CheckFile<Store>;
  if constexpr (requires { &Store::StatCommand; }) suite["stat"] = Stat<Store>;
  if constexpr (requires { &Store::GetCommand; }) suite["command_get"] = GetOneRow<Store>;
}

}  // namespace ortet::bench
