// A wrong result or an engine's error ends the sample it happens in, and fails the run.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace ortet::bench {

[[noreturn, gnu::cold, gnu::noinline]] inline void Fail(std::string_view reason) {
  throw std::runtime_error(std::string(reason));
}

inline void Require(bool condition, const char* reason) {
  if (!condition) [[unlikely]]
    Fail(reason);
}

}  // namespace ortet::bench
