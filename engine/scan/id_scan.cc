// The cursor over one key's integer ids.
#include "btree/read/search.h"
#include "engine/scan/id_walk.h"
#include "engine/scan/key_walk.h"
#include "engine/scan/open.h"
#include "engine/scan/scan.h"
#include "engine/txn/checks.h"

namespace ortet {
namespace internal {

class IdScan final : public PooledScan<IdScan> {
 public:
  void Open(std::string_view key, Direction direction) {
    key_.Assign(key);
    walk_.Start(direction == Direction::kBackward);
    set_is_open_ = false;
  }

  std::span<const uint64_t> Fill(TxnState&, const btree::Tree& tree) {
    Set(tree);
    return walk_.Fill();
  }

  void Passed(uint64_t id) { walk_.Passed(id); }
  void Retarget() { walk_.Retarget(); }
  void Unposition() {
    if (std::exchange(set_is_open_, false)) walk_.Retarget();
  }
  void Seek(uint64_t id) { walk_.SeekTo(id); }

  void PassMore(const btree::Tree& tree, uint64_t id, uint64_t n) {
    btree::IntegerSet& set = Set(tree);
    Passed(set.Nth(RankBeyond(set.CountBelow(id), n, set.count(), walk_.backward())));
    Retarget();
  }

  void MarkWindow(const btree::Tree& tree, uint64_t first, std::span<uint64_t> bits) {
    if (bits.empty()) return Seek(first);
    Set(tree).SetBits(first, bits);
    if (!walk_.backward()) Passed(first + std::min(64 * bits.size() - 1, UINT64_MAX - first));
    Retarget();
  }

  size_t KeepMembers(const btree::Tree& tree, std::span<uint64_t> ids) {
    Retarget();
    return Set(tree).KeepMembers(ids);
  }

 private:
  btree::IntegerSet& Set(const btree::Tree& tree) {
    if (!set_is_open_) {
      CheckIdType(*handle.object, IdType::kInteger);
      walk_.set().Open(*tree.pages, btree::Find(tree, key_.view()));
      set_is_open_ = true;
    }
    return walk_.set();
  }

  KeyCopy key_;
  bool set_is_open_ = false;
  IdWalk walk_;
};

template class BatchCursor<uint64_t>;

IdCursor OpenIds(const ObjectHandle& index, std::string_view key, Direction direction) {
  return OpenCursor<IdCursor, IdScan>(index, key, direction);
}

}  // namespace internal

void IdCursor::Seek(uint64_t id) {
  Use([&](auto& scan, auto&, auto&&) { scan.Seek(id); });
}

std::span<const uint64_t> IdCursor::NextBatch() {
  if (!Next()) return {};
  const uint64_t* const first = std::exchange(next_, end_) - 1;
  return {first, end_};
}

size_t IdCursor::KeepMembers(std::span<uint64_t> ids) {
  size_t kept = 0;
  Use([&](auto& scan, auto&, const btree::Tree& tree) { kept = scan.KeepMembers(tree, ids); });
  return kept;
}

void IdCursor::MarkWindow(uint64_t first, std::span<uint64_t> bits) {
  Use([&](auto& scan, auto&, const btree::Tree& tree) { scan.MarkWindow(tree, first, bits); });
}

}  // namespace ortet
