#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "btree/ids/integer_set.h"

namespace ortet::internal {

// Walks one key's integer ids, a batch at a time.
class IdWalk {
 public:
  static constexpr size_t kMaxBatch = 512;

  btree::IntegerSet& set() { return set_; }
  bool backward() const { return backward_; }

  void Start(bool backward) {
    backward_ = backward;
    SeekTo(backward ? UINT64_MAX : 0);
    batch_size_ = 32;
  }

  void SeekTo(uint64_t id) {
    target_ = id;
    Retarget();
  }

  // Takes effect after Retarget.
  void Passed(uint64_t id) {
    target_ = std::nullopt;
    if (id != (backward_ ? 0 : UINT64_MAX)) target_ = backward_ ? id - 1 : id + 1;
  }

  // A seek is often one of many, each of which wants only the next id.
  void Retarget() {
    positioned_ = false;
    batch_size_ = 1;
  }

  std::span<const uint64_t> Fill() {
    if (!target_) return {};
    std::span<const uint64_t> batch;
    if (backward_) {
      set_.ReadDownFrom(*target_, descending_);
      batch = descending_;
    } else {
      if (!positioned_) set_.Seek(*target_);
      positioned_ = true;
      batch = {ascending_.data(), set_.Read({ascending_.data(), batch_size_})};
      batch_size_ = std::min(8 * batch_size_, kMaxBatch);
    }
    if (!batch.empty()) Passed(batch.back());
    return batch;
  }

 private:
  bool backward_ = false;
  bool positioned_ = false;
  std::optional<uint64_t> target_;  // Unset past the last id that there could be.
  size_t batch_size_ = 1;
  btree::IntegerSet set_;
  std::vector<uint64_t> descending_;
  std::array<uint64_t, kMaxBatch> ascending_;
};

}  // namespace ortet::internal
