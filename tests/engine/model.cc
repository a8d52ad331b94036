#include "tests/engine/model.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

std::string Show(const std::string& bytes) {
  return absl::StrCat("\"", absl::CHexEscape(bytes.substr(0, 40)), "\" (", bytes.size(), " B)");
}

std::string Show(ModelObject::Iterator entry, const ModelObject& object) {
  if (entry == object.entries.end()) return "the end";
  return absl::StrCat(Show(entry->first), " with ", Show(entry->second));
}

}  // namespace

std::pair<ModelObject::Iterator, ModelObject::Iterator> ModelObject::Find(
    const KeyRange& range) const {
  if (range.empty()) return {entries.end(), entries.end()};
  return {entries.lower_bound({range.begin, {}}),
          range.end ? entries.lower_bound({*range.end, {}}) : entries.end()};
}

uint64_t ModelObject::Erase(const KeyRange& range) {
  const size_t before = entries.size();
  const auto [begin, end] = Find(range);
  entries.erase(begin, end);
  return before - entries.size();
}

uint64_t ModelObject::Apply(const internal::Change& change) {
  using enum internal::Change::Kind;
  const Entry entry(change.key, change.form().number ? BigEndian(change.number) : change.bytes);
  switch (change.kind) {
    case kPut:
      Erase(KeyRange::Only(entry.first));
      [[fallthrough]];
    case kAddInteger:
    case kAddBytes:
      entries.insert(entry);
      return 0;
    case kRemoveInteger:
    case kRemoveBytes:
      return entries.erase(entry);
    case kErase:
      return Erase(KeyRange::Only(entry.first));
    case kEraseBetween:
      return Erase(KeyRange::Between(entry.first, entry.second));
    case kEraseFrom:
      return Erase(KeyRange::From(entry.first));
    case kSetSequence:
      next = change.number;
      return 0;
    case kSelect:
    case kCreate:
    case kDrop:
    case kRename:
      break;
  }
  throw std::logic_error("that change is to the names, not to an object");
}

Model ReadModel(const ReadTxn& txn) {
  Model model;
  for (const ObjectInfo& info : Must(txn.List())) {
    ModelObject& object = model[info.name] = {info.kind, info.id, {}, info.next};
    const auto add = [&](std::string_view key, std::string_view rest) {
      const auto added = object.entries.emplace_hint(object.entries.end(), key, rest);
      Agree(std::next(added) == object.entries.end());
    };
    if (info.kind == ObjectKind::kTable) {
      RowCursor rows = Must(txn.OpenTable(info.name)).Scan();
      while (rows.Next()) add(rows.key(), rows.value());
      Must(rows.status());
    } else if (info.kind == ObjectKind::kIndex) {
      PairCursor pairs = Must(txn.OpenIndex(info.name)).Scan();
      while (pairs.Next()) {
        add(pairs.key(), info.id == IdType::kBytes ? pairs.id_bytes() : BigEndian(pairs.id()));
      }
      Must(pairs.status());
    }
    Agree(object.entries.size() == info.rows);
  }
  return model;
}

std::string Difference(const Model& expected, const Model& actual) {
  for (const auto& [name, object] : actual) {
    if (!expected.contains(name)) return absl::StrCat(name, " should not exist");
  }
  for (const auto& [name, wanted] : expected) {
    const auto found = actual.find(name);
    if (found == actual.end()) return absl::StrCat(name, " is missing");
    const ModelObject& got = found->second;
    if (got == wanted) continue;
    if (got.entries == wanted.entries) return absl::StrCat(name, " has another kind or number");
    const auto [in_wanted, in_got] = std::ranges::mismatch(wanted.entries, got.entries);
    return absl::StrCat(name, " has ", Show(in_got, got), " for ", Show(in_wanted, wanted));
  }
  return {};
}

std::string BigEndian(uint64_t number) {
  const uint64_t swapped = __builtin_bswap64(number);
  return {reinterpret_cast<const char*>(&swapped), sizeof swapped};
}

uint64_t FromBigEndian(std::string_view bytes) {
  uint64_t swapped = 0;
  bytes.copy(reinterpret_cast<char*>(&swapped), sizeof swapped);
  return __builtin_bswap64(swapped);
}

void Agree(bool agrees, std::source_location where) {
  if (agrees) return;
  throw Disagreement(
      absl::StrCat(where.file_name(), ":", where.line(), ": the database and the model disagree"));
}

}  // namespace ortet::test
