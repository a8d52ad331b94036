#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace ortet::test {

// A number from the environment, with which a long run asks for more than the usual.
inline uint64_t Setting(const char* name, uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace ortet::test
