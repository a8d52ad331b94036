#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace ortet::test {

// Empty if the file is missing.
inline std::string FileContent(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

}  // namespace ortet::test
