#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

// Defined if the program uses AddressSanitizer, whether or not this library was built with it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();

namespace ortet::internal {

// A page outlives the views into it, so AddressSanitizer cannot see that one is used too late.
// Under it, callers get views of these copies instead, which are freed when the views expire.
class ViewCopies {
 public:
  static bool wanted() { return &__asan_init != nullptr; }

  // Reading the same bytes again takes no more memory.
  std::string_view Copy(std::string_view view) {
    std::string_view& copy = by_source_[{view.data(), view.size()}];
    if (copy.data() == nullptr || copy != view) {
      char* const bytes = copies_.emplace_back(new char[view.size()]).get();
      copy = {bytes, view.copy(bytes, view.size())};
    }
    return copy;
  }

  void Clear() {
    if (!wanted()) return;
    by_source_.clear();
    copies_.clear();
  }

 private:
  std::map<std::pair<const char*, size_t>, std::string_view> by_source_;
  std::vector<std::unique_ptr<char[]>> copies_;
};

}  // namespace ortet::internal
