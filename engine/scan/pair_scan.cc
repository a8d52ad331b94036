// The cursor over an index's (key, id) pairs.
#include <vector>

#include "btree/ids/byte_set.h"
#include "btree/node/damage_signs.h"
#include "engine/scan/id_walk.h"
#include "engine/scan/key_walk.h"
#include "engine/scan/open.h"
#include "engine/scan/scan.h"
#include "engine/txn/checks.h"
#include "engine/txn/id_sets.h"

namespace ortet {
namespace internal {

class PairScan final : public PooledScan<PairScan> {
 public:
  void Open(const KeyRange& range, Direction direction) {
    keys_.Open(range, direction);
    target_ = Target::kNearEnd;
    in_key_ = false;
  }

  std::span<const PairItem> Fill(TxnState&, const btree::Tree& tree) {
    items_.clear();
    while (in_key_ || EnterKey(tree)) {
      ReadIds();
      if (!items_.empty()) break;
      in_key_ = false;
    }
    return items_;
  }

  void Passed(const PairItem& item) { SetTarget(Target::kBeyond, item); }

  void Retarget() {
    keys_.Unposition();
    in_key_ = false;
  }
  void Unposition() { Retarget(); }

  template <typename Id>
  void Seek(const PairItem& item) {
    CheckIdType(*handle.object, kIdTypeOf<Id>);
    SetTarget(Target::kAt, item);
    Retarget();
  }

  void PassMore(const btree::Tree& tree, const PairItem& item, uint64_t n) {
    const uint64_t rank = has_byte_ids() ? PairRank(tree, item.key, item.id_bytes)
                                         : PairRank(tree, item.key, item.id);
    btree::Cursor cursor(tree);
    const uint64_t nth = cursor.SeekUnit(&btree::Subtree::weight,
                                         RankBeyond(rank, n, tree.root.weight, keys_.backward()));
    btree::KeyBuffer buffer;
    PairItem last{cursor.Key(buffer), {}, 0};
    OpenSet(*tree.pages, cursor.Value());
    if (has_byte_ids()) {
      last.id_bytes = byte_ids_.Nth(nth);
    } else {
      last.id = integers_.set().Nth(nth);
    }
    Passed(last);
    Retarget();
  }

 private:
  using Target = KeyWalk::Target;

  bool has_byte_ids() const { return handle.object->entry.id == IdType::kBytes; }

  void SetTarget(Target target, const PairItem& item) {
    target_ = target;
    keys_.SetTarget(Target::kAt, item.key);
    target_id_ = item.id;
    target_id_bytes_.Assign(item.id_bytes);
  }

  void OpenSet(const btree::PageSource& pages, std::string_view value) {
    if (has_byte_ids()) return byte_ids_.Open(pages, value);
    integers_.set().Open(pages, value);
  }

  bool EnterKey(const btree::Tree& tree) {
    const bool resuming = !keys_.positioned() && target_ != Target::kNearEnd;
    if (keys_.Available(tree) == 0) return false;
    btree::CheckEntry(*tree.pages, keys_.leaf().page(), keys_.next_index());
    btree::KeyBuffer buffer;
    key_.Assign(btree::WholeKey(*tree.pages, keys_.leaf().StoredKey(keys_.next_index(), buffer)));
    OpenSet(*tree.pages, keys_.leaf().StoredValue(keys_.next_index()));
    keys_.Consume(1);
    const Target target =
        resuming && key_.view() == keys_.target_key() ? target_ : Target::kNearEnd;
    SeekId(target);
    in_key_ = true;
    return true;
  }

  void SeekId(Target target) {
    if (has_byte_ids()) return SeekByteId(target);
    integers_.Start(keys_.backward());
    if (target != Target::kNearEnd) integers_.SeekTo(target_id_);
    if (target == Target::kBeyond) integers_.Passed(target_id_);
  }

  void SeekByteId(Target target) {
    if (target != Target::kNearEnd) {
      const bool gap_follows_id = keys_.backward() == (target == Target::kAt);
      if (byte_ids_.Seek(target_id_bytes_.view()) && gap_follows_id) byte_ids_.Next();
    } else if (keys_.backward()) {
      byte_ids_.SeekEnd();
    } else {
      byte_ids_.Seek({});
    }
  }

  void ReadIds() {
    if (has_byte_ids()) return ReadByteId();
    for (const uint64_t id : integers_.Fill()) items_.push_back({key_.view(), {}, id});
  }

  void ReadByteId() {
    const auto id = keys_.backward() ? byte_ids_.Previous() : byte_ids_.Next();
    if (!id) return;
    id_bytes_.Assign(*id);
    items_.push_back({key_.view(), id_bytes_.view(), 0});
  }

  KeyWalk keys_;
  Target target_ = Target::kNearEnd;
  uint64_t target_id_ = 0;
  KeyCopy target_id_bytes_;

  bool in_key_ = false;
  KeyCopy key_;
  KeyCopy id_bytes_;
  IdWalk integers_;
  btree::ByteSet byte_ids_;
  std::vector<PairItem> items_;
};

template class BatchCursor<PairItem>;

PairCursor OpenPairs(const ObjectHandle& index, const KeyRange& range, Direction direction) {
  return OpenCursor<PairCursor, PairScan>(index, range, direction);
}

}  // namespace internal

void PairCursor::Seek(std::string_view key, uint64_t id) {
  Use([&](internal::PairScan& scan, auto&, auto&&) { scan.Seek<uint64_t>({key, {}, id}); });
}

void PairCursor::Seek(std::string_view key, std::string_view id) {
  Use([&](internal::PairScan& scan, auto&, auto&&) { scan.Seek<std::string_view>({key, id, 0}); });
}

}  // namespace ortet
