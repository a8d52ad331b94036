#include "tests/inspect/damage.h"

#include <algorithm>
#include <optional>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/engine/setting.h"

namespace ortet::test {
namespace {

constexpr uint64_t kCopiesPerSample = 500;
constexpr uint64_t kSector = 512;

class Vandal {
 public:
  Vandal(const Sample& sample, uint64_t seed)
      : sample_(sample),
        random_(seed),
        copy_{seed, sample.image.bytes(), absl::StrCat("seed ", seed)} {}

  DamagedCopy Run() && {
    constexpr std::array kKinds = {&Vandal::FlipBit,   &Vandal::ZeroPage,  &Vandal::ZeroSector,
                                   &Vandal::SwapPages, &Vandal::StalePage, &Vandal::Truncate};
    const auto kind = kKinds[Below(kKinds.size())];
    for (uint64_t times = Below(2) == 0 ? 1 : 2 + Below(5); times > 0; --times) (this->*kind)();
    return std::move(copy_);
  }

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  // Each use is picked about as often, or the log and the free pages would take most of the blows.
  uint64_t AnyPage() {
    for (;;) {
      const std::vector<uint32_t> pages =
          sample_.image.Pages(static_cast<PageUse>(Below(kPageUses)));
      if (!pages.empty()) return pages[Below(pages.size())];
    }
  }

  char* At(uint64_t page) { return &copy_.bytes[page * kPageBytes]; }

  template <typename... Words>
  void Note(const Words&... words) {
    absl::StrAppend(&copy_.description, "; ", words...);
  }

  void FlipBit() {
    const uint64_t page = AnyPage();
    const uint64_t bit = Below(8 * (Below(2) == 0 ? 128 : kPageBytes));
    At(page)[bit / 8] ^= 1 << bit % 8;
    Note("flipped bit ", bit, " of page ", page);
  }

  void ZeroPage() {
    const uint64_t page = AnyPage();
    std::fill_n(At(page), kPageBytes, 0);
    Note("zeroed page ", page);
  }

  void ZeroSector() {
    const uint64_t page = AnyPage();
    const uint64_t sector = Below(kPageBytes / kSector);
    std::fill_n(At(page) + sector * kSector, kSector, 0);
    Note("zeroed sector ", sector, " of page ", page);
  }

  void SwapPages() {
    const uint64_t a = AnyPage();
    const uint64_t b = AnyPage();
    if (a != b) std::swap_ranges(At(a), At(a) + kPageBytes, At(b));
    Note("swapped pages ", a, " and ", b);
  }

  // With both headers stale, the file is not damaged: it is its own earlier self.
  void StalePage() {
    const std::string& earlier = sample_.earlier[Below(sample_.earlier.size())];
    uint64_t page = AnyPage();
    if (page < 2) page = copy_.seed % 2;
    std::fill_n(At(page), kPageBytes, 0);
    if (page * kPageBytes < earlier.size()) earlier.copy(At(page), kPageBytes, page * kPageBytes);
    Note("made page ", page, " stale");
  }

  void Truncate() {
    uint64_t size = Below(sample_.image.bytes().size());
    if (Below(4) == 0) size -= size % kPageBytes;
    // A file that is empty is a new database, not a damaged one.
    copy_.bytes = sample_.image.bytes().substr(0, std::max<uint64_t>(size, 1));
    Note("cut to ", copy_.bytes.size(), " bytes");
  }

  const Sample& sample_;
  std::mt19937_64 random_;
  DamagedCopy copy_;
};

}  // namespace

void ForEachDamagedCopy(const std::filesystem::path& path, uint64_t default_copies,
                        const std::function<void(const Sample&)>& use_sample,
                        const std::function<bool(const Sample&, const DamagedCopy&)>& try_copy) {
  const uint64_t first = Setting("ORTET_DAMAGE_SEED", 0);
  const uint64_t end = first + Setting("ORTET_DAMAGED_COPIES", default_copies);
  std::optional<Sample> sample;
  for (uint64_t seed = first; seed < end; ++seed) {
    if (!sample || seed % kCopiesPerSample == 0) {
      use_sample(sample.emplace(MakeSample(path, seed / kCopiesPerSample)));
    }
    const DamagedCopy copy = Vandal(*sample, seed).Run();
    WriteFile(path, copy.bytes);
    if (!try_copy(*sample, copy)) return;
  }
}

}  // namespace ortet::test
