// What a Table or an Index holds of its name. Nothing here is for programs to use.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "ortet/schema.h"

namespace ortet::internal {

// A copy that needs no allocation, so that a declaration can be constexpr.
class Name {
 public:
  constexpr explicit Name(std::string_view name) : size_(name.size()) {
    std::copy_n(name.begin(), std::min(size_, kMaxNameSize), bytes_.begin());
  }

  absl::StatusOr<std::string_view> view() const {
    if (size_ <= kMaxNameSize) return std::string_view(bytes_.data(), size_);
    return absl::InvalidArgumentError("a name of " + std::to_string(size_) +
                                      " bytes is over the limit of " +
                                      std::to_string(kMaxNameSize));
  }

 private:
  size_t size_;
  std::array<char, kMaxNameSize> bytes_ = {};
};

}  // namespace ortet::internal
