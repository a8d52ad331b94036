#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ortet::query {

// The pattern of a `like` or an `ilike`.
class Pattern {
 public:
  // Throws InvalidArgument.
  Pattern(std::string_view pattern, bool folds_case);

  // Every match starts with one of these.
  std::vector<std::string> Prefixes() const;

  // Whether the one prefix is the only match, or whether all that starts with it is a match.
  bool is_literal() const { return !folds_case_ && steps_.size() == 1; }
  bool is_prefix() const;

  // Takes time proportional to the text's size; a run of n bytes between two `%` that has a `_`
  // multiplies that by n / 64 at worst.
  bool Matches(std::string_view text);

 private:
  // A wildcard, `%` or `_`, and the literal that follows it. The first step has no wildcard.
  struct Step {
    char wildcard = 0;
    std::string literal;

    bool operator==(const Step&) const = default;
  };

  std::string_view Fold(std::string_view text);

  // Where the steps from `first` up to the next `%` end, if they match at `at`; or else npos.
  size_t MatchRun(size_t first, std::string_view text, size_t at) const;

  // How many bytes a `_` takes at `at`; zero if it cannot start there.
  size_t WildcardSize(std::string_view text, size_t at) const;

  // Where the earliest match from `at` on of the steps from `first` to `end` ends; or else npos. If
  // they are the last steps, only a match that ends the text counts. The second tries all places
  // at once, a bit for each, which pays for a long run.
  size_t FindRun(size_t first, size_t end, std::string_view text, size_t at) const;
  size_t FindLongRun(size_t first, size_t end, size_t length, std::string_view text,
                     size_t at) const;

  bool folds_case_;
  std::vector<Step> steps_;
  std::string folded_;
  // For each byte of folded_, the size of the character's folding that starts there, or zero.
  // Empty if the text was ASCII.
  std::string folded_sizes_;
};

}  // namespace ortet::query
