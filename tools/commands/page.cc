#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/commands/database_command.h"
#include "tools/reports/key_text.h"
#include "tools/reports/node_text.h"
#include "tools/reports/summary.h"

namespace ortet::tools {
namespace {

// As `hexdump -C`: a star stands for lines that repeat the one before.
void WriteHex(Output& out, std::string_view bytes) {
  constexpr size_t kWidth = 16;
  bool skipping = false;
  for (size_t at = 0; at < bytes.size(); at += kWidth) {
    const std::string_view line = bytes.substr(at, kWidth);
    const bool repeats = at > 0 && line == bytes.substr(at - kWidth, kWidth);
    if (!std::exchange(skipping, repeats) && repeats) out.Line("*");
    if (repeats) continue;
    std::string hex;
    std::string text;
    for (const unsigned char byte : line) {
      absl::StrAppendFormat(&hex, " %02x", byte);
      text += absl::ascii_isprint(byte) ? byte : '.';
    }
    out.Line(absl::StrFormat("%04x %-48s  |%s|", at, hex, text));
  }
}

bool HasKey(const NodeInfo& node, size_t slot) { return node.level == 0 || slot > 0; }

bool HasValue(const NodeInfo& node, const PageEntry& entry) {
  return node.level == 0 && node.kind == NodeInfo::Kind::kTable && !entry.value_overflow;
}

std::string IdsText(const PageEntry& entry) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> shown;
  for (size_t i = 0; i < kMostShown; ++i) {
    if (i < entry.ids.size()) shown.push_back(absl::StrCat(entry.ids[i]));
    if (i < entry.byte_ids.size()) shown.push_back(Quoted(entry.byte_ids[i]));
  }
  if (entry.rows > kMostShown) shown.emplace_back("...");
  return absl::StrCat(Counted(entry.rows, "id"), ": ", absl::StrJoin(shown, " "));
}

std::string ContentText(const NodeInfo& node, const PageEntry& entry, const ObjectInfo& owner) {
  if (entry.child)
    return absl::StrCat("page ", *entry.child, ": ", RowsText(node.kind, entry.rows));
  if (entry.value_overflow) return OverflowText(*entry.value_overflow);
  if (HasValue(node, entry)) return KeyText(entry.value, owner.value, Layout::kValue);
  return entry.ids.empty() && entry.byte_ids.empty() ? "" : IdsText(entry);
}

void WriteNode(Output& out, const PageContent& page) {
  const NodeInfo& node = *page.node;
  const ObjectInfo owner = page.owner.value_or(ObjectInfo());
  out.Line(NodeText(node));
  out.Line(absl::StrCat("written by commit ", node.commit,
                        page.owner ? absl::StrCat(" for ", ObjectText(owner)) : "",
                        "; use: ", UseText(page.use, Detail::kDeep), "\n"));
  Grid grid{"rll", {{"slot", "key", "content"}}};
  for (size_t i = 0; i < page.entries.size(); ++i) {
    const PageEntry& entry = page.entries[i];
    std::string key = HasKey(node, i) ? NodeKeyText(node.kind, entry.key, owner.key) : "";
    if (entry.key_overflow) absl::StrAppend(&key, " (", OverflowText(*entry.key_overflow), ")");
    grid.rows.push_back({absl::StrCat(i), key, ContentText(node, entry, owner)});
  }
  grid.Write(out);
}

void WriteEntry(JsonWriter& json, const PageContent& page, size_t slot) {
  const NodeInfo& node = *page.node;
  const PageEntry& entry = page.entries[slot];
  const ObjectInfo owner = page.owner.value_or(ObjectInfo());
  json.BeginObject();
  if (HasKey(node, slot)) WriteNodeKeyField(json, "key", node.kind, entry.key, owner.key);
  for (const auto& [name, overflow] : {std::pair("key_overflow", entry.key_overflow),
                                       std::pair("value_overflow", entry.value_overflow)}) {
    if (!overflow) continue;
    WriteOverflowFields(json.Key(name).BeginObject(), *overflow);
    json.EndObject();
  }
  if (HasValue(node, entry)) WriteKeyField(json, "value", entry.value, owner.value, Layout::kValue);
  if (entry.child) json.Field("child", *entry.child).Field("rows", entry.rows);
  if (!entry.ids.empty() || !entry.byte_ids.empty()) {
    json.Key("ids").BeginArray();
    for (const uint64_t id : entry.ids) json.Value(id);
    for (const std::string& id : entry.byte_ids) {
      WriteKeyField(json.BeginObject(), "id", id, {});
      json.EndObject();
    }
    json.EndArray();
  }
  json.EndObject();
}

class PageCommand final : public DatabaseCommand {
  Help help() const override {
    return {"page", "Show one page, even of a file that does not open",
            "ortet page app.ortet 12\nortet page app.ortet 0 --hex"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("N", "The page's number, from 0", number_);
    syntax.Add("--hex", "Show its bytes, as for a page that is no tree node", hex_);
    syntax.Add("--json", "Report as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    absl::StatusOr<PageContent> found = InspectPage(path(), number_);
    if (absl::IsOutOfRange(found.status())) {
      throw Failure(ExitStatus::kNotFound, std::string(found.status().message()));
    }
    const PageContent page = Must(std::move(found));
    if (json_) {
      WriteJson(out, page);
    } else if (page.node && !hex_) {
      WriteNode(out, page);
    } else {
      out.Line(absl::StrCat("page ", number_, ": ", UseText(page.use, Detail::kDeep)));
      WriteHex(out, page.bytes);
    }
    if (!page.problem.empty()) throw Failure(ExitStatus::kDamaged, page.problem);
    return ExitStatus::kDone;
  }

  void WriteJson(Output& out, const PageContent& page) const {
    JsonWriter json(out);
    json.BeginObject().Field("use", ToString(page.use));
    if (page.owner) json.Field("name", page.owner->name);
    if (page.node) {
      WriteNodeFields(json, *page.node);
      json.Key("entries").BeginArray();
      for (size_t slot = 0; slot < page.entries.size(); ++slot) WriteEntry(json, page, slot);
      json.EndArray();
    } else {
      json.Field("page", number_);
    }
    if (!page.problem.empty()) json.Field("problem", page.problem);
    if (hex_ || !page.node) {
      json.Field("hex", absl::BytesToHexString(page.bytes));
    }
    json.EndObject();
    out.EndLine();
  }

  uint64_t number_ = 0;
  bool hex_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewPage() { return std::make_unique<PageCommand>(); }

}  // namespace ortet::tools
