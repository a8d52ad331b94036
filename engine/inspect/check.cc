#include "ortet/check.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/errors.h"
#include "engine/inspect/survey.h"
#include "engine/txn/checks.h"

namespace ortet {

absl::Status CheckReport::status() const {
  constexpr size_t kMostShown = 5;
  if (faults.empty()) return absl::OkStatus();
  std::string text;
  for (const Fault& fault : std::span(faults).first(std::min(faults.size(), kMostShown))) {
    if (!text.empty()) text += "; ";
    if (fault.scope == Fault::Scope::kObject) {
      absl::StrAppend(&text, "in ", internal::Quote(fault.object.name), ", ");
    }
    text += fault.message;
  }
  if (faults.size() > kMostShown) {
    absl::StrAppend(&text, "; and ", faults.size() - kMostShown, " more");
  }
  return absl::DataLossError(text);
}

absl::StatusOr<CheckReport> Check(const Database& database, const ProgressCallback& progress) {
  return internal::Guard([&] {
    FileSummary summary = internal::Survey(internal::SnapshotSource(database, progress), false);
    CheckReport report{std::move(summary.faults), summary.uses.size(), summary.objects.size()};
    for (const ObjectSummary& object : summary.objects) report.rows += object.info.rows;
    return report;
  });
}

absl::Status Verify(const Database& database) {
  const absl::StatusOr<CheckReport> report = Check(database);
  return report.ok() ? report->status() : report.status();
}

}  // namespace ortet
