// Compaction fills the pages, and then moves what lies above the size of the live data into the
// holes below. Each step is an ordinary transaction, so it is as safe as any other.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "btree/compact/sweep.h"
#include "engine/base/errors.h"
#include "engine/catalog/catalog.h"
#include "engine/database/engine.h"

namespace ortet {
namespace internal {
namespace {

using pager::kPageSize;
using pager::PageNumber;
using pager::Placement;

constexpr uint64_t kMinStepBytes = 64 << 10;
constexpr uint64_t kMaxStepBytes = 8 << 20;

// The file grows by about this part of itself, at most, before it shrinks.
constexpr uint64_t kWindows = 8;

struct Window {
  uint64_t begin = 0;
  uint64_t end = 0;
};

using Sweep =
    std::function<bool(pager::Transaction&, btree::Writer&, btree::Bookmark&, btree::Effort&)>;

// One sweep over every tree, in order of name and then the catalog. An object renamed to behind it
// waits for the next.
class Pass {
 public:
  explicit Pass(Sweep sweep) : sweep_(std::move(sweep)) {}

  // Returns whether the pass is complete.
  bool Step(pager::Transaction& txn, btree::Effort& effort) {
    CatalogWriter catalog(txn, txn.root());
    std::vector<NamedEntry> moved;
    in_catalog_ = in_catalog_ || SweepObjects(txn, catalog, moved, effort);
    const bool done = in_catalog_ && catalog.Rearrange([&](btree::Writer& writer) {
      return sweep_(txn, writer, at_, effort);
    });
    if (txn.dirty_bytes() == 0) return done;
    for (auto& [name, entry] : moved) {
      btree::SealTree(txn, entry.tree);
      catalog.Put(name, entry);
    }
    // No row has changed, so there is nothing to log.
    txn.Commit(catalog.Write(), std::nullopt, Durability::kSync);
    changed_ = true;
    return done;
  }

  bool changed() const { return changed_; }

 private:
  bool SweepObjects(pager::Transaction& txn, const Catalog& catalog, std::vector<NamedEntry>& moved,
                    btree::Effort& effort) {
    for (auto& [name, entry] : catalog.Entries(name_)) {
      if (std::exchange(name_, name) != name) at_ = {};
      if (effort.spent()) return false;
      effort.Add(entry.Encode().size());
      if (entry.tree.count == 0) continue;
      btree::Writer writer(txn, entry.page_kind(), entry.tree, entry.tree_id);
      const bool done = sweep_(txn, writer, at_, effort);
      entry.tree = writer.root();
      if (entry.tree.ref.dirty()) moved.push_back({name, entry});
      if (!done) return false;
      effort.AddRead(1);
    }
    at_ = {};
    return true;
  }

  Sweep sweep_;
  std::string name_;
  btree::Bookmark at_;
  bool in_catalog_ = false;
  bool changed_ = false;
};

class Compaction {
 public:
  explicit Compaction(pager::Pager& pager) : pager_(pager) {
    Trim();
    growth_limit_ = pages_ + pages_ / kWindows + 2 * step_bytes_ / kPageSize;
  }

  void Run() {
    RunPass([](pager::Transaction&, btree::Writer& writer, btree::Bookmark& at,
               btree::Effort& effort) { return btree::Pack(writer, at, effort); });
    MoveDown();
    if (extents_stuck_ && pager_.GetStats().free_bytes / kPageSize > used_pages_ / 32) {
      JoinHoles();
      MoveDown();
    }
  }

 private:
  // Cuts off the free tail, and measures what is left.
  void Trim() {
    // The first commit frees the log and the free space's own pages, for the second to cut off.
    for (int round = 0; round < 2; ++round) {
      const auto txn = pager_.BeginWrite(Placement::kLowest);
      txn->Commit(txn->root(), std::nullopt, Durability::kSync);
    }
    const auto txn = pager_.BeginWrite(Placement::kLowest);
    pages_ = txn->page_count();
    used_pages_ = txn->used_pages();
    first_hole_ = pager::Number(txn->LowestFit(1));
    step_bytes_ = std::clamp<uint64_t>(txn->budget_bytes() / 2, kMinStepBytes, kMaxStepBytes);
  }

