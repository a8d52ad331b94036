#include "ortet/query.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "tools/commands/database_command.h"
#include "tools/commands/where.h"
#include "tools/formats/jsonl_writer.h"

namespace ortet::tools {
namespace {

struct Source {
  ObjectInfo info;
  std::vector<Condition> conditions;
};

class Query final : public DatabaseCommand {
  Help help() const override {
    return {"query", "Print the ids that match in every index, or one table's matching rows",
            "ortet query app.ortet --where by_city eq Oslo --where by_age ge 18\n"
            "ortet query app.ortet --where scores in '[38,40]' --count"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("--where NAME OP VALUE",
               "A condition on NAME's key; OP is eq, ne, lt, le, gt, ge, in, like\nor ilike",
               where_);
    syntax.Add("--reverse", "Go from the last result to the first", reverse_);
    syntax.Add("--offset N", "Pass over this many results", offset_);
    syntax.Add("--limit N", "Print at most this many results", limit_);
    syntax.Add("--count", "Print only how many results that would be", count_);
    syntax.Add("--explain", "Also show the plan and its counts, on standard error", explain_);
    keys_.Declare(syntax);
    syntax.Add("--json", "Print each id as a JSON object", json_);
  }

  ExitStatus Run(Output& out) override {
    if (where_.empty()) throw BadInput("a query needs --where NAME OP VALUE");
    const ReadTxn txn = BeginRead();
    const std::vector<Source> sources = ReadSources(txn);
    const ObjectInfo& first = sources.front().info;
    if (first.kind == ObjectKind::kTable) {
      AnswerRows(txn, sources.front(), out);
    } else if (first.id == IdType::kInteger) {
      AnswerIds<uint64_t>(txn, sources, out);
    } else {
      AnswerIds<std::string>(txn, sources, out);
    }
    return ExitStatus::kDone;
  }

  std::vector<Source> ReadSources(const ReadTxn& txn) {
    std::vector<Source> sources;
    for (size_t i = 0; i < where_.size(); i += 3) {
      const std::string& name = where_[i];
      auto source = std::ranges::find(sources, name, [](const Source& s) { return s.info.name; });
      if (source == sources.end()) {
        source = sources.insert(source, {FindTableOrIndex(txn, name).Describe(), {}});
        if (source != sources.begin()) CheckCombines(sources.front().info, source->info);
      }
      try {
        source->conditions.push_back(
            ParseCondition(where_[i + 1], where_[i + 2], source->info.key, keys_));
      } catch (const Failure& failure) {
        throw failure.At("--where " + name);
      }
    }
    return sources;
  }

  static void CheckCombines(const ObjectInfo& one, const ObjectInfo& other) {
    if (one.kind == ObjectKind::kIndex && other.kind == one.kind && other.id == one.id) return;
    throw BadInput(Quoted(one.name) + " and " + Quoted(other.name) +
                   " do not combine: a query takes one table, or indexes with one kind of id");
  }

  void AnswerRows(const ReadTxn& txn, const Source& table, Output& out) const {
    RowQuery<> rows = Select(Must(txn.OpenTable(table.info.name)));
    for (const Condition& condition : table.conditions) rows = std::move(rows).Where(condition);
    JsonlWriter writer(out, table.info);
    Answer(std::move(rows), out, [&](const auto& row) { writer.WriteRow(row.key, row.value); });
  }

  template <typename Id>
  void AnswerIds(const ReadTxn& txn, const std::vector<Source>& indexes, Output& out) const {
    std::vector<IdSet<Id>> sets;
    sets.reserve(indexes.size());
    for (const Source& index : indexes) {
      sets.emplace_back(Must(txn.OpenIndex(index.info.name)), index.conditions);
    }
    Answer<IdQuery<Id>>(IdSet<Id>::IntersectionOf(std::move(sets)), out, [&](const Id& id) {
      if (json_) out.Write('{');
      WriteId(id, out);
      out.Line(json_ ? "}" : "");
    });
  }

  void WriteId(uint64_t id, Output& out) const {
    if (json_) out.Write("\"id\":");
    out.WriteNumber(id);
  }
  void WriteId(std::string_view id, Output& out) const {
    if (json_) {
      WriteBytesField(out, "id", id, {});
    } else {
      out.Write(Escaped(id));
    }
  }

  template <typename Matches, typename Print>
  void Answer(Matches matches, Output& out, const Print& print) const {
    if (reverse_) matches = std::move(matches).Reverse();
    matches = std::move(matches).Offset(offset_.value_or(0)).Limit(limit_.value_or(UINT64_MAX));
    if (explain_) {
      for (const auto step : absl::StrSplit(Must(matches.Explain()), '\n', absl::SkipEmpty()))
        Note({step.data(), step.size()});
    }
    const Progress progress("searching");
    if (count_) return out.Line(std::to_string(Must(matches.Count())));
    Must(matches.ForEach(print));
  }

  std::vector<std::string> where_;
  bool reverse_ = false;
  std::optional<uint64_t> offset_;
  std::optional<uint64_t> limit_;
  bool count_ = false;
  bool explain_ = false;
  KeyArguments keys_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewQuery() { return std::make_unique<Query>(); }

}  // namespace ortet::tools
