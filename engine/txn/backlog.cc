#include "engine/txn/backlog.h"

#include <algorithm>
#include <utility>

#include "btree/base/memory.h"
#include "engine/base/sort_numbers.h"

namespace ortet::internal {

void Backlog::StartChunk() {
  chunks_.Add();
  end_ += room_;
  room_ = pager::Chunks::kBytes;
}

void Backlog::Retire(size_t count) {
  waiting_ -= count;
  if (waiting_ != 0) return;
  chunks_.Clear();
  end_ = room_ = bytes_ = 0;
}

// All are known to share so many bytes.
size_t Backlog::SharedPrefix(std::span<const Ticket> tickets, std::string_view Row::* field,
                             size_t known) const {
  std::string_view shared = (At(tickets[0]).*field).substr(known);
  for (size_t i = 1; i < tickets.size() && !shared.empty(); ++i) {
    const std::string_view rest = (At(tickets, i).*field).substr(known);
    if (!rest.starts_with(shared)) shared = shared.substr(0, btree::SharedPrefixSize(shared, rest));
  }
  return known + shared.size();
}

// Sorts by the 4 bytes after the shared prefix, as integers, and then each group that ties
// likewise.
void Backlog::Sort(std::span<Ticket> tickets, std::string_view Row::* field) {
  struct Group {
    std::span<Ticket> tickets;
    size_t shared;
    int depth;
  };
  if (tickets.size() < 2) return;
  constexpr int kMostRounds = 32;
  constexpr size_t kMostPrefetched = 4 * kCacheLine;
  prefetch_bytes_ = std::clamp(end_ / waiting_, kCacheLine, kMostPrefetched);
  for (std::vector<Group> groups = {{tickets, 0, 0}}; !groups.empty();) {
    const std::span<Ticket> group = groups.back().tickets;
    const size_t shared = SharedPrefix(group, field, groups.back().shared);
    const int depth = groups.back().depth;
    groups.pop_back();
    size_t longest = 0;
    for (size_t i = 0; i < group.size(); ++i) {
      const std::string_view bytes = At(group, i).*field;
      longest = std::max(longest, bytes.size());
      group[i] = Ticket{btree::LeadingBytes(bytes.substr(shared))} << 32 | (group[i] & UINT32_MAX);
    }
    SortNumbers(group);
    if (longest == shared) continue;
    // Zero bytes look like a key's end; and keys that each begin the next would part very slowly.
    if (Tie(group.front(), group.back()) || depth == kMostRounds) {
      std::ranges::sort(group, {},
                        [&](Ticket ticket) { return std::pair(At(ticket).*field, ticket); });
      continue;
    }
    for (size_t end = group.size(), begin = 0; end > 0; end = begin) {
      begin = end - 1;
      while (begin > 0 && Tie(group[begin - 1], group[begin])) --begin;
      if (end - begin > 1) groups.push_back({group.subspan(begin, end - begin), shared, depth + 1});
    }
  }
}

}  // namespace ortet::internal
