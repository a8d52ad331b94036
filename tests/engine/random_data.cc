#include "tests/engine/random_data.h"

#include <algorithm>

namespace ortet::test {

std::string RandomData::KeyNumbered(uint64_t number) const {
  std::minstd_rand shape(number * 0x9e3779b97f4a7c15 >> 33);
  shape.discard(2);
  const std::string digits = std::to_string(number);
  if (shape() % 100 < profile_.long_key_percent) {
    const size_t shared = shape() % 4 == 0 ? 5000 : 468 + shape() % 16;
    return std::string(shared, 'L').append(digits);
  }
  std::string key;
  switch (shape() % 6) {
    case 0:
      return BigEndian(number);
    case 1:
      return std::string("https://example.org/wiki/").append(digits).append("/history");
    case 2:  // Keys that differ only in trailing zeros, and prefixes of one another.
      for (size_t size = shape() % 9; key.size() < size;) key += "\0\0a\xff"[shape() % 4];
      return key;
    case 3:  // Runs of keys that share a head.
      return std::string(1, 'a' + number % 3).append(shape() % 3 * 20, '-').append(digits);
    case 4:
      return std::string(100 + number % 2 * 200, 'p').append(digits);
    default:
      for (size_t size = 1 + shape() % 24; key.size() < size;) key += static_cast<char>(shape());
      return key;
  }
}

std::string RandomData::Value() {
  uint64_t size = Below(Percent(50) ? 12 : 200);
  if (Percent(3)) size = 1990 + Below(20);
  if (Percent(3)) size = Below(profile_.longest_value + 1);
  size = std::min(size, profile_.longest_value);
  const std::string stamp = BigEndian(random_());
  std::string value;
  while (value.size() < size) value += stamp;
  value.resize(size);
  return value;
}

uint64_t RandomData::Id() {
  const uint64_t dense = Below(8 * profile_.keys);
  switch (Below(8)) {
    case 0:
      return Percent(50) ? Below(4) : UINT64_MAX - Below(4);
    case 1:
      return random_() >> Below(64);
    case 2:
      return (uint64_t{1} << 32) + dense * 150;
    case 3:
      return (uint64_t{1} << 48) + dense * 70'000;
    default:
      return dense;
  }
}

KeyRange RandomData::Range() {
  const std::string key = Key();
  switch (Below(7)) {
    case 0:
      return {};
    case 1:
      return KeyRange::From(key);
    case 2:
      return KeyRange::Before(key);
    case 3:
      return KeyRange::Prefix(key.substr(0, Below(key.size() + 1)));
    case 4:
      return KeyRange::Only(KeyNumbered(Below(4)));
    default:
      return KeyRange::Between(key, Key());
  }
}

Entry RandomData::NewEntryFor(const ModelObject& object) {
  if (object.kind == ObjectKind::kTable) return {Key(), Value()};
  return {Percent(75) ? KeyNumbered(Below(4)) : Key(),
          object.id == IdType::kBytes ? Key() : BigEndian(Id())};
}

Entry RandomData::EntryFor(const ModelObject& object) {
  Entry entry = NewEntryFor(object);
  const auto held = object.entries.lower_bound(entry);
  return held != object.entries.end() && Percent(70) ? *held : entry;
}

}  // namespace ortet::test
