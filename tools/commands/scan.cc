#include <algorithm>

#include "tools/commands/database_command.h"
#include "tools/commands/key_arguments.h"
#include "tools/formats/jsonl_writer.h"

namespace ortet::tools {
namespace {

class Scan final : public DatabaseCommand {
  Help help() const override {
    return {"scan", "Print a range of rows in key order, as dump does",
            "ortet scan app.ortet users --prefix a --limit 10\n"
            "ortet scan app.ortet scores --from 38 --to 10 --count"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index", name_);
    syntax.Add("--from K", "The first key, in stored order", from_);
    syntax.Add("--to K", "The key to stop before, in stored order", to_);
    syntax.Add("--prefix K", "Leading bytes of a raw key, whole columns of a typed one", prefix_);
    syntax.Add("--after K", "Resume past this key, in the direction of the scan", after_);
    syntax.Add("--reverse", "Go from the last key to the first", reverse_);
    syntax.Add("--offset N", "Pass over this many rows", offset_);
    syntax.Add("--limit N", "Print at most this many rows", limit_);
    syntax.Add("--count", "Print only how many rows that would be", count_);
    keys_.Declare(syntax);
    syntax.Add("--json", "Changes nothing: the output is JSON already", json_);
  }

  ExitStatus Run(Output& out) override {
    const ReadTxn txn = BeginRead();
    const Object object = FindTableOrIndex(txn, name_);
    const ObjectInfo info = object.Describe();
    const Selection selection{Range(info.key),
                              reverse_ ? Direction::kBackward : Direction::kForward,
                              offset_.value_or(0), limit_.value_or(UINT64_MAX)};
    if (count_) {
      const uint64_t rows = object.Count(selection.range);
      out.WriteNumber(std::min(rows - std::min(rows, selection.offset), selection.limit));
      out.EndLine();
    } else {
      Progress progress("scanning");
      JsonlWriter(out, info).WriteRows(txn, selection, progress);
    }
    return ExitStatus::kDone;
  }

  KeyRange Range(const Columns& columns) {
    KeyRange range;
    if (from_) range.begin = keys_.KeyPrefix(*from_, columns);
    if (to_) range.end = keys_.KeyPrefix(*to_, columns);
    if (prefix_) {
      const std::string prefix = keys_.KeyPrefix(*prefix_, columns);
      range = range.Intersect(columns.empty() ? KeyRange::Prefix(prefix)
                                              : KeyRange::TuplePrefix(prefix));
    }
    if (after_) {
      const std::string key = keys_.KeyPrefix(*after_, columns);
      const KeyRange passed = columns.empty() ? KeyRange::Only(key) : KeyRange::TuplePrefix(key);
      range = range.Intersect(reverse_ ? KeyRange::Before(key) : KeyRange::From(*passed.end));
    }
    return range;
  }

  std::string name_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> prefix_;
  std::optional<std::string> after_;
  bool reverse_ = false;
  std::optional<uint64_t> offset_;
  std::optional<uint64_t> limit_;
  bool count_ = false;
  KeyArguments keys_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewScan() { return std::make_unique<Scan>(); }

}  // namespace ortet::tools
