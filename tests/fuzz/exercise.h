// What the fuzzers of whole files do with each one.
#pragma once

#include <filesystem>

namespace ortet::test {

// Reads, inspects, salvages, copies and writes a forged version of the sample. Every call must
// return. If the file passes the check, none may fail, and all must agree on what it holds.
void ExerciseFile(const std::filesystem::path& path);

}  // namespace ortet::test
