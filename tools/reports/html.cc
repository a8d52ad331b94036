#include "tools/reports/html.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "tools/reports/faults.h"
#include "tools/reports/html_parts.h"
#include "tools/reports/summary.h"

namespace ortet::tools {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2933; background: #fff;
       max-width: 1024px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; }
h2 { font-size: 1.15em; margin-top: 2em; border-bottom: 1px solid #d9dee3; }
small { color: #616e7c; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .15em 1.5em .15em 0; text-align: left; vertical-align: top; }
td { max-width: 32em; overflow-wrap: break-word; unicode-bidi: isolate; }
.r { text-align: right; white-space: nowrap; }
.damage { color: #b3001b; }
.map { display: grid; grid-template-columns: repeat(var(--columns), 1fr); gap: 1px; }
.map i { aspect-ratio: 1; }
.legend span { margin-right: 1em; overflow-wrap: anywhere; }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); gap: 2em; }
figure { margin: 0; }
figcaption * { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.bars { display: flex; align-items: end; gap: 2px; height: 80px; border-bottom: 1px solid #9aa5b1; }
.bars i { flex: 1; background: #4477aa; }
.axis { display: flex; justify-content: space-between; }
</style>)";

constexpr std::array<const char*, kPageUses> kUseColors = {
    "#f5b7b1", "#1f2933", "#aa3377", "#7b8794", "#e4e7eb", "#bcc5ce",
    "#6f42c1", "#ee7733", "#4477aa", "#228833", "#ccbb44", "#e6001f"};
constexpr std::array kObjectColors = {"#4477aa", "#ee7733", "#228833", "#aa3377",
                                      "#66ccee", "#ccbb44", "#6f42c1", "#ee6677"};

constexpr size_t kMostRows = 500;
constexpr size_t kMostHistograms = 15;

void WriteTable(Output& out, const Grid& grid, bool has_headings = true) {
  out.Write(R"(<div class="scroll"><table>)");
  for (size_t row = 0; row < std::min(grid.rows.size(), kMostRows); ++row) {
    const char* tag = row == 0 && has_headings ? "th" : "td";
    out.Write("<tr>");
    for (size_t i = 0; i < grid.rows[row].size(); ++i) {
      out.Write(absl::StrCat("<", tag, grid.alignment[i] == 'r' ? R"( class="r">)" : ">",
                             Html(grid.rows[row][i]), "</", tag, ">"));
    }
    out.Line("</tr>");
  }
  out.Line("</table></div>");
  if (grid.rows.size() <= kMostRows) return;
  out.Line(absl::StrCat("<p><small>And ", grid.rows.size() - kMostRows,
                        " more, which --json lists.</small></p>"));
}

void WriteDamage(Output& out, const FileSummary& summary) {
  if (summary.faults.empty()) return;
  Grid grid{"ll", {{"affected", "cause"}}};
  for (const Fault& fault : summary.faults) {
    grid.rows.push_back({AffectedText(fault), CauseText(fault)});
  }
  out.Line(R"(<h2 class="damage">The file is damaged</h2>)");
  WriteTable(out, grid);
}

// Positions in the summary of the objects that have pages, largest first.
std::vector<size_t> BySize(const FileSummary& summary) {
  const auto pages = [&](size_t i) { return summary.objects[i].census.total_pages(); };
  std::vector<size_t> order(summary.objects.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](size_t i) { return pages(i) == 0; });
  std::ranges::stable_sort(order, std::greater(), pages);
  return order;
}

void WriteUseMap(Output& out, const FileSummary& summary) {
  std::vector<Shade> shades;
  for (size_t i = 0; i < kPageUses; ++i) {
    const auto use = static_cast<PageUse>(i);
    shades.push_back({UseText(use, Detail::kMap), kUseColors[i], use == PageUse::kDamaged});
  }
  WritePageMap(out, summary.uses.size(), shades,
               [&](uint64_t page) { return static_cast<size_t>(summary.uses[page]); });
}

void WriteOwnerMap(Output& out, const FileSummary& summary, std::span<const size_t> by_size) {
  const size_t named = std::min(by_size.size(), kObjectColors.size());
  std::vector<Shade> shades;
  std::vector<size_t> shade_of(summary.objects.size(), named);
  for (size_t i = 0; i < named; ++i) {
    shade_of[by_size[i]] = i;
    shades.push_back({Escaped(summary.objects[by_size[i]].info.name), kObjectColors[i]});
  }
  shades.insert(shades.end(), {{"(others)", "#7b8794"}, {"(none)", "#e4e7eb"}});
  WritePageMap(out, summary.owners.size(), shades, [&](uint64_t page) {
    const uint32_t owner = summary.owners[page];
    return owner == FileSummary::kNoOwner ? named + 1 : shade_of[owner];
  });
}

void WriteHistograms(Output& out, const FileSummary& summary, std::span<const size_t> by_size) {
  out.Line(R"(<div class="charts">)");
  WriteFillHistogram(out, "Whole file", summary.census);
  for (const size_t i : by_size.first(std::min(by_size.size(), kMostHistograms))) {
    WriteFillHistogram(out, Escaped(summary.objects[i].info.name), summary.objects[i].census);
  }
  out.Line("</div>");
}

}  // namespace

void WriteHtmlReport(Output& out, std::string_view path, const FileSummary& summary) {
  const std::vector<size_t> by_size = BySize(summary);
  const std::string title = Html(Escaped(path));
  out.Line(kHead);
  out.Line(absl::StrCat("<title>", title, "</title>\n<h1>", title, "</h1>"));
  WriteTable(out, FileGrid(summary), false);
  WriteDamage(out, summary);

  out.Line("<h2>Tables, indexes and sequences</h2>");
  WriteTable(out, ObjectGrid(summary, Detail::kMap));
  out.Line("<h2>Pages by use</h2>");
  WriteUseMap(out, summary);
  WriteTable(out, SpaceGrid(summary, Detail::kMap));
  out.Line("<h2>Pages by owner</h2>");
  WriteOwnerMap(out, summary, by_size);
  out.Line("<h2>How full the nodes are</h2>");
  WriteHistograms(out, summary, by_size);

  if (const Grid heavy = HeavyKeyGrid(summary); heavy.rows.size() > 1) {
    out.Line("<h2>Keys with the most ids</h2>");
    WriteTable(out, heavy);
  }
  out.Line("</html>");
}

}  // namespace ortet::tools
