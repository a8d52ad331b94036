#pragma once

#include <string>
#include <string_view>

#include "btree/read/cursor.h"
#include "ortet/cursor.h"

namespace ortet::internal {

// A copy of a key that reuses its memory, without the calls that assigning a string makes.
class KeyCopy {
 public:
  void Assign(std::string_view key) {
    if (key.size() > bytes_.size()) bytes_.resize(key.size());
    btree::Copy(bytes_.data(), key);
    size_ = key.size();
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::string bytes_;
  size_t size_ = 0;
};

// Walks the entries of a range of keys, a leaf at a time.
class KeyWalk {
 public:
  enum class Target { kNearEnd, kAt, kBeyond };

  void Open(const KeyRange& range, Direction direction) {
    begin_.Assign(range.begin);
    has_end_ = range.end.has_value();
    if (has_end_) end_.Assign(*range.end);
    backward_ = direction == Direction::kBackward;
    target_ = Target::kNearEnd;
    positioned_ = false;
  }

  bool backward() const { return backward_; }
  bool positioned() const { return positioned_; }
  std::string_view target_key() const { return target_key_.view(); }
  void Unposition() { positioned_ = false; }

  // Takes effect once the walk is not positioned.
  void SetTarget(Target target, std::string_view key) {
    target_ = target;
    target_key_.Assign(key);
  }

  // How many entries lie ahead in the current leaf, after moving to a leaf that has some. Zero at
  // the end of the range.
  int Available(const btree::Tree& tree) {
    if (!positioned_) {
      Position(tree);
    } else if (leaf().shape() != leaf_shape_) [[unlikely]] {
      cursor_.ConfirmPath();
    }
    while (true) {
      const int available = (stop_.index - cursor_.index()) * step();
      if (available > 0) return available;
      const bool ends_here = backward_ ? stop_.index > 0 : stop_.index < leaf().count();
      if (ends_here) cursor_.CheckEnd(stop_);
      if (ends_here || !cursor_.CrossLeaf(step())) return 0;
      FindStop();
    }
  }

  btree::Node leaf() const { return cursor_.leaf(); }
  int step() const { return backward_ ? -1 : 1; }
  int next_index() const { return cursor_.index() - (backward_ ? 1 : 0); }
  void Consume(int count) { cursor_.Skip(count * step()); }

 private:
  void Position(const btree::Tree& tree) {
    cursor_.Reset(tree);
    const std::string_view key = target_key_.view();
    const bool before_range = backward_ ? has_end_ && key >= end_.view() : key < begin_.view();
    if (target_ != Target::kNearEnd && !before_range) {
      const bool gap_follows_key = backward_ == (target_ == Target::kAt);
      if (cursor_.Seek(key) && gap_follows_key) cursor_.Skip(1);
    } else if (backward_ && !has_end_) {
      cursor_.SeekEnd();
    } else {
      cursor_.Seek(backward_ ? end_.view() : begin_.view());
    }
    FindStop();
    positioned_ = true;
  }

  void FindStop() {
    const bool bounded = backward_ ? !begin_.view().empty() : has_end_;
    const std::string_view bound = backward_ ? begin_.view() : end_.view();
    const int leaf_end = backward_ ? 0 : leaf().count();
    stop_ = bounded ? btree::SearchLeaf(*cursor_.tree().pages, leaf(), bound)
                    : btree::Gap{leaf_end, false};
    leaf_shape_ = leaf().shape();
  }

  KeyCopy begin_;
  KeyCopy end_;
  bool has_end_ = false;
  bool backward_ = false;
  bool positioned_ = false;
  Target target_ = Target::kNearEnd;
  KeyCopy target_key_;
  uint64_t leaf_shape_ = 0;    // As it was when the walk came to the leaf.
  btree::Gap stop_{0, false};  // The gap in this leaf at which the range, or the leaf, ends.
  btree::Cursor cursor_;
};

}  // namespace ortet::internal
