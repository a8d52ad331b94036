#include "tools/reports/node_text.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "tools/reports/grid.h"

namespace ortet::tools {
namespace {

struct KindWords {
  const char* name;
  const char* noun;
};

const KindWords& WordsFor(NodeInfo::Kind kind) {
  static constexpr std::array<KindWords, 5> kWords = {
      {{"catalog", "name"}, {"table", "row"}, {"index", "id"}, {"ids", "id"}, {"ids", "id"}}};
  return kWords[static_cast<size_t>(kind)];
}

uint64_t PagesOf(const Overflow& overflow) { return (overflow.bytes - 1) / kPageBytes + 1; }

}  // namespace

std::string RowsText(NodeInfo::Kind kind, uint64_t rows) {
  return Counted(rows, WordsFor(kind).noun);
}

std::string NodeText(const NodeInfo& node) {
  std::string shape = "leaf";
  if (node.level > 0)
    shape = absl::StrCat("level ", node.level, ", ", Counted(node.slots, "subtree"));
  if (node.level == 0 && node.kind == NodeInfo::Kind::kIndex) {
    absl::StrAppend(&shape, ", ", Counted(node.slots, "key"));
  }
  return absl::StrCat("page ", node.page, ": ", WordsFor(node.kind).name, " ", shape, ", ",
                      RowsText(node.kind, node.rows), ", ",
                      Percent(static_cast<double>(node.used_bytes) / kPageBytes), " full");
}

void WriteNodeFields(JsonWriter& json, const NodeInfo& node) {
  json.Field("page", node.page).Field("kind", WordsFor(node.kind).name).Field("level", node.level);
  json.Field("slots", node.slots).Field("rows", node.rows).Field("used_bytes", node.used_bytes);
  json.Field("commit", node.commit);
}

std::string OverflowText(const Overflow& overflow) {
  const uint64_t last = overflow.page + PagesOf(overflow) - 1;
  return absl::StrCat(last == overflow.page ? "page " : absl::StrCat("pages ", overflow.page, "-"),
                      last, ": overflow, ", ByteSize(overflow.bytes));
}

void WriteOverflowFields(JsonWriter& json, const Overflow& overflow) {
  json.Field("page", overflow.page).Field("kind", "overflow").Field("pages", PagesOf(overflow));
  json.Field("bytes", overflow.bytes);
}

}  // namespace ortet::tools
