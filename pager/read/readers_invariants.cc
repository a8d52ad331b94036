// What always holds of a handle's views and pins, under the mutex.
#ifndef NDEBUG

#include <algorithm>
#include <cassert>

#include "pager/read/readers.h"

namespace ortet::pager {

bool Readers::InvariantsHold() const {
  const auto is_live = [&](const View* view) {
    return std::ranges::any_of(live_, [&](const auto& live) { return live.get() == view; });
  };
  assert(current_ == nullptr || (vouching_ && is_live(current_)));
  assert(private_ == nullptr || is_live(private_));

  // Each live view holds a pin. A checkpoint in the background holds one without a view.
  for (const std::unique_ptr<View>& view : live_) assert(pin_counts_.contains(view->pinned_));
  size_t pins = 0;
  for (const auto& [id, count] : pin_counts_) {
    assert(count != 0);
    pins += count;
  }
  assert(pins >= live_.size());
  return true;
}

}  // namespace ortet::pager

#endif
