// Cursors over a tree's own entries: a table's rows, or an index's distinct keys.
#include <array>

#include "btree/node/damage_signs.h"
#include "btree/read/read_ahead.h"
#include "engine/scan/key_walk.h"
#include "engine/scan/open.h"
#include "engine/scan/scan.h"

namespace ortet {
namespace internal {

template <typename Item>
class EntryScan final : public PooledScan<EntryScan<Item>> {
 public:
  void Open(const KeyRange& range, Direction direction) {
    walk_.Open(range, direction);
    read_ahead_ = {};
    batch_size_ = kFirstBatch;
  }

  std::span<const Item> Fill(TxnState& txn, const btree::Tree& tree) {
    const int wanted = std::min(walk_.Available(tree), batch_size_);
    if (wanted == 0) return {};
    // An entry that has an extent ends the run, so that it is read only when the cursor reaches it.
    int size = walk_.leaf().DecodeRun(walk_.next_index(), walk_.step(),
                                      std::span(items_).first(wanted), keys_, kMakeItem);
    if (size != 0) {
      const int low = walk_.next_index() - (walk_.backward() ? size - 1 : 0);
      btree::CheckEntries(*tree.pages, walk_.leaf().page(), low, low + size - 1);
    } else {
      DecodeWithExtents(*tree.pages);
      size = 1;
    }
    batch_size_ = std::min(2 * batch_size_, kMaxBatch);
    walk_.Consume(size);
    const std::span batch(items_.data(), size);
    if constexpr (std::is_same_v<Item, Row>) {
      if (txn.tracks_views()) {
        for (Row& row : batch) row.value = txn.HandOut(row.value);
      }
    }
    return batch;
  }

  void Passed(const Item& item) { walk_.SetTarget(KeyWalk::Target::kBeyond, item.key); }

  void Retarget() {
    walk_.Unposition();
    batch_size_ = kFirstBatch;
  }

  // A cursor that sees one write will likely see the next, and each wastes the rest of a batch.
  void Unposition() {
    if (walk_.positioned()) batch_size_ = 1;
    walk_.Unposition();
  }

  void Seek(std::string_view key) {
    walk_.SetTarget(KeyWalk::Target::kAt, key);
    read_ahead_ = {};
    Retarget();
  }

  void PassMore(const btree::Tree& tree, const Item& item, uint64_t n) {
    btree::Cursor cursor(tree);
    cursor.Seek(item.key);
    cursor.SeekUnit(&btree::Subtree::count,
                    RankBeyond(cursor.TotalBefore().count, n, tree.root.count, walk_.backward()));
    btree::KeyBuffer buffer;
    walk_.SetTarget(KeyWalk::Target::kBeyond, cursor.Key(buffer));
    Retarget();
  }

 private:
  static constexpr int kFirstBatch = 12;
  static constexpr int kMaxBatch = 96;

  static constexpr auto kMakeItem = [](std::string_view key, std::string_view value) -> Item {
    if constexpr (std::is_same_v<Item, Row>) {
      return {key, value};
    } else {
      return {key, btree::WeightOf(pager::PageKind::kIndex, value)};
    }
  };

  void DecodeWithExtents(const btree::PageSource& pages) {
    const btree::Node leaf = walk_.leaf();
    btree::KeyBuffer buffer;
    const std::string_view key = leaf.StoredKey(walk_.next_index(), buffer);
    if (key.size() > btree::kMaxShortKey && !btree::LongKeyExtent(key)) pages.Confirm(leaf.page());
    btree::CheckEntry(pages, leaf.page(), walk_.next_index());
    read_ahead_.Before(pages, leaf, walk_.next_index(), walk_.step());
    // Copied even if long, since the cursor resumes from it after a write.
    lone_key_.Assign(btree::WholeKey(pages, key));
    items_[0] = kMakeItem(lone_key_.view(), leaf.Value(pages, walk_.next_index()));
  }

  int batch_size_ = kFirstBatch;
  KeyWalk walk_;
  btree::ValueReadAhead read_ahead_;
  KeyCopy lone_key_;
  std::array<Item, kMaxBatch> items_;
  std::array<char, 3584 + sizeof(btree::KeyBuffer)> keys_;
};

template class BatchCursor<Row>;
template class BatchCursor<KeyItem>;

void RecycleCursor::operator()(CursorState* state) const { state->Recycle(); }

RowCursor OpenRows(const ObjectHandle& table, const KeyRange& range, Direction direction) {
  return OpenCursor<RowCursor, EntryScan<Row>>(table, range, direction);
}

KeyCursor OpenKeys(const ObjectHandle& index, const KeyRange& range, Direction direction) {
  return OpenCursor<KeyCursor, EntryScan<KeyItem>>(index, range, direction);
}

}  // namespace internal

void RowCursor::Seek(std::string_view key) {
  Use([&](auto& scan, auto&, auto&&) { scan.Seek(key); });
}

void KeyCursor::Seek(std::string_view key) {
  Use([&](auto& scan, auto&, auto&&) { scan.Seek(key); });
}

}  // namespace ortet
