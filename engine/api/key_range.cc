#include <algorithm>

#include "ortet/cursor.h"

namespace ortet {

KeyRange KeyRange::Prefix(std::string_view prefix) {
  const size_t last = prefix.find_last_not_of('\xff');
  if (last == std::string_view::npos) return From(prefix);
  KeyRange range = Between(prefix, prefix.substr(0, last + 1));
  range.end->back() = static_cast<char>(static_cast<unsigned char>(prefix[last]) + 1);
  return range;
}

KeyRange KeyRange::Intersect(const KeyRange& other) const {
  const bool ends_first = end && (!other.end || *end < *other.end);
  return {std::max(begin, other.begin), ends_first ? end : other.end};
}

}  // namespace ortet
