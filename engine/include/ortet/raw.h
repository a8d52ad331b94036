#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ortet/column.h"
#include "ortet/element.h"

namespace ortet {

// In place of a Key or a Value: plain bytes, with no columns.
struct Raw {
  using Args = std::string_view;
  using Decoded = std::string_view;

  static Columns columns() { return {}; }
  static std::string Encode(std::string_view bytes) { return std::string(bytes); }
  static absl::Status DecodeTo(std::string_view bytes, std::string_view& decoded) {
    decoded = bytes;
    return absl::OkStatus();
  }
  static void DecodeTo(internal::TemporaryBytes auto&& bytes, std::string_view& decoded) = delete;
};

namespace internal {

// An encoding for the length of one call, on the stack unless it is long.
template <typename Codec>
class Encoded {
 public:
  explicit Encoded(const typename Codec::Args& args) : size_(Codec::EncodeTo(short_, args)) {
    if (size_ <= short_.size()) [[likely]]
      return;
    long_ = std::make_unique_for_overwrite<char[]>(size_);
    Codec::EncodeTo({long_.get(), size_}, args);
  }

  std::string_view view() const { return {long_ ? long_.get() : short_.data(), size_}; }

 private:
  std::array<char, 256> short_;
  std::unique_ptr<char[]> long_;
  size_t size_;
};

template <>
class Encoded<Raw> {
 public:
  explicit Encoded(std::string_view bytes) : bytes_(bytes) {}

  std::string_view view() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace internal
}  // namespace ortet
