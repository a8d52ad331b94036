#include "engine/query/byte_stream.h"

#include <algorithm>
#include <utility>

#include "engine/query/selection.h"

namespace ortet::query {
namespace {

class ByteKeyStream final : public ByteStream {
 public:
  ByteKeyStream(const internal::Object& index, std::string_view key, Direction direction,
                bool seeks)
      : ByteStream(direction),
        key_(key),
        cursor_(index.Pairs(KeyRange::Only(key), direction)),
        reads_before_seek_(seeks ? 0 : 8) {
    Next();
  }

  void Next() override {
    front_ = cursor_.Next() ? std::optional(cursor_.id_bytes()) : std::nullopt;
    if (!front_) CheckCursor(cursor_);
  }

 private:
  void SeekAhead(std::string_view target) override {
    for (int reads = 0; front_ && Precedes(*front_, target); ++reads) {
      if (reads == reads_before_seek_) cursor_.Seek(key_, target);
      Next();
    }
  }

  std::string key_;
  PairCursor cursor_;
  int reads_before_seek_;
};

class ByteListStream final : public ByteStream {
 public:
  ByteListStream(std::vector<std::string> ids, Direction direction)
      : ByteStream(direction), ids_(std::move(ids)) {
    std::ranges::sort(ids_, Order());
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    MoveTo(ids_.begin());
  }

  void Next() override { MoveTo(at_ + 1); }

 private:
  using Iterator = std::vector<std::string>::iterator;

  void SeekAhead(std::string_view target) override {
    MoveTo(std::lower_bound(at_, ids_.end(), target, Order()));
  }

  void MoveTo(Iterator at) {
    at_ = at;
    front_ = at == ids_.end() ? std::nullopt : std::optional<std::string_view>(*at);
  }

  std::vector<std::string> ids_;
  Iterator at_;
};

class ByteIntersection final : public ByteStream {
 public:
  explicit ByteIntersection(std::vector<Pointer> operands)
      : ByteStream(operands[0]->direction()), operands_(std::move(operands)) {
    Align();
  }

  void Next() override {
    operands_[0]->Next();
    Align();
  }

 private:
  void SeekAhead(std::string_view target) override {
    operands_[0]->Seek(target);
    Align();
  }

  void Align() {
    ByteStream& driver = *operands_[0];
    for (size_t agreed = 1; (front_ = driver.front()) && agreed < operands_.size();) {
      ByteStream& other = *operands_[agreed++];
      other.Seek(*front_);
      if (other.front() == front_) continue;
      if (!other.front()) return front_.reset();
      driver.Seek(*other.front());
      agreed = 1;
    }
  }

  std::vector<Pointer> operands_;
};

class ByteUnion final : public ByteStream {
 public:
  explicit ByteUnion(std::vector<Pointer> operands)
      : ByteStream(operands[0]->direction()), heap_(std::move(operands)) {
    std::erase_if(heap_, [](const Pointer& operand) { return !operand->front(); });
    std::ranges::make_heap(heap_, ComesLater);
    if (!heap_.empty()) front_ = heap_[0]->front();
  }

  void Next() override {
    passed_ = *front_;
    while (front_ == passed_) MoveFirst([](ByteStream& first) { first.Next(); });
  }

 private:
  static bool ComesLater(const Pointer& left, const Pointer& right) {
    return left->Precedes(*right->front(), *left->front());
  }

  void SeekAhead(std::string_view target) override {
    while (front_ && Precedes(*front_, target)) {
      MoveFirst([&](ByteStream& first) { first.Seek(target); });
    }
  }

  template <typename Move>
  void MoveFirst(Move move) {
    std::ranges::pop_heap(heap_, ComesLater);
    move(*heap_.back());
    if (heap_.back()->front()) {
      std::ranges::push_heap(heap_, ComesLater);
    } else {
      heap_.pop_back();
    }
    front_ = heap_.empty() ? std::nullopt : heap_[0]->front();
  }

  std::vector<Pointer> heap_;
  std::string passed_;
};

}  // namespace

ByteStream::Pointer ByteStream::OfKey(const internal::Object& index, std::string_view key,
                                      Direction direction, bool seeks) {
  return std::make_unique<ByteKeyStream>(index, key, direction, seeks);
}

ByteStream::Pointer ByteStream::OfList(std::vector<std::string> ids, Direction direction) {
  return std::make_unique<ByteListStream>(std::move(ids), direction);
}

ByteStream::Pointer ByteStream::IntersectionOf(std::vector<Pointer> operands) {
  return std::make_unique<ByteIntersection>(std::move(operands));
}

ByteStream::Pointer ByteStream::UnionOf(std::vector<Pointer> operands) {
  return std::make_unique<ByteUnion>(std::move(operands));
}

}  // namespace ortet::query
