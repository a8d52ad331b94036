#include "tools/reports/faults.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/formats/kind_name.h"
#include "tools/reports/key_text.h"

namespace ortet::tools {
namespace {

// A whole key beside the range says more than a bound that is cut short.
std::string RangeText(const Fault& fault, const std::string& noun) {
  const auto text = [&](std::string_view key) { return KeyText(key, fault.object.key); };
  if (fault.single_key()) return absl::StrCat(noun, " ", text(fault.keys.begin));
  std::string low;
  if (fault.after || !fault.keys.begin.empty()) {
    low = fault.after ? absl::StrCat(" after ", text(*fault.after))
                      : absl::StrCat(" from ", text(fault.keys.begin));
  }
  std::string high;
  if (const auto& end = fault.before ? fault.before : fault.keys.end) {
    high = absl::StrCat(low.empty() ? "" : " and", " before ", text(*end));
  }
  return absl::StrCat(low.empty() && high.empty() ? "all " : "", noun, "s", low, high);
}

void WriteRange(JsonWriter& json, const Fault& fault) {
  const Columns& columns = fault.object.key;
  if (fault.single_key()) return WriteKeyField(json, "key", fault.keys.begin, columns);
  if (!fault.keys.begin.empty()) WriteKeyField(json, "from", fault.keys.begin, columns);
  if (fault.keys.end) WriteKeyField(json, "to", *fault.keys.end, columns);
  if (fault.after) WriteKeyField(json, "after", *fault.after, columns);
  if (fault.before) WriteKeyField(json, "before", *fault.before, columns);
}

}  // namespace

std::string AffectedText(const Fault& fault) {
  if (fault.scope == Fault::Scope::kFile) return "the file's own records";
  const bool catalog = fault.scope == Fault::Scope::kCatalog;
  std::string text = absl::StrCat(catalog ? "the catalog" : ObjectText(fault.object), ", ",
                                  RangeText(fault, catalog ? "name" : "key"));
  if (fault.rows != 0) {
    absl::StrAppend(&text, ": ", Counted(fault.rows, catalog ? "name" : RowNoun(fault.object.kind)),
                    " cannot be read");
  }
  return text;
}

std::string CauseText(const Fault& fault) {
  std::string text = SafeForTerminal(fault.message);
  if (fault.pages > 1) absl::StrAppend(&text, " (and ", Counted(fault.pages - 1, "more page"), ")");
  return text;
}

void WriteFaults(Output& out, std::span<const Fault> faults) {
  constexpr size_t kMostShown = 100;
  for (const Fault& fault : faults.first(std::min(faults.size(), kMostShown))) {
    out.Line(AffectedText(fault));
    out.Line(absl::StrCat("  ", CauseText(fault)));
  }
  if (faults.size() > kMostShown) {
    out.Line(absl::StrCat("and ", faults.size() - kMostShown, " more, which --json lists"));
  }
}

void WriteFaults(JsonWriter& json, std::span<const Fault> faults) {
  constexpr std::array kScopes = {"file", "catalog", "object"};
  json.BeginArray();
  for (const Fault& fault : faults) {
    json.BeginObject().Field("scope", kScopes[static_cast<size_t>(fault.scope)]);
    if (fault.scope == Fault::Scope::kObject) {
      json.Field("name", fault.object.name).Field("kind", KindName(fault.object.kind));
    }
    if (fault.scope != Fault::Scope::kFile) {
      WriteRange(json, fault);
      json.Field("rows", fault.rows);
    }
    if (fault.page) json.Field("page", *fault.page).Field("pages", fault.pages);
    json.Field("message", fault.message).EndObject();
  }
  json.EndArray();
}

ExitStatus NoteFaults(std::span<const Fault> faults, std::string_view path) {
  if (faults.empty()) return ExitStatus::kDone;
  Note(absl::StrCat(AffectedText(faults[0]), ": ", CauseText(faults[0])));
  Note(absl::StrCat("the file is damaged; for every fault, run: ortet check ", PathWord(path)));
  return ExitStatus::kDamaged;
}

}  // namespace ortet::tools
