#include "pager/base/checksum.h"

#include <gtest/gtest.h>

#include <array>
#include <string>

namespace ortet::pager {
namespace {

#ifdef __x86_64__
// The calling program's SSE code stalls while they are in use.
TEST(ChecksumTest, LeavesTheUpperHalvesOfTheAvxRegistersClear) {
  if (!__builtin_cpu_supports("avx")) GTEST_SKIP() << "the CPU has no AVX";
  const std::string bytes(4096, 'x');
  using Half = std::array<uint64_t, 2>;
  Half first;
  Half second;
  const uint64_t checksum = Checksum(bytes);
  asm volatile("vextractf128 $1, %%ymm0, %0; vextractf128 $1, %%ymm1, %1"
               : "=m"(first), "=m"(second)
               : "r"(checksum));
  EXPECT_EQ(first, Half{});
  EXPECT_EQ(second, Half{});
}
#endif

}  // namespace
}  // namespace ortet::pager
