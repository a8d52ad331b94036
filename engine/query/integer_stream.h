// A set of integer ids that is read once, in ascending order, by batches or by windows of bits. To
// read a set backwards, its streams hold the complement of each id.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/object/object.h"

namespace ortet::query {

// A bit for each id from some first one on. A few windows fit in the first-level cache.
using Window = std::array<uint64_t, 512>;
inline constexpr uint64_t kWindowIds = 64 * Window().size();

// The id that is `distance` further on, if there can be one.
inline std::optional<uint64_t> Advanced(uint64_t id, uint64_t distance) {
  return id <= UINT64_MAX - distance ? std::optional(id + distance) : std::nullopt;
}

inline void Complement(std::span<uint64_t> ids) {
  for (uint64_t& id : ids) id = ~id;
}

// A stream never goes back: a target below an earlier one, or within an earlier window, counts as
// the first that is not.
class IntegerStream {
 public:
  using Id = uint64_t;
  using Batch = std::span<const uint64_t>;
  using Pointer = std::unique_ptr<IntegerStream>;

  // `seeks` says that targets will lie far apart, so that reading up to one would be a waste.
  static Pointer OfKey(const internal::Object& index, std::string_view key, Direction direction,
                       bool seeks);
  static Pointer OfList(std::vector<uint64_t> ids, Direction direction);
  // The first operand drives.
  static Pointer IntersectionOf(std::vector<Pointer> operands);
  static Pointer UnionOf(std::vector<Pointer> operands);

  virtual ~IntegerStream() = default;

  // The first few ids that are not below the target, valid until the next call. Empty at the end.
  Batch From(uint64_t target);

  // Sets bit (id - first) for each id that `bits` has room for.
  void Mark(uint64_t first, Window& bits);

  // Moves those of the ascending `ids` that are members to the front, and returns how many they
  // are.
  virtual size_t KeepMembers(std::span<uint64_t> ids);

  // How many ids are not below the target; it may stop at `enough` or more. Uses up a new stream.
  virtual uint64_t Count(uint64_t target, uint64_t enough);

 protected:
  // As From and Mark, for a target beyond all that has been fetched or marked.
  virtual Batch Fetch(uint64_t target) = 0;
  virtual void MarkFrom(uint64_t target, uint64_t first, Window& bits);

 private:
  // Marks the batch's ids that fit, none of which is below `first`, and keeps the rest.
  void MarkBatch(uint64_t first, Window& bits);

  Batch batch_;
  std::optional<uint64_t> unread_ = 0;  // Just beyond what has been fetched or marked.
};

// Writes first + i for each bit i that is set, and returns the end.
uint64_t* WriteMarked(uint64_t first, std::span<const uint64_t> bits, uint64_t* out);

}  // namespace ortet::query
