// A fuzzer is a file that defines Fuzz and includes this header.
#pragma once

#include <cstdint>
#include <string_view>

#include "tests/fuzz/require.h"

void Fuzz(std::string_view input);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
