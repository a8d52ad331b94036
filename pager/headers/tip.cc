#include "pager/headers/tip.h"

#include <array>
#include <bit>
#include <cstddef>

#include "pager/base/checksum.h"
#include "pager/base/error.h"
#include "pager/headers/headers.h"

namespace ortet::pager {
namespace {

using Words = std::array<uint64_t, sizeof(Tip) / sizeof(uint64_t)>;

Tip Sealed(Tip tip) {
  tip.checksum = Checksum(BytesOf(tip).substr(0, offsetof(Tip, checksum)));
  return tip;
}

std::array<Words, 2> PeekCopies(const Storage& storage) {
  std::array<Words, 2> copies;
  for (uint64_t copy = 0; copy < copies.size(); ++copy) {
    for (size_t i = 0; i < copies[copy].size(); ++i) {
      copies[copy][i] = storage.PeekFixed(Tip::OffsetFor(TxnId{copy}) + i * sizeof(uint64_t));
    }
  }
  return copies;
}

}  // namespace

std::optional<Tip> FindTip(const Storage& storage) {
  // Two equal readings show both copies at one moment, when at most one was being written.
  std::array<Words, 2> copies = PeekCopies(storage);
  for (auto again = PeekCopies(storage); again != copies; again = PeekCopies(storage)) {
    copies = again;
  }

  std::optional<Tip> newest;
  for (const Words& words : copies) {
    const auto tip = std::bit_cast<Tip>(words);
    if (Sealed(tip).checksum != tip.checksum) continue;
    if (!newest || tip.state.id > newest->state.id) newest = tip;
  }
  return newest;
}

Tip ReadTip(const Storage& storage) {
  const std::optional<Tip> tip = FindTip(storage);
  if (tip && IsPossible(tip->state)) return *tip;
  ThrowDamage(PageNumber{kTipPage}, "it holds no valid tip");
}

void Publish(Storage& storage, const Tip& tip) {
  storage.Write(Tip::OffsetFor(tip.state.id), BytesOf(Sealed(tip)));
}

std::string EncodeBothCopies(const Tip& tip) {
  std::string copy(BytesOf(Sealed(tip)));
  copy.resize(Tip::kCopySpacing);
  return copy + copy;
}

}  // namespace ortet::pager
