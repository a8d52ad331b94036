#include "pager/head.h"

#include <array>
#include <bit>
#include <cstddef>

#include "pager/checksum.h"
#include "pager/error.h"

namespace ortet::pager {
namespace {

using Words = std::array<uint64_t, sizeof(Head) / sizeof(uint64_t)>;

Head Sealed(Head head) {
  head.checksum = Checksum(BytesOf(head).substr(0, offsetof(Head, checksum)));
  return head;
}

std::array<Words, 2> PeekCopies(const Storage& storage) {
  std::array<Words, 2> copies;
  for (uint64_t copy = 0; copy < copies.size(); ++copy) {
    for (size_t i = 0; i < copies[copy].size(); ++i) {
      copies[copy][i] = storage.PeekFixed(Head::OffsetFor(TxnId{copy}) + i * sizeof(uint64_t));
    }
  }
  return copies;
}

}  // namespace

std::optional<Head> FindHead(const Storage& storage) {
  // Two equal readings show both copies at one moment, when at most one was being written.
  std::array<Words, 2> copies = PeekCopies(storage);
  for (auto again = PeekCopies(storage); again != copies; again = PeekCopies(storage))
    copies = again;

  std::optional<Head> newest;
  for (const Words& words : copies) {
    const auto head = std::bit_cast<Head>(words);
    if (Sealed(head).checksum != head.checksum) continue;
    if (!newest || head.state.id > newest->state.id) newest = head;
  }
  return newest;
}

Head ReadHead(const Storage& storage) {
  const std::optional<Head> head = FindHead(storage);
  if (!head) ThrowDamage(PageNumber{kHeadPage}, "neither copy of the head is whole");
  return *head;
}

void Publish(Storage& storage, const Head& head) {
  storage.Write(Head::OffsetFor(head.state.id), BytesOf(Sealed(head)));
}

std::string EncodeBothCopies(const Head& head) {
  std::string copy(BytesOf(Sealed(head)));
  copy.resize(Head::kCopySpacing);
  return copy + copy;
}

}  // namespace ortet::pager
