#include "tools/reports/summary.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/formats/kind_name.h"
#include "tools/formats/tuple_json.h"
#include "tools/reports/faults.h"
#include "tools/reports/key_text.h"

namespace ortet::tools {
namespace {

std::string_view UseName(PageUse use, Detail detail) {
  return use == PageUse::kUnvisited && detail == Detail::kQuick ? "data" : ToString(use);
}

std::string TypeText(const ObjectInfo& info) {
  const auto text = [](const Columns& columns) {
    return columns.empty() ? "raw" : ToString(columns);
  };
  if (info.kind == ObjectKind::kSequence) return absl::StrCat("next ", info.next);
  if (info.kind == ObjectKind::kTable)
    return absl::StrCat(text(info.key), " -> ", text(info.value));
  return absl::StrCat(text(info.key), " -> ", info.id == IdType::kBytes ? "byte ids" : "ids");
}

void WriteCensus(JsonWriter& json, const PageCensus& census, Detail detail) {
  json.Key("bytes_by_use").BeginObject();
  for (size_t i = 0; i < kPageUses; ++i) {
    if (census.pages[i] == 0) continue;
    json.Field(UseName(static_cast<PageUse>(i), detail), census.pages[i] * kPageBytes);
  }
  json.EndObject();
  if (detail == Detail::kQuick) return;
  json.Field("fill", census.fill()).Key("nodes_by_fill").BeginArray();
  for (const uint64_t nodes : census.nodes_by_fill) json.Value(nodes);
  json.EndArray();
}

void WriteTreeFields(JsonWriter& json, const ObjectSummary& object, Detail detail) {
  const ObjectInfo& info = object.info;
  if (!info.key.empty()) WriteColumns(json.Key("key").NextValue(), info.key);
  if (!info.value.empty()) WriteColumns(json.Key("value").NextValue(), info.value);
  json.Field("keys", info.keys).Field("rows", info.rows).Field("depth", object.depth);
  if (detail != Detail::kQuick) WriteCensus(json, object.census, detail);
  if (info.kind != ObjectKind::kIndex) return;
  json.Field("id", info.id == IdType::kBytes ? "bytes" : "int").Key("heaviest").BeginArray();
  for (const HeavyKey& heavy : object.heaviest) {
    WriteKeyField(json.BeginObject(), "key", heavy.key, info.key);
    json.Field("ids", heavy.ids).EndObject();
  }
  json.EndArray().Field("heaviest_exact", object.heaviest_exact);
}

}  // namespace

FileSummary ReadSummary(const Database& database, Detail detail) {
  Progress progress("reading", 0, "page");
  return Must(
      Summarize(database, detail, [&](uint64_t bytes) { progress.Set(bytes / kPageBytes); }));
}

std::string UseText(PageUse use, Detail detail) {
  std::string text(UseName(use, detail));
  std::ranges::replace(text, '_', ' ');
  return text;
}

Grid FileGrid(const FileSummary& summary) {
  const DatabaseStats& stats = summary.stats;
  std::string commit = absl::StrCat(stats.latest_commit);
  if (stats.oldest_snapshot < stats.latest_commit && stats.oldest_snapshot) {
    absl::StrAppend(&commit, "; a snapshot of commit ", *stats.oldest_snapshot, " is open");
  }
  return {
      "ll",
      {{"size", absl::StrCat(ByteSize(stats.file_bytes), ", in pages of ", ByteSize(kPageBytes))},
       {"free", ByteSize(stats.free_bytes)},
       {"pinned", ByteSize(stats.pinned_bytes)},
       {"commit", commit},
       {"writer", stats.writer_active ? "active" : "none"}}};
}

Grid SpaceGrid(const FileSummary& summary, Detail detail) {
  Grid grid{"lrrr", {{"use", "pages", "size", "share"}}};
  for (size_t i = 0; i < kPageUses; ++i) {
    const uint64_t pages = summary.census.pages[i];
    if (pages == 0) continue;
    grid.rows.push_back({UseText(static_cast<PageUse>(i), detail), absl::StrCat(pages),
                         ByteSize(pages * kPageBytes),
                         Percent(static_cast<double>(pages) / summary.census.total_pages())});
  }
  return grid;
}

Grid ObjectGrid(const FileSummary& summary, Detail detail) {
  Grid grid{"lllrrrrr", {{"name", "kind", "type", "keys", "rows", "depth"}}};
  if (detail != Detail::kQuick) grid.rows[0].insert(grid.rows[0].end(), {"size", "fill"});
  for (const ObjectSummary& object : summary.objects) {
    const ObjectInfo& info = object.info;
    auto& row = grid.rows.emplace_back(
        std::vector{Escaped(info.name), std::string(KindName(info.kind)), TypeText(info)});
    if (info.kind == ObjectKind::kSequence) continue;
    row.insert(row.end(),
               {absl::StrCat(info.keys), absl::StrCat(info.rows), absl::StrCat(object.depth)});
    if (detail == Detail::kQuick) continue;
    row.push_back(ByteSize(object.census.total_pages() * kPageBytes));
    row.push_back(Percent(object.census.fill()));
  }
  return grid;
}

Grid HeavyKeyGrid(const FileSummary& summary) {
  Grid grid{"lrrl", {{"index", "ids", "share", "key"}}};
  for (const ObjectSummary& object : summary.objects) {
    const std::string name = Escaped(object.info.name);
    for (const HeavyKey& heavy : object.heaviest) {
      grid.rows.push_back({name, absl::StrCat(heavy.ids),
                           Percent(static_cast<double>(heavy.ids) / object.info.rows),
                           KeyText(heavy.key, object.info.key)});
    }
    if (!object.heaviest_exact) grid.rows.push_back({name, "", "", "(--deep may find others)"});
  }
  return grid;
}

void WriteSummaryFields(JsonWriter& json, const FileSummary& summary, Detail detail) {
  const DatabaseStats& stats = summary.stats;
  json.Field("file_bytes", stats.file_bytes).Field("page_size", kPageBytes);
  json.Field("free_bytes", stats.free_bytes).Field("pinned_bytes", stats.pinned_bytes);
  json.Field("commit", stats.latest_commit).Field("writer_active", stats.writer_active);
  if (stats.oldest_snapshot) json.Field("oldest_snapshot", *stats.oldest_snapshot);
  WriteCensus(json, summary.census, detail);
  json.Key("objects").BeginArray();
  for (const ObjectSummary& object : summary.objects) {
    json.BeginObject().Field("name", object.info.name).Field("kind", KindName(object.info.kind));
    if (object.info.kind == ObjectKind::kSequence) {
      json.Field("next", object.info.next);
    } else {
      WriteTreeFields(json, object, detail);
    }
    json.EndObject();
  }
  WriteFaults(json.EndArray().Key("faults"), summary.faults);
}

}  // namespace ortet::tools
