#include "bench/ycsb.h"

#include <map>
#include <random>

namespace ortet::bench {
namespace {

using InsertedRows = std::map<std::string_view, uint32_t>;

void ExpectScan(const Dataset& data, const InsertedRows& inserted, Entry first, size_t count,
                Digest& digest) {
  auto extra = inserted.lower_bound(first.key);
  for (size_t row = first.row; count > 0; --count) {
    const bool rows_left = row < data.rows();
    if (extra != inserted.end() && (!rows_left || extra->first < data.sorted()[row].key)) {
      digest.Add(data.Touched(extra++->second));
    } else if (rows_left) {
      digest.Add(data.Touched(row++));
    }
  }
}

}  // namespace

YcsbScript MakeYcsbScript(const Trial& trial, YcsbMix mix) {
  const KeyList& probes = trial.Probes();
  const KeyList& absent = trial.data.Absent(probes.size());
  std::mt19937_64 random(6);
  InsertedRows inserted;
  YcsbScript script;
  for (size_t i = 0; i < probes.size(); ++i) {
    YcsbScript::Step step = {.write = random() % 100 < mix.write_percent, .scan_rows = 0};
    Entry entry = probes[i];
    if (step.write) {
      if (mix.scans) {
        entry = absent[script.written.size() % absent.size()];
        inserted.emplace(entry.key, entry.row);
      }
      script.written.Add(entry);
    } else if (mix.scans) {
      step.scan_rows = 1 + random() % 100;
      ExpectScan(trial.data, inserted, entry, step.scan_rows, script.expected);
    } else {
      script.expected.Add(trial.data.Touched(entry.row));
    }
    script.steps.push_back(step);
    script.keys.Add(entry);
  }
  return script;
}

}  // namespace ortet::bench
