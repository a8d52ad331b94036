// Writes the lines of a dump in JSON Lines. docs/command.md defines the format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ortet/transaction.h"
#include "tools/frame/output.h"

namespace ortet::tools {

inline constexpr uint64_t kDumpVersion = 1;

// Writes `"key":[38,7]`, `"key":"text"` or `"key_hex":"ff00"`, for the field "key" or another.
void WriteBytesField(Text& out, std::string_view field, std::string_view bytes,
                     std::span<const Column> columns, Layout layout = Layout::kKey);

// Which rows of a table, or pairs of an index.
struct Selection {
  KeyRange range = {};
  Direction direction = Direction::kForward;
  uint64_t offset = 0;
  uint64_t limit = UINT64_MAX;
};

// Writes the lines of one table, index or sequence.
class JsonlWriter {
 public:
  JsonlWriter(Output& out, ObjectInfo info);

  void WriteCreate();
  void WriteRow(std::string_view key, std::string_view value);
  void WriteRows(const ReadTxn& txn, const Selection& selection, Progress& progress);

 private:
  void WritePair(const PairCursor& pair);

  Output& out_;
  ObjectInfo info_;
  Text line_start_;  // Up to the key.

  // An index's key is formatted once for all its ids.
  std::string pair_key_;
  Text pair_start_;  // Up to the id.
};

void DumpJsonl(const ReadTxn& txn, std::span<const ObjectInfo> objects, Output& out,
               Progress& progress);

}  // namespace ortet::tools
