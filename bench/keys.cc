#include "bench/keys.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <random>

#include "absl/strings/str_cat.h"
#include "bench/check.h"
#include "ortet/tuple.h"

namespace ortet::bench {
namespace {

using Random = std::mt19937_64;

const std::vector<std::string>& Dictionary() {
  static const std::vector<std::string> words = [] {
    std::ifstream file("/usr/share/dict/american-english-huge");
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    Require(!lines.empty(), "cannot read /usr/share/dict/american-english-huge (wamerican-huge)");
    std::shuffle(lines.begin(), lines.end(), Random(1));
    return lines;
  }();
  return words;
}

const std::string& Word(Random& random, size_t vocabulary = Dictionary().size()) {
  return Dictionary()[random() % vocabulary];
}

// A few sites have most of the pages, as on the web.
std::string Url(Random& random) {
  const std::string& site = Word(random, 1 + random() % (size_t{1} << random() % 14));
  const std::string& section = Word(random, 20);
  const std::string& title = Word(random);
  return absl::StrCat("https://www.", site, ".com/", section, "/", title,
                      "?id=", random() % 100000);
}

// (tenant, event name, time in microseconds)
std::string EventTuple(Random& random) {
  const int64_t tenant = random() % 1000;
  const std::string& event = Word(random, 50);
  const int64_t time = 1'700'000'000'000'000 + random() % 31'536'000'000'000;
  return Key<int64_t, std::string, int64_t>::Encode({tenant, event, time});
}

// A path in a deep tree, so that neighbours share most of their bytes.
std::string Path(Random& random, size_t size) {
  std::string path;
  Random directory(random() % 64);
  while (path.size() < size * 3 / 4) absl::StrAppend(&path, "/", Word(directory));
  while (path.size() < size) absl::StrAppend(&path, "/", Word(random));
  path.resize(size);
  return path;
}

std::string Phrase(Random& random) {
  const std::string& first = Word(random);
  return absl::StrCat(first, " ", Word(random));
}

template <typename Make>
auto SortedDistinct(size_t count, Make make) {
  using Items = std::vector<decltype(make())>;
  Items items;
  while (items.size() < count) {
    Items more(count - items.size());
    std::generate(more.begin(), more.end(), make);
    std::sort(more.begin(), more.end());
    Items all;
    all.reserve(count);
    std::merge(std::move_iterator(items.begin()), std::move_iterator(items.end()),
               std::move_iterator(more.begin()), std::move_iterator(more.end()),
               std::back_inserter(all));
    all.erase(std::unique(all.begin(), all.end()), all.end());
    items = std::move(all);
  }
  return items;
}

KeyList BinaryKeys(Shape shape, size_t count, Random& random) {
  uint64_t next = 0;
  const int unused_bits = IsInteger(shape) ? 1 : 0;
  const auto leads = SortedDistinct(
      count, [&] { return shape == Shape::kDense ? next++ : uint64_t{random() >> unused_bits}; });
  KeyList keys;
  for (uint32_t row = 0; row < count; ++row) {
    const uint64_t words[] = {boost::endian::native_to_big(leads[row]), random(), random()};
    keys.Add({{reinterpret_cast<const char*>(words), IsInteger(shape) ? 8 : sizeof words}, row});
  }
  return keys;
}

std::string TextKey(Shape shape, size_t count, size_t serial, Random& random) {
  switch (shape) {
    case Shape::kUrl:
      return Url(random);
    case Shape::kTuple:
      return EventTuple(random);
    case Shape::kLong:
      return Path(random, 480);
    case Shape::kVeryLong:
      return Path(random, 4000);
    default:
      return serial < std::min(count, Dictionary().size()) ? Dictionary()[serial] : Phrase(random);
  }
}

}  // namespace

KeyList MakeKeys(Shape shape, size_t count) {
  Random random(2);
  if (IsInteger(shape) || shape == Shape::kRandom) return BinaryKeys(shape, count, random);
  size_t serial = 0;
  KeyList keys;
  for (const std::string& key :
       SortedDistinct(count, [&] { return TextKey(shape, count, serial++, random); })) {
    keys.Add({key, static_cast<uint32_t>(keys.size())});
  }
  return keys;
}

}  // namespace ortet::bench
