// Tells what a file is from its first bytes, once it has turned out not to be what was expected.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace ortet::tools {

// As many bytes as show a file's kind.
inline constexpr size_t kTellingBytes = 512;

inline constexpr std::string_view kOrtetDatabase = "an Ortet database";

struct FileKind {
  enum class Text { kAsPacked, kJsonl, kLmdb };

  std::string_view description;  // "compressed with gzip".

  // A shell command, with FILE for the file, that writes it as text for load; empty if it is that.
  std::string_view command;
  Text text = Text::kAsPacked;
  std::string_view caution = {};
};

std::optional<FileKind> KindOfStart(std::string_view start);

// Looks only at a regular file or a folder.
std::optional<FileKind> KindOfFile(const std::string& path);

// "<input> is <description>; run: ...". `input` is unset for standard input.
std::string HowToLoad(const FileKind& kind, const std::optional<std::string>& input,
                      std::string_view database, bool lmdb_was_asked);

}  // namespace ortet::tools
