// A small, cleanly closed file with every kind of page.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ortet/inspect.h"
#include "tests/engine/model.h"
#include "tests/inspect/file_image.h"

namespace ortet::test {

//   deep     a table of three levels
//   rows     a table of two levels; some keys and values overflow
//   scores   a table with columns
//   ids      an index; the ids of "hot" take a tree of two levels
//   tags     the same with byte-string ids
//   empty, counter
struct Sample {
  Model model;
  FileImage image;
  std::vector<std::string> earlier;  // The file at each earlier close.
};

Sample MakeSample(const std::filesystem::path& path, uint64_t seed = 1);

// The pages of one object's tree at one level. Those of its trees of ids are apart.
std::vector<uint32_t> NodesOf(const std::filesystem::path& path, const std::string& name, int level,
                              bool ids = false);

}  // namespace ortet::test
