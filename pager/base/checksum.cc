#include "pager/base/checksum.h"

#include <xxhash.h>
#ifdef __x86_64__
#include <immintrin.h>
#include <xxh_x86dispatch.h>  // Reroutes the calls below to the CPU's widest vectors.
#endif

#include <memory>
#include <new>

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

// xxHash 0.8.1 returns with the upper halves of the AVX registers in use. Until they are cleared,
// each switch between SSE and AVX code stalls, in the calling program too.
#ifdef __x86_64__
[[gnu::target("avx")]] void ClearUpperHalves() { _mm256_zeroupper(); }
#endif

uint32_t ForExtent(uint64_t checksum) {
  return (static_cast<uint32_t>(checksum) & ~uint32_t{1}) | 2;
}

void CheckExtent(uint64_t checksum, const ExtentRef& ref) {
  if (ForExtent(checksum) != ref.checksum) {
    ThrowDamage(ref.first, "the checksum of the long value or key that starts there is wrong");
  }
}

}  // namespace

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  const uint64_t checksum = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) ClearUpperHalves();
#endif
  return checksum;
}

uint64_t PageChecksum(const Page& page) {
  return Checksum(BytesOf(page).substr(sizeof page.checksum));
}

uint32_t ExtentChecksum(std::string_view bytes) { return ForExtent(Checksum(bytes)); }

PageRef SealPage(Page& page, PageNumber number, TxnId birth) {
  page.birth = birth;
  page.number = number;
  page.checksum = PageChecksum(page);
  return RefTo(page);
}

void VerifyPage(const Page& page, PageRef ref) {
  if (page.checksum != PageChecksum(page)) ThrowDamage(ref.page, "its checksum is wrong");
  if (page.number != ref.page) ThrowDamage(ref.page, "it holds another page's content");
  if (RefTo(page) != ref) ThrowDamage(ref.page, "it is not the version that its parent names");
}

void VerifyExtent(std::string_view bytes, const ExtentRef& ref) {
  CheckExtent(Checksum(bytes), ref);
}

void VerifyExtentInPieces(const ExtentRef& ref,
                          const std::function<std::string_view(uint64_t)>& read) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (XXH3_64bits_reset(state.get()) != XXH_OK) throw std::bad_alloc();
  for (uint64_t done = 0; done < ref.size;) {
    const std::string_view piece = read(done);
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
    done += piece.size();
  }
  CheckExtent(XXH3_64bits_digest(state.get()), ref);
}

}  // namespace ortet::pager
