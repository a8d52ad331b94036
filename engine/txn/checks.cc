#include "engine/txn/checks.h"

#include "absl/strings/str_cat.h"
#include "engine/base/errors.h"
#include "ortet/column.h"

namespace ortet::internal {
namespace {

const char* KindName(ObjectKind kind) {
  constexpr std::array kNames = {"a table", "an index", "a sequence"};
  return kNames[static_cast<size_t>(kind)];
}

std::string SchemaText(const CatalogEntry& entry) {
  const auto text = [](const Columns& columns) {
    return columns.empty() ? "raw bytes" : ToString(columns);
  };
  if (entry.kind == ObjectKind::kTable) {
    return absl::StrCat("key ", text(entry.key), " and value ", text(entry.value));
  }
  return absl::StrCat("key ", text(entry.key), " and ",
                      entry.id == IdType::kInteger ? "integer" : "byte-string", " ids");
}

void RefuseUnless(const absl::Status& fits, std::string_view name) {
  if (!fits.ok()) Refuse(absl::StrCat(Quote(name), ": ", fits.message()));
}

}  // namespace

void CheckName(std::string_view name) {
  if (name.size() > kMaxNameSize) RefuseSize("name", name.size(), kMaxNameSize);
  if (name.empty()) Refuse("a name may not be empty");
  if (!IsUtf8(name)) Refuse("the name " + Quote(name) + " is not UTF-8");
}

void CheckFreeName(OpenObjects& objects, std::string_view name) {
  CheckName(name);
  if (objects.Find(name) == nullptr) return;
  Refuse("the name " + Quote(name) + " is taken", absl::StatusCode::kAlreadyExists);
}

void CheckColumns(const Columns& columns) {
  if (columns.size() > kMaxColumns) {
    Refuse(absl::StrCat(columns.size(), " columns are over the limit of ", kMaxColumns));
  }
  for (const Column column : columns) {
    if (column.type < ColumnType::kInt || column.type > ColumnType::kTuple) {
      Refuse("a column has no valid type");
    }
  }
}

void RefuseKind(const NamedEntry& object, ObjectKind wanted) {
  Refuse(absl::StrCat(Quote(object.name), " is ", KindName(object.entry.kind), ", not ",
                      KindName(wanted)));
}

void RefuseSchema(const NamedEntry& object, const CatalogEntry& wanted) {
  Refuse(absl::StrCat(Quote(object.name), " has ", SchemaText(object.entry),
                      ", but was opened with ", SchemaText(wanted)));
}

void RefuseSize(std::string_view what, uint64_t size, uint64_t limit) {
  Refuse(
      absl::StrCat("a ", std::string(what), " of ", size, " bytes is over the limit of ", limit));
}

void RefuseAbsent(std::string_view name) {
  Refuse("nothing is named " + Quote(name), absl::StatusCode::kNotFound);
}

void RefuseIdType(std::string_view index, IdType stored) {
  Refuse(Quote(index) + (stored == IdType::kInteger ? " has integer ids, not byte strings"
                                                    : " has byte-string ids, not integers"));
}

void RefuseAppend(const NamedEntry& object) {
  Refuse(object.entry.kind == ObjectKind::kTable
             ? "an appended key must be above every key in the table"
             : "an appended pair must be above every pair in the index");
}

void CheckTypedKey(std::string_view name, const Columns& columns, std::string_view key) {
  RefuseUnless(CheckKey(key, columns), name);
}

void CheckTypedValue(const NamedEntry& table, std::string_view value) {
  RefuseUnless(CheckValue(value, table.entry.value), table.name);
}

}  // namespace ortet::internal
