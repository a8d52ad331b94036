// The lines of `mdb_dump -p`, in which an unprintable byte is a backslash and two hex digits.
// LMDB doubles a backslash of the data only since 0.9.25, and the text does not name its writer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ortet::tools {

enum class Backslashes { kSingle, kDoubled };

class PrintDecoder {
 public:
  // Unless it is told how backslashes are written, it takes only text that has one meaning.
  explicit PrintDecoder(std::optional<Backslashes> backslashes) : backslashes_(backslashes) {}

  // Both throw Failure. Only the end of the input settles what a pair of backslashes was.
  void Append(std::string_view text, uint64_t line_number, std::string& bytes);
  void Finish() const;

 private:
  void CheckLiteral(std::string_view text, uint64_t line_number);

  std::optional<Backslashes> backslashes_;
  std::optional<uint64_t> first_line_with_pair_;
  bool met_single_ = false;
};

}  // namespace ortet::tools
