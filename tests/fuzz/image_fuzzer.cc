// The input is a list of edits to the sample file. After each, every checksum from the page up to
// the headers is made right again, so the edit reaches the code that parses the page.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstring>

#include "tests/engine/fixture.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/inspect/sample.h"

namespace ortet::test {
namespace {

enum class Edit { kSet, kAdd, kCopy, kMaxValue = kCopy };

// The fields of a page crowd at its two ends.
size_t ChooseOffset(FuzzedDataProvider& input) {
  const size_t distance = input.ConsumeIntegralInRange<uint16_t>(0, kPageBytes - 1) >>
                          input.ConsumeIntegralInRange(0, 6);
  return input.ConsumeBool() ? distance : kPageBytes - 1 - distance;
}

void Apply(FuzzedDataProvider& input, const std::vector<uint32_t>& pages, FileImage& image) {
  const auto choose_page = [&] { return pages[input.ConsumeIntegral<uint8_t>() % pages.size()]; };
  const uint32_t page = choose_page();
  const size_t offset = ChooseOffset(input);
  char* const at = &image.bytes()[page * kPageBytes + offset];
  const size_t size = std::min(input.ConsumeIntegralInRange<size_t>(1, 24), kPageBytes - offset);
  switch (input.ConsumeEnum<Edit>()) {
    case Edit::kSet:
      input.ConsumeData(at, size);
      break;
    case Edit::kAdd:
      *at = static_cast<char>(*at + input.ConsumeIntegral<uint8_t>());
      break;
    case Edit::kCopy: {  // The way to forge a reference.
      const size_t from = std::min(ChooseOffset(input), kPageBytes - size);
      std::memmove(at, &image.bytes()[choose_page() * kPageBytes + from], size);
    }
  }
  image.Reseal(page);
}

std::vector<uint32_t> PagesInUse(const FileImage& image) {
  std::vector<uint32_t> pages;
  for (uint32_t page = 0; page < image.page_count(); ++page) {
    const PageUse use = image.use(page);
    if (use != PageUse::kLog && use != PageUse::kFree && use != PageUse::kPending) {
      pages.push_back(page);
    }
  }
  return pages;
}

}  // namespace
}  // namespace ortet::test

void Fuzz(std::string_view bytes) {
  using namespace ortet::test;
  static const TemporaryDirectory directory;
  static const FileImage sound = MakeSample(directory / "file").image;
  static const std::vector<uint32_t> pages = PagesInUse(sound);

  FileImage image = sound;
  FuzzedDataProvider input(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  for (int edits = 0; edits < 16 && input.remaining_bytes() > 0; ++edits)
    Apply(input, pages, image);
  WriteFile(directory / "file", image.bytes());
  ExerciseFile(directory / "file");
}
