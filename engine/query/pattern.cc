#include "engine/query/pattern.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/ascii.h"
#include "engine/base/errors.h"
#include "engine/query/case_fold.h"
#include "engine/txn/checks.h"
#include "ortet/condition.h"

namespace ortet::query {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Up to this many bytes of pattern, trying each place in turn is quickest.
constexpr size_t kShortRun = 32;

// Unlike string_view::find, memmem takes linear time.
size_t FindLiteral(std::string_view text, std::string_view literal, size_t start) {
  if (literal.size() <= kShortRun) return text.find(literal, start);
  const void* const found =
      memmem(text.data() + start, text.size() - start, literal.data(), literal.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : kNowhere;
}

// Sets in `to` the bit after each that both `from` and `mask` have, and returns whether one was
// carried out of the last of these words and into the next.
bool ShiftInto(const uint64_t* from, const uint64_t* mask, size_t words, uint64_t* to) {
  uint64_t carry = 0;
  for (size_t i = 0; i < words; ++i) {
    const uint64_t matched = from[i] & mask[i];
    to[i] |= matched << 1 | carry;
    carry = matched >> 63;
  }
  if (carry != 0) to[words] |= carry;
  return carry != 0;
}

}  // namespace

Pattern::Pattern(std::string_view pattern, bool folds_case) : folds_case_(folds_case), steps_(1) {
  if (pattern.size() > kMaxPatternSize) {
    internal::RefuseSize("pattern", pattern.size(), kMaxPatternSize);
  }
  while (!pattern.empty()) {
    const char first = pattern[0];
    if (first == '%' || first == '_' || first == '\\') pattern.remove_prefix(1);
    if (first == '%' || first == '_') {
      const bool repeats = first == '%' && steps_.back() == Step{'%', ""};
      if (!repeats) steps_.push_back({first, ""});
      continue;
    }
    if (pattern.empty()) internal::Refuse(R"(a pattern may not end in its escape; write \\ for \)");
    const std::string_view character = pattern.substr(0, CharacterSize(pattern));
    pattern.remove_prefix(character.size());
    if (folds_case) {
      AppendFolded(character, steps_.back().literal);
    } else {
      steps_.back().literal += character;
    }
  }
}

std::vector<std::string> Pattern::Prefixes() const {
  return folds_case_ ? Spellings(steps_[0].literal) : std::vector{steps_[0].literal};
}

bool Pattern::is_prefix() const {
  return !folds_case_ && steps_.size() == 2 && steps_[1] == Step{'%', ""};
}

std::string_view Pattern::Fold(std::string_view text) {
  // Written so that the compiler makes vector code of it.
  folded_.resize(text.size());
  uint8_t all_bits = 0;
  std::ranges::transform(text, folded_.data(), [&](uint8_t byte) {
    all_bits |= byte;
    return static_cast<char>(static_cast<uint8_t>(byte - 'A') < 26 ? byte + ('a' - 'A') : byte);
  });
  folded_sizes_.clear();
  if (absl::ascii_isascii(all_bits)) return folded_;
  folded_.clear();
  for (size_t size; !text.empty(); text.remove_prefix(size)) {
    size = CharacterSize(text);
    AppendFolded(text.substr(0, size), folded_);
    folded_sizes_.push_back(static_cast<char>(folded_.size() - folded_sizes_.size()));
    folded_sizes_.resize(folded_.size());
  }
  return folded_;
}

size_t Pattern::MatchRun(size_t first, std::string_view text, size_t at) const {
  for (size_t i = first;;) {
    if (!text.substr(at).starts_with(steps_[i].literal)) return kNowhere;
    at += steps_[i].literal.size();
    ++i;
    if (i == steps_.size() || steps_[i].wildcard == '%') return at;
    if (at == text.size()) return kNowhere;
    const size_t size = WildcardSize(text, at);
    if (size == 0) return kNowhere;
    at += size;
  }
}

size_t Pattern::WildcardSize(std::string_view text, size_t at) const {
  return folded_sizes_.empty() ? CharacterSize(text.substr(at)) : folded_sizes_[at];
}

size_t Pattern::FindRun(size_t first, size_t end, std::string_view text, size_t at) const {
  const bool last = end == steps_.size();
  const std::string& literal = steps_[first].literal;
  if (first + 1 == end) {
    if (last) return text.substr(at).ends_with(literal) ? text.size() : kNowhere;
    const size_t start = FindLiteral(text, literal, at);
    return start != kNowhere ? start + literal.size() : kNowhere;
  }
  size_t length = end - first - 1;
  for (size_t i = first; i < end; ++i) length += steps_[i].literal.size();
  if (length > text.size() - at) return kNowhere;
  if (length > kShortRun) return FindLongRun(first, end, length, text, at);
  for (size_t start = at;; start += literal.empty() ? CharacterSize(text.substr(start)) : 1) {
    start = text.find(literal, start);
    if (start >= text.size()) return kNowhere;
    const size_t stop = MatchRun(first, text, start);
    if (last ? stop == text.size() : stop != kNowhere) return stop;
  }
}

// Bit i of a place's state says that the run's first i bytes and wildcards match up to that place.
size_t Pattern::FindLongRun(size_t first, size_t end, size_t length, std::string_view text,
                            size_t at) const {
  constexpr size_t kWildcard = 256;
  constexpr size_t kPlaces = 32;  // More than the bytes in any character's folding.
  const size_t words = length / 64 + 1;
  std::vector<uint64_t> masks((kWildcard + 1) * words);
  std::vector<uint64_t> states(kPlaces * words);
  const auto mask = [&](size_t symbol) { return &masks[symbol * words]; };
  const auto state = [&](size_t place) { return &states[place % kPlaces * words]; };
  size_t bit = 0;
  const auto append = [&](size_t symbol) {
    mask(symbol)[bit / 64] |= uint64_t{1} << (bit % 64);
    ++bit;
  };
  for (size_t i = first; i < end; ++i) {
    if (i != first) append(kWildcard);
    for (const uint8_t byte : steps_[i].literal) append(byte);
  }

  size_t reached = 1;  // Later words are clear in every state.
  for (size_t next_start = at;; ++at) {
    uint64_t* const here = state(at);
    const bool matched = (here[length / 64] >> (length % 64) & 1) != 0;
    if (matched && (end != steps_.size() || at == text.size())) return at;
    if (at == text.size()) return kNowhere;
    if (at == next_start) {
      here[0] |= 1;
      next_start += steps_[first].literal.empty() ? CharacterSize(text.substr(at)) : 1;
    }
    bool carried = ShiftInto(here, mask(static_cast<uint8_t>(text[at])), reached, state(at + 1));
    if (const size_t size = WildcardSize(text, at); size != 0) {
      carried |= ShiftInto(here, mask(kWildcard), reached, state(at + size));
    }
    std::fill_n(here, reached, 0);
    if (carried) ++reached;
  }
}

// The earliest place for each run between two `%` leaves the most room for the rest, so no choice
// is ever revisited.
bool Pattern::Matches(std::string_view text) {
  if (folds_case_) text = Fold(text);
  size_t at = MatchRun(0, text, 0);
  const auto next_run = [&](size_t step) {
    ++step;
    while (step < steps_.size() && steps_[step].wildcard != '%') ++step;
    return step;
  };
  for (size_t run = next_run(0), next; run < steps_.size() && at != kNowhere; run = next) {
    next = next_run(run);
    at = FindRun(run, next, text, at);
  }
  return at == text.size();
}

}  // namespace ortet::query
