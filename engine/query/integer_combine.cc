// Intersections and unions of integer ids: id by id where they are sparse, and a word of 64 at a
// time where they are dense.
#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "engine/query/integer_stream.h"

namespace ortet::query {
namespace {

using Batch = IntegerStream::Batch;
using Pointer = IntegerStream::Pointer;

constexpr Window kEmptyWindow = {};

// Windows pay while there is an id in every few words.
constexpr uint64_t kMostWordsPerId = 4;

bool IsDense(Batch ids) {
  constexpr size_t kLeastSample = 16;
  return ids.size() >= kLeastSample &&
         (ids.back() - ids.front()) / 64 < kMostWordsPerId * ids.size();
}

bool IsDense(const Window& bits) {
  const size_t empty = std::ranges::count(bits, 0);
  return 2 * kMostWordsPerId * (bits.size() - empty) >= bits.size();
}

class Combination : public IntegerStream {
 public:
  uint64_t Count(uint64_t target, uint64_t enough) final {
    uint64_t count = 0;
    while (count < enough && next_) {
      if (!Step(target)) {
        count += ids_.size();
        continue;
      }
      for (const uint64_t word : dense_buffers().window) count += std::popcount(word);
    }
    return count;
  }

 protected:
  // Replaces ids_ with the members from the target on, perhaps none, and returns where to go on.
  // `jumped` says that the reader passed over some ids, and so may want only one.
  virtual std::optional<uint64_t> Collect(uint64_t target, bool jumped) = 0;

  // `bits` starts clear.
  virtual void FillWindow(uint64_t first, Window& bits) = 0;

  // Words turned into ids at a time.
  static constexpr size_t kWordsPerBatch = 16;

  // Too large for the stack of a deep expression, or for each combination of a wide and sparse one.
  struct DenseBuffers {
    Window window;
    Window operand;
    std::array<uint64_t, 64 * kWordsPerBatch> marked;
  };
  DenseBuffers& dense_buffers() {
    if (!buffers_) buffers_ = std::make_unique_for_overwrite<DenseBuffers>();
    return *buffers_;
  }

  std::vector<uint64_t> ids_;
  bool dense_ = false;  // Set by both, for the next step.

 private:
  // Returns whether it filled window rather than ids_.
  bool Step(uint64_t target) {
    const bool jumped = target > *next_;
    target = std::max(target, *next_);
    if (jumped || !dense_) {
      next_ = Collect(target, jumped);
      return false;
    }
    Window& window = dense_buffers().window;
    window.fill(0);
    FillWindow(target, window);
    window_first_ = target;
    next_ = Advanced(target, kWindowIds);
    return true;
  }

  Batch Fetch(uint64_t target) final {
    while (true) {
      if (window_first_) {
        const Batch ids = TakeFromWindow(std::max(target, *window_first_) - *window_first_);
        if (!ids.empty()) return ids;
        window_first_.reset();
      }
      if (!next_) return {};
      if (!Step(target) && !ids_.empty()) return ids_;
    }
  }

  // Within another combination, a window passes up without being turned into ids.
  void MarkFrom(uint64_t target, uint64_t first, Window& bits) final {
    if (window_first_ || !next_) return IntegerStream::MarkFrom(target, first, bits);
    Window& window = dense_buffers().window;
    window.fill(0);
    FillWindow(first, window);
    std::ranges::transform(bits, window, bits.begin(), std::bit_or());
    const std::optional<uint64_t> end = Advanced(first, kWindowIds);
    next_ = end ? std::max(end, next_) : end;
    dense_ = false;
  }

  Batch TakeFromWindow(uint64_t bit) {
    Window& window = buffers_->window;
    uint64_t* const marked = buffers_->marked.data();
    if (bit < kWindowIds) window[bit / 64] &= UINT64_MAX << (bit % 64);
    uint64_t* end = marked;
    for (size_t word = bit / 64; end == marked && word < window.size(); word += kWordsPerBatch) {
      const size_t words = std::min(kWordsPerBatch, window.size() - word);
      end = WriteMarked(*window_first_ + 64 * word, std::span(window).subspan(word, words), end);
    }
    return {marked, end};
  }

