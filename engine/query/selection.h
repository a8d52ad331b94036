#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/object/object.h"
#include "engine/query/pattern.h"
#include "engine/query/ranges.h"
#include "ortet/detail/query_run.h"

namespace ortet::query {

using internal::Object;

// The keys of one table or index that meet some conditions: ranges, and then any patterns that
// ranges cannot express.
class Selection {
 public:
  // Throws InvalidArgument.
  Selection(const Object& source, std::span<const Condition> conditions);

  const Object& source() const { return source_; }
  const ObjectInfo& object() const { return object_; }
  const Ranges& ranges() const { return ranges_; }
  bool exact() const { return patterns_.empty(); }

  void Narrow(KeyRange range) { ranges_ = Overlap(ranges_, {std::move(range)}); }

  // For a key within the ranges.
  bool Matches(std::string_view key) { return exact() || MatchesPatterns(key); }

  // For any key, or for the leading columns of one.
  bool Contains(std::string_view key);

  // The keys with the same text as the latest one to be matched, and how many times in a row one of
  // them has been. Needs a pattern.
  KeyRange Alike() const;
  uint64_t alike_count() const { return alike_count_; }

  // Calls `visit` with the index's cursor at each matching key.
  template <typename Visit>
  void ForEachKey(Visit visit) {
    for (const KeyRange& range : ranges_) {
      KeyCursor keys = source_.Keys(range);
      while (keys.Next()) {
        if (Matches(keys.key())) visit(keys);
      }
      CheckCursor(keys);
    }
  }

  // These throw InvalidArgument, naming the table or index.
  void CheckIdType(IdType wanted) const;
  [[noreturn]] void Refuse(std::string_view why) const;

  // Throws DataLoss, for a stored key that does not fit its columns.
  [[noreturn]] void RefuseDamagedKey(const absl::Status& cause) const;

 private:
  Ranges Add(const Condition& condition);
  Ranges AddPattern(const Condition& condition);
  bool MatchesPatterns(std::string_view key);

  Object source_;
  ObjectInfo object_;
  Ranges ranges_;
  std::vector<Pattern> patterns_;

  std::string alike_;  // The first column, or all of a raw key, as stored.
  uint64_t alike_count_ = 0;
  bool alike_match_ = false;
  std::string scratch_;
};

// For explanations: `"scores" ge 38 and lt 50`, and "1 key" or "2 keys".
std::string Describe(const ObjectInfo& object, std::span<const Condition> conditions);
std::string Describe(const Condition& condition);
std::string Counted(uint64_t count, const char* noun);

}  // namespace ortet::query
