// Integers as printable text that sorts as they do, for stores whose keys must be text. Numbers go
// in and out as decimal text: "-12". Errors are InvalidArgument. docs/keys.md defines the schemes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace ortet {

// The most decimal digits of a number, and the greatest width of "pad".
inline constexpr size_t kMaxPrintableDigits = 4'000'000;

class PrintableScheme {
 public:
  // "pad" and a width, as in "pad18"; or "unsigned" or "signed", optionally followed by "_b94" or
  // "_b95", and then (except in base 95) optionally by "_trim".
  static absl::StatusOr<PrintableScheme> Parse(std::string_view name);

  absl::StatusOr<std::string> Encode(std::string_view number) const;

  // Accepts only what Encode writes.
  absl::StatusOr<std::string> Decode(std::string_view encoded) const;

 private:
  friend class CompositeScheme;

  PrintableScheme() = default;

  // Decodes the number at the start of `encoded`, and removes it.
  absl::StatusOr<std::string> Consume(std::string_view& encoded) const;

  size_t width_ = 0;  // Not zero only for "pad".
  bool signed_ = false;
  int base_ = 10;
  bool trim_ = false;
};

// Several numbers in one key.
class CompositeScheme {
 public:
  // The fields' schemes, joined by the delimiter that is to join the fields, a colon or a space:
  // "pad2:pad18" or "signed_trim signed". A trimmed field that is not last needs the space.
  static absl::StatusOr<CompositeScheme> Parse(std::string_view name);

  absl::StatusOr<std::string> Encode(std::span<const std::string> numbers) const;
  absl::StatusOr<std::vector<std::string>> Decode(std::string_view encoded) const;

 private:
  CompositeScheme(std::vector<PrintableScheme> fields, char delimiter)
      : fields_(std::move(fields)), delimiter_(delimiter) {}

  std::vector<PrintableScheme> fields_;
  char delimiter_;
};

}  // namespace ortet
