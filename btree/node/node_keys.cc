#include "btree/node/node_keys.h"

namespace ortet::btree {
namespace {

// A search compares whole heads, so the bytes past a short key's end count.
bool HeadIsPadded(Slot slot) {
  return static_cast<uint32_t>(uint64_t{slot.head()}
                               << 8 * std::min(slot.rest_size(), kHeadSize)) == 0;
}

}  // namespace

void NodeKeys::SetLongKey(int i, std::string_view key) {
  KeyBuffer buffer;
  if (key.size() <= kMaxShortKey ||
      !key.starts_with(node_.StoredKey(i, buffer).substr(0, kMaxShortKey))) {
    pager::ThrowDamage(node_.page().number, "a long key does not start as its slot says");
  }
  long_keys_[i] = key;
}

std::optional<std::string_view> NodeKeys::LongKey(int i) const {
  const auto found = long_keys_.find(i);
  if (found == long_keys_.end()) return std::nullopt;
  return found->second;
}

std::optional<std::string_view> NodeKeys::Outermost(int direction, KeyBuffer& buffer) const {
  const int count = node_.count();
  for (int i = direction > 0 ? first() : count - 1; i >= first() && i < count; i += direction) {
    if (const auto key = Get(i, buffer)) return key;
  }
  return std::nullopt;
}

// Slots i - 1 and i have the same head.
bool NodeKeys::Ascends(int i) const {
  const SlottedPage page(node_.page());
  const Slot left = page.slot(i - 1);
  const Slot right = page.slot(i);
  if (std::min(left.rest_size(), right.rest_size()) <= kHeadSize) {
    return left.rest_size() < right.rest_size();
  }
  if (!node_.KeyExtent(i - 1) || !node_.KeyExtent(i)) return page.suffix(left) < page.suffix(right);
  const auto left_key = LongKey(i - 1);
  const auto right_key = LongKey(i);
  return !left_key || !right_key || *left_key < *right_key;
}

void NodeKeys::CheckOrder(std::string_view low, std::optional<std::string_view> high) const {
  // ValidateNode has seen that the heads never fall.
  const SlottedPage page(node_.page());
  bool ordered = true;
  for (int i = first(), count = node_.count(); i < count; ++i) {
    const Slot slot = page.slot(i);
    ordered &= HeadIsPadded(slot);
    if (i > first() && slot.head() == page.slot(i - 1).head()) ordered &= Ascends(i);
  }
  if (!ordered) pager::ThrowDamage(node_.page().number, "its keys are out of order");

  KeyBuffer buffer;
  const auto lowest = Outermost(1, buffer);
  if (lowest && (*lowest < low || (high && *Outermost(-1, buffer) >= *high))) {
    pager::ThrowDamage(node_.page().number, "its keys lie outside the bounds in its parent");
  }
}

}  // namespace ortet::btree