  std::optional<uint64_t> next_ = 0;      // Unset at the end.
  std::optional<uint64_t> window_first_;  // Set while the window may have ids to give.
  std::unique_ptr<DenseBuffers> buffers_;
};

class Intersection final : public Combination {
 public:
  explicit Intersection(std::vector<Pointer> operands) : operands_(std::move(operands)) {}

 private:
  std::optional<uint64_t> Collect(uint64_t target, bool jumped) override {
    Batch candidates = operands_[0]->From(target);
    if (jumped && !candidates.empty()) candidates = candidates.first(1);
    ids_.assign(candidates.begin(), candidates.end());
    if (ids_.empty()) return std::nullopt;
    dense_ = IsDense(candidates);
    std::optional<uint64_t> next = Advanced(ids_.back(), 1);
    for (const Pointer& other : std::span(operands_).subspan(1)) {
      ids_.resize(other->KeepMembers(ids_));
      // The driver skips what another operand lacks.
      const Batch ahead = next ? other->From(*next) : Batch();
      next = ahead.empty() ? std::nullopt : std::optional(ahead.front());
    }
    return next;
  }

  void FillWindow(uint64_t first, Window& bits) override {
    operands_[0]->Mark(first, bits);
    dense_ = IsDense(bits);
    for (const Pointer& other : std::span(operands_).subspan(1)) {
      Window& members = dense_buffers().operand;
      members.fill(0);
      other->Mark(first, members);
      std::ranges::transform(bits, members, bits.begin(), std::bit_and());
      if (bits == kEmptyWindow) {
        dense_ = false;
        return;
      }
    }
  }

  std::vector<Pointer> operands_;
};

class Union final : public Combination {
 public:
  explicit Union(std::vector<Pointer> operands) : operands_(std::move(operands)) {
    heap_.reserve(operands_.size());
    for (const Pointer& operand : operands_) heap_.push_back({0, false, operand.get()});
  }

 private:
  static constexpr size_t kMaxBatch = 256;

  struct Front {
    uint64_t id;  // The operand has nothing more below it.
    bool member;
    IntegerStream* operand;
  };

  // Moves the operand with the least front on to the target, or to its end.
  void AdvanceLeast(std::optional<uint64_t> target) {
    std::ranges::pop_heap(heap_, std::greater(), &Front::id);
    Front& front = heap_.back();
    const Batch ids = target ? front.operand->From(*target) : Batch();
    if (ids.empty()) return heap_.pop_back();
    front = {ids.front(), true, front.operand};
    std::ranges::push_heap(heap_, std::greater(), &Front::id);
  }

  std::optional<uint64_t> Collect(uint64_t first, bool jumped) override {
    batch_size_ = jumped ? 1 : std::min(4 * batch_size_, kMaxBatch);
    ids_.clear();
    std::optional<uint64_t> target = first;
    while (target && !heap_.empty() && ids_.size() < batch_size_) {
      if (heap_[0].member && heap_[0].id >= *target) {
        target = Advanced(ids_.emplace_back(heap_[0].id), 1);
      } else {
        AdvanceLeast(target);
      }
    }
    dense_ = IsDense(ids_);
    return heap_.empty() ? std::nullopt : target;
  }

  void FillWindow(uint64_t first, Window& bits) override {
    const std::optional<uint64_t> end = Advanced(first, kWindowIds);
    while (!heap_.empty() && (!end || heap_[0].id < *end)) {
      heap_[0].operand->Mark(first, bits);
      AdvanceLeast(end);
    }
    dense_ = IsDense(bits);
  }

  std::vector<Pointer> operands_;
  std::vector<Front> heap_;
  size_t batch_size_ = 4;
};

}  // namespace

Pointer IntegerStream::IntersectionOf(std::vector<Pointer> operands) {
  return std::make_unique<Intersection>(std::move(operands));
}

Pointer IntegerStream::UnionOf(std::vector<Pointer> operands) {
  return std::make_unique<Union>(std::move(operands));
}

}  // namespace ortet::query
