#include "engine/query/pattern.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/checks.h"
#include "engine/guard.h"
#include "engine/query/case_fold.h"
#include "ortet/condition.h"

namespace ortet::query {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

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
    const size_t size = folded_sizes_.empty() ? CharacterSize(text.substr(at)) : folded_sizes_[at];
    if (size == 0) return kNowhere;
    at += size;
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
    const bool last = next == steps_.size();
    const std::string& literal = steps_[run].literal;
    if (last && run + 1 == next) return text.substr(at).ends_with(literal);
    for (size_t start = at;; start += literal.empty() ? CharacterSize(text.substr(start)) : 1) {
      start = text.find(literal, start);
      if (start >= text.size()) return false;
      at = MatchRun(run, text, start);
      if (last ? at == text.size() : at != kNowhere) break;
    }
  }
  return at == text.size();
}

}  // namespace ortet::query
