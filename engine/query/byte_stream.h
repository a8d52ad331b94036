// A set of byte-string ids that is read once, an id at a time, in either direction.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/object/object.h"

namespace ortet::query {

class ByteStream {
 public:
  using Id = std::string;
  using Pointer = std::unique_ptr<ByteStream>;

  // As IntegerStream's. Each starts at its first id.
  static Pointer OfKey(const internal::Object& index, std::string_view key, Direction direction,
                       bool seeks);
  static Pointer OfList(std::vector<std::string> ids, Direction direction);
  static Pointer IntersectionOf(std::vector<Pointer> operands);
  static Pointer UnionOf(std::vector<Pointer> operands);

  virtual ~ByteStream() = default;

  Direction direction() const { return direction_; }
  bool Precedes(std::string_view left, std::string_view right) const {
    return direction_ == Direction::kForward ? left < right : right < left;
  }

  // Unset at the end. Valid until the stream moves.
  const std::optional<std::string_view>& front() const { return front_; }

  // Needs a front.
  virtual void Next() = 0;

  // Passes the ids that come before the target.
  void Seek(std::string_view target) {
    if (front_ && Precedes(*front_, target)) SeekAhead(target);
  }

 protected:
  explicit ByteStream(Direction direction) : direction_(direction) {}

  virtual void SeekAhead(std::string_view target) = 0;

  auto Order() const {
    return [this](std::string_view left, std::string_view right) { return Precedes(left, right); };
  }

  std::optional<std::string_view> front_;

 private:
  Direction direction_;
};

}  // namespace ortet::query
