#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

// Makes it a finding if `promise` does not hold.
inline void Require(bool holds, const std::string& promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise.c_str());
  std::abort();
}
