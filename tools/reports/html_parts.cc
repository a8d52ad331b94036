#include "tools/reports/html_parts.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/reports/grid.h"

namespace ortet::tools {
namespace {

constexpr uint64_t kMostCells = 4096;

void WriteCell(Output& out, uint64_t first, uint64_t end, std::span<const Shade> shades,
               std::span<const uint64_t> counts, size_t shown) {
  std::string title =
      end - first == 1 ? absl::StrCat("page ", first) : absl::StrCat("pages ", first, "-", end - 1);
  const char* separator = ": ";
  for (size_t i = 0; i < shades.size(); ++i) {
    if (counts[i] == 0) continue;
    if (shades[i].prevails) shown = i;
    absl::StrAppend(&title, std::exchange(separator, ", "), shades[i].label);
    if (end - first > 1) absl::StrAppend(&title, " ", counts[i]);
  }
  out.Write(absl::StrFormat(R"(<i style="background:%s" title="%s"></i>)", shades[shown].color,
                            Html(title)));
}

}  // namespace

std::string Html(std::string_view text) {
  return absl::StrReplaceAll(
      {text.data(), text.size()},
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

void WritePageMap(Output& out, uint64_t pages, std::span<const Shade> shades,
                  const std::function<size_t(uint64_t page)>& shade_of) {
  const uint64_t per_cell = std::max<uint64_t>((pages + kMostCells - 1) / kMostCells, 1);
  std::vector<uint64_t> totals(shades.size());
  out.Write(absl::StrFormat(R"(<div class="map" style="--columns:%d">)", pages > 512 ? 128 : 64));
  for (uint64_t first = 0; first < pages; first += per_cell) {
    const uint64_t end = std::min(first + per_cell, pages);
    std::vector<uint64_t> counts(shades.size());
    for (uint64_t page = first; page < end; ++page) ++counts[shade_of(page)];
    std::ranges::transform(totals, counts, totals.begin(), std::plus());
    // Going by the majority would hide whatever is spread thinly.
    WriteCell(out, first, end, shades, counts, shade_of(std::midpoint(first, end)));
  }
  out.Write(R"(</div><p class="legend">)");
  for (size_t i = 0; i < shades.size(); ++i) {
    if (totals[i] == 0) continue;
    out.Write(absl::StrFormat(R"(<span><i style="background:%s"></i><bdi>%s</bdi></span> )",
                              shades[i].color, Html(shades[i].label)));
  }
  out.Line(absl::StrCat("<small>A cell is ", Counted(per_cell, "page"),
                        per_cell > 1 ? ", colored as its middle one" : "", ".</small></p>"));
}

void WriteFillHistogram(Output& out, std::string_view title, const PageCensus& census) {
  const auto& bins = census.nodes_by_fill;
  const uint64_t tallest = std::max<uint64_t>(std::ranges::max(bins), 1);
  out.Write(absl::StrFormat(
      R"(<figure><figcaption><bdi>%s</bdi><small>%s, %s full</small></figcaption><div class="bars">)",
      Html(title), Counted(std::reduce(bins.begin(), bins.end()), "node"), Percent(census.fill())));
  for (size_t i = 0; i < bins.size(); ++i) {
    const double height = bins[i] == 0 ? 0 : std::max(100.0 * bins[i] / tallest, 2.0);
    out.Write(absl::StrFormat(R"(<i style="height:%.0f%%" title="%d-%d%% full: %s"></i>)", height,
                              10 * i, 10 * i + 10, Counted(bins[i], "node")));
  }
  out.Line(R"(</div><div class="axis"><small>0%</small><small>50%</small><small>100%</small>)"
           "</div></figure>");
}

}  // namespace ortet::tools
