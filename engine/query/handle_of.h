#pragma once

#include "ortet/handle.h"

namespace ortet::query {

// The engine's handle in a ReadTable or a ReadIndex, or in their writable forms.
template <typename Source>
internal::ObjectHandle HandleOf(const Source& source) {
  struct Derived : Source {
    static auto Member() { return &Derived::handle_; }
  };
  return source.*Derived::Member();
}

}  // namespace ortet::query
