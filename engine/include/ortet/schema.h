// What the catalog records about each name, and the limits on what is stored under it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "ortet/column.h"

namespace ortet {

// Past a limit a write is InvalidArgument and the transaction stays usable.
inline constexpr size_t kMaxNameSize = 255;
inline constexpr size_t kMaxColumns = 255;
inline constexpr size_t kMaxKeySize = size_t{1} << 20;  // Also for a byte-string id.
inline constexpr uint64_t kMaxValueSize = uint64_t{4} << 30;

// No columns means raw bytes.
struct TableSchema {
  Columns key = {};
  Columns value = {};

  friend bool operator==(const TableSchema&, const TableSchema&) = default;
};

enum class IdType : uint8_t { kInteger, kBytes };

struct IndexSchema {
  Columns key = {};
  IdType id = IdType::kInteger;

  friend bool operator==(const IndexSchema&, const IndexSchema&) = default;
};

// Tables, indexes and sequences share one namespace. A name is 1 to 255 bytes of UTF-8.
enum class ObjectKind : uint8_t { kTable, kIndex, kSequence };

struct ObjectInfo {
  std::string name;
  ObjectKind kind = ObjectKind::kTable;
  Columns key;                   // Tables and indexes.
  Columns value;                 // Tables.
  IdType id = IdType::kInteger;  // Indexes.
  uint64_t keys = 0;             // Distinct keys.
  uint64_t rows = 0;             // A table's rows, or an index's (key, id) pairs.
  uint64_t next = 0;             // The number that a sequence gives next.
};

}  // namespace ortet
