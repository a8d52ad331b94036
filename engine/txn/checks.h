// Checks on what callers pass. Each refuses it with a message that names the cause.
#pragma once

#include <string_view>

#include "codec/quote.h"
#include "engine/change/change.h"
#include "engine/txn/open_objects.h"

namespace ortet::internal {

void CheckName(std::string_view name);
void CheckFreeName(OpenObjects& objects, std::string_view name);
void CheckColumns(const Columns& columns);

[[noreturn]] void RefuseKind(const NamedEntry& object, ObjectKind wanted);
[[noreturn]] void RefuseSchema(const NamedEntry& object, const CatalogEntry& wanted);
[[noreturn]] void RefuseSize(std::string_view what, uint64_t size, uint64_t limit);
[[noreturn]] void RefuseAbsent(std::string_view name);
[[noreturn]] void RefuseIdType(std::string_view index, IdType stored);
[[noreturn]] void RefuseAppend(const NamedEntry& object);
void CheckTypedKey(std::string_view name, const Columns& columns, std::string_view key);
void CheckTypedValue(const NamedEntry& table, std::string_view value);

inline void CheckStorable(std::string_view name, const Columns& columns, std::string_view key) {
  if (key.size() > kMaxKeySize) RefuseSize("key", key.size(), kMaxKeySize);
  if (!columns.empty()) CheckTypedKey(name, columns, key);
}

inline void CheckIdType(const NamedEntry& index, IdType wanted) {
  if (index.entry.id != wanted) RefuseIdType(index.name, index.entry.id);
}

// Whether the change can be applied to this object at all. Replay checks no more.
[[gnu::always_inline]] inline void CheckTarget(OpenObjects& objects, const NamedEntry& object,
                                               const Change& change) {
  const Change::Form form = change.form();
  if (form.target && object.entry.kind != *form.target) RefuseKind(object, *form.target);
  if (form.id) CheckIdType(object, *form.id);
  if (change.kind == Change::kCreate || change.kind == Change::kRename) {
    CheckFreeName(objects, change.key);
  }
}

// The same, and whether what it stores is within the limits and fits the columns.
[[gnu::always_inline]] inline void CheckChange(OpenObjects& objects, const NamedEntry& object,
                                               const Change& change) {
  CheckTarget(objects, object, change);
  if (!change.form().adds) return;
  CheckStorable(object.name, object.entry.key, change.key);
  const size_t size = change.bytes.size();
  if (change.kind == Change::kPut) {
    if (size > kMaxValueSize) RefuseSize("value", size, kMaxValueSize);
    if (!object.entry.value.empty()) CheckTypedValue(object, change.bytes);
  } else if (size > kMaxKeySize) {
    RefuseSize("byte-string id", size, kMaxKeySize);
  }
}

}  // namespace ortet::internal
