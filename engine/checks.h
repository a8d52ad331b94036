// Checks on what callers pass. Each throws a Refusal that names the cause.
#pragma once

#include <string>
#include <string_view>

#include "codec/quote.h"
#include "engine/objects.h"
#include "ortet/schema.h"

namespace ortet::internal {

void CheckName(std::string_view name);
void CheckColumns(const Columns& columns);

[[noreturn]] void RefuseKind(const Object& object, ObjectKind wanted);
[[noreturn]] void RefuseSchema(const Object& object, const CatalogEntry& wanted);
[[noreturn]] void RefuseSize(std::string_view what, uint64_t size, uint64_t limit);
[[noreturn]] void RefuseAbsent(std::string_view name);
[[noreturn]] void RefuseIdType(std::string_view index, IdType stored);
void CheckTypedKey(std::string_view name, const Columns& columns, std::string_view key);
void CheckTypedValue(const Object& table, std::string_view value);

inline void CheckStorable(std::string_view name, const Columns& columns, std::string_view key) {
  if (key.size() > kMaxKeySize) RefuseSize("key", key.size(), kMaxKeySize);
  if (!columns.empty()) CheckTypedKey(name, columns, key);
}

inline void CheckRow(const Object& table, std::string_view key, std::string_view value) {
  CheckStorable(table.name, table.entry.key, key);
  if (value.size() > kMaxValueSize) RefuseSize("value", value.size(), kMaxValueSize);
  if (!table.entry.value.empty()) CheckTypedValue(table, value);
}

template <typename Id>
void CheckIdType(const Object& index) {
  if (index.entry.id != kIdTypeOf<Id>) RefuseIdType(index.name, index.entry.id);
}

template <typename Id>
void CheckPair(const Object& index, std::string_view key, Id id) {
  CheckIdType<Id>(index);
  CheckStorable(index.name, index.entry.key, key);
  if constexpr (std::is_same_v<Id, std::string_view>) {
    if (id.size() > kMaxKeySize) RefuseSize("byte-string id", id.size(), kMaxKeySize);
  }
}

}  // namespace ortet::internal
