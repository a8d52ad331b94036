#include "bench/report.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace ortet::bench {
namespace {

constexpr std::array<const char*, kContenders> kTitles = {"Ortet", "LMDB", "RocksDB", "SQLite",
                                                          "Reference"};

// Coming this near to the memory or the disk is as good as a target that they put out of reach.
constexpr double kNearBound = 1.3;

using Medians = std::array<std::optional<double>, kContenders>;

double Median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::string ThreeDigits(double number) {
  return absl::StrFormat("%.*f", number < 10 ? 2 : number < 100 ? 1 : 0, number);
}

std::string Quantity(double number, Unit unit) {
  const auto units = unit == Unit::kBytes ? std::array{" B", " kB", " MB", " GB"}
                                          : std::array{" ns", " µs", " ms", " s"};
  size_t scale = 0;
  for (; number >= 1000 && scale + 1 < units.size(); ++scale) number /= 1000;
  return ThreeDigits(number) + units[scale];
}

// The spread is half of the samples' range.
std::string Cell(const std::vector<double>& samples, Unit unit) {
  const double median = Median(samples);
  const auto [least, most] = std::ranges::minmax(samples);
  if (samples.size() == 1 || (unit == Unit::kBytes && most <= 1.01 * least)) {
    return Quantity(median, unit);
  }
  return absl::StrFormat("%s ±%.0f%%", Quantity(median, unit), 50 * (most - least) / median);
}

const char* ReferenceNote(Reference reference) {
  if (reference == Reference::kMemory) return " (memory)";
  return reference == Reference::kBaseline ? " (baseline)" : " (disk)";
}

std::string Speedup(const Medians& medians, Contender peer) {
  if (medians[kOrtet].value_or(0) == 0 || !medians[peer]) return "";
  return ThreeDigits(*medians[peer] / *medians[kOrtet]) + "x";
}

// Empty unless another peer beats LMDB.
std::string SpeedupOverBestPeer(const Medians& medians) {
  Contender best = kLmdb;
  for (const Contender peer : {kRocksDb, kSqlite}) {
    if (medians[peer] && (!medians[best] || medians[peer] < medians[best])) best = peer;
  }
  if (best == kLmdb || !medians[kOrtet]) return "";
  return absl::StrCat(Speedup(medians, best), " ", kTitles[best]);
}

struct Goal {
  std::string text;
  std::optional<double> limit;  // For Ortet's figure, if what it depends on was measured.
};

// Long keys and huge values are timed without a target.
bool Applies(const Target& target, const DataSpec& data) {
  return data.rows >= target.least_rows && data.shape < Shape::kLong && data.value_size <= 4096;
}

Goal GoalOf(const Figure& figure, const Medians& medians) {
  const double value = figure.target.value;
  const auto times = [&](Contender other, double factor) {
    return medians[other] ? std::optional(*medians[other] * factor) : std::nullopt;
  };
  switch (figure.target.kind) {
    case Target::Kind::kTimesLmdb:
      return {absl::StrCat(value, "x"), times(kLmdb, 1 / value)};
    case Target::Kind::kShareOfLmdb:
      return {absl::StrCat("≤ ", value, " of LMDB"), times(kLmdb, value)};
    case Target::Kind::kShareOfBaseline:
      return {absl::StrCat("≤ ", value, " of baseline"), times(kReference, value)};
    case Target::Kind::kAtMost:
      return {"≤ " + Quantity(value, figure.unit), value};
    case Target::Kind::kNone:
      break;
  }
  return {};
}

std::string Verdict(const Goal& goal, const Medians& medians, Reference reference) {
  if (!goal.limit || !medians[kOrtet]) return "";
  const double ortet = *medians[kOrtet];
  if (ortet <= *goal.limit) return "met";
  if (IsBandwidth(reference) && medians[kReference] && ortet <= kNearBound * *medians[kReference]) {
    return absl::StrCat("at the bound (", ThreeDigits(ortet / *medians[kReference]), "x)");
  }
  return absl::StrFormat("**%.0f%% over**", 100 * (ortet / *goal.limit - 1));
}

std::string Line(const Case& test, const CaseResults& results, const Figure& figure,
                 std::vector<double> Measurements::* series) {
  std::vector<std::string> cells = {
      absl::StrCat("`", std::string(test.workload->name), "`", figure.label.empty() ? "" : " ",
                   std::string(figure.label)),
      test.DescribeData()};
  Medians medians;
  for (size_t i = 0; i < kContenders; ++i) {
    const std::vector<double>& samples = results[i].*series;
    if (results[i].failed || samples.empty()) {
      cells.emplace_back(results[i].failed ? "**failed**" : "");
      continue;
    }
    medians[i] = Median(samples);
    cells.push_back(Cell(samples, figure.unit));
    if (i == kReference) cells.back() += ReferenceNote(test.workload->reference);
  }
  const Goal goal = Applies(figure.target, test.data) ? GoalOf(figure, medians) : Goal{};
  cells.insert(cells.end(), {Speedup(medians, kLmdb), SpeedupOverBestPeer(medians), goal.text,
                             Verdict(goal, medians, test.workload->reference)});
  return absl::StrCat("| ", absl::StrJoin(cells, " | "), " |\n");
}

}  // namespace

std::string TableHeader() {
  return absl::StrCat("| Workload | Keys, value, rows | ", absl::StrJoin(kTitles, " | "),
                      " | LMDB ÷ Ortet | Better peer ÷ Ortet | Target | Result |\n"
                      "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n");
}

std::string TableLines(const Case& test, const CaseResults& results) {
  const Workload& workload = *test.workload;
  std::string lines =
      Line(test, results, {"", Unit::kNanoseconds, workload.target}, &Measurements::nanoseconds);
  if (workload.detail) {
    lines += Line(test, results, workload.detail(test.data), &Measurements::details);
  }
  return lines;
}

}  // namespace ortet::bench