  // What an old snapshot sees cannot be reused, so rewriting it would only grow the file.
  bool HeldBackBySnapshots(pager::Transaction& txn) const {
    return txn.page_count() >= growth_limit_ &&
           pager_.GetStats().pinned_bytes / kPageSize > txn.page_count() / (2 * kWindows);
  }

  // Nothing is written into `avoid`. Returns whether anything changed.
  bool RunPass(Sweep sweep, Window avoid = {}) {
    Pass pass(std::move(sweep));
    // Several times what the file needs, so only writers who outrun the pass cut it short.
    const uint64_t most_effort = 8 * (pages_ * kPageSize + step_bytes_);
    bool done = false;
    uint64_t pages_before = pages_;
    for (uint64_t total = 0; !done && total < most_effort;) {
      const auto txn = pager_.BeginWrite(Placement::kLowest);
      // A few holes, which each step frees again, are no sign that the next one will fit.
      const bool grew = txn->page_count() > std::exchange(pages_before, txn->page_count());
      const bool would_grow =
          grew || avoid.end != 0 || pager::Number(txn->LowestFit(1)) >= growth_limit_;
      if (would_grow && HeldBackBySnapshots(*txn)) break;
      txn->Avoid(PageNumber(avoid.begin), PageNumber(avoid.end));
      btree::Effort effort(step_bytes_);
      done = pass.Step(*txn, effort);
      total += effort.bytes();
    }
    if (pass.changed()) Trim();
    return pass.changed();
  }

  template <typename Policy>
  bool Move(Policy should_move, Window avoid = {}) {
    return RunPass(
        [&](pager::Transaction& txn, btree::Writer& writer, btree::Bookmark& at,
            btree::Effort& effort) {
          return btree::Relocate(writer, at, effort, [&](PageNumber first, uint64_t pages) {
            return should_move(txn, Window{pager::Number(first), pager::Number(first) + pages});
          });
        },
        avoid);
  }

  // A move also rewrites the nodes that lead to it, which leaves a few holes for another round.
  void MoveDown() {
    constexpr int kRounds = 4;
    const auto should_move = [&](pager::Transaction& txn, Window place) {
      if (place.end <= used_pages_) return false;
      const uint64_t pages = place.end - place.begin;
      const bool fits_lower = pager::Number(txn.LowestFit(pages)) < place.begin;
      extents_stuck_ |= !fits_lower && pages > 1;
      return fits_lower;
    };
    for (int round = 0; round < kRounds && pages_ > used_pages_ + used_pages_ / 64; ++round) {
      if (!Move(should_move)) break;
    }
  }

  // For holes too small for the extents above them. Empties one window of the file after another,
  // from the bottom up, each into the space that the one before has left.
  void JoinHoles() {
    const uint64_t end = pages_;
    const uint64_t size = (end - first_hole_) / kWindows + 1;
    for (uint64_t begin = first_hole_; begin < end; begin += size) {
      const Window window{begin, std::min(begin + size, end)};
      Move([&](pager::Transaction&,
               Window place) { return place.begin < window.end && place.end > window.begin; },
           window);
    }
  }

  pager::Pager& pager_;
  uint64_t pages_ = 0;
  uint64_t used_pages_ = 0;
  uint64_t first_hole_ = 0;
  uint64_t step_bytes_ = 0;
  uint64_t growth_limit_ = 0;
  bool extents_stuck_ = false;
};

}  // namespace
}  // namespace internal

absl::Status Database::Compact() {
  return internal::Guard([&] { internal::Compaction(internal::Engine::Of(*this).pager()).Run(); });
}

}  // namespace ortet
