// Runs a query of a table's rows or an index's pairs, one range of keys after another.
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/errors.h"
#include "engine/query/id_filter.h"
#include "engine/query/selection.h"
#include "ortet/detail/query_run.h"

namespace ortet::internal {

template <typename Source, IdKind IdOfSource>
class KeyRun<Source, IdOfSource>::Walk {
  static constexpr bool kOfRows = std::is_same_v<Source, ReadTable>;

  // A seek costs about as much as refusing this many items one by one.
  static constexpr uint64_t kMissesPerSeek = 8;

 public:
  explicit Walk(const Spec& spec)
      : source_(spec.source),
        selection_(source_, *spec.conditions.All()),
        direction_(spec.slice.direction),
        offset_(spec.slice.offset),
        limit_(spec.slice.limit) {
    selection_.CheckIdType(kIdTypeOf<Id>);
    if (spec.slice.among) filter_.emplace(selection_, *spec.slice.among);
    if (spec.slice.among && spec.slice.among->empty()) limit_ = 0;
    if (spec.after_key) Resume(*spec.after_key, spec.after_id);
  }

  // Moves the cursor to the next result. Where nothing filters, it lends the rest of the limit to
  // `unfiltered`, and takes back what is left at the next call.
  bool Advance(Cursor& cursor, uint64_t& unfiltered) {
    limit_ += std::exchange(unfiltered, 0);
    if (limit_ == 0 || (!range_ && !OpenNextRange(cursor))) return false;
    do {
      while (cursor.Next()) {
        if (!Accept(cursor)) continue;
        if (offset_ > 0) {
          --offset_;
          continue;
        }
        --limit_;
        if (!filters()) unfiltered = std::exchange(limit_, 0);
        return true;
      }
      CheckCursor(cursor);
    } while (OpenNextRange(cursor));
    return false;
  }

  uint64_t Count(const Spec& spec) {
    uint64_t count = 0;
    if (filter_ || (kOfRows && filters())) {
      Cursor cursor;
      for (uint64_t unfiltered = 0; Advance(cursor, unfiltered);) ++count;
      return count;
    }
    if (!filters()) {
      count = CountRanges();
    } else if constexpr (!kOfRows) {
      selection_.ForEachKey([&](const KeyCursor& key) { count += key.count(); });
    }
    return spec.slice.CountWithin(count - passed_);
  }

  std::string Explain(const Spec& spec) const {
    std::string text =
        absl::StrCat("scan ", query::Describe(selection_.object(), *spec.conditions.All()),
                     backward() ? " backwards: " : ": ",
                     query::Counted(CountRanges() - passed_, kOfRows ? "row" : "pair"), " in ",
                     query::Counted(selection_.ranges().size(), "range"), "\n");
    if (!selection_.exact()) text += "filter by pattern\n";
    if (filter_)
      absl::StrAppend(&text, "filter by ", query::Counted(spec.slice.among->size(), "id"), "\n");
    return text;
  }

 private:
  bool backward() const { return direction_ == Direction::kBackward; }
  bool filters() const { return filter_ || !selection_.exact(); }

  // What the scan meets after a range that has an end.
  KeyRange Beyond(const KeyRange& range) const {
    return backward() ? KeyRange::Before(range.begin) : KeyRange::From(*range.end);
  }

  Cursor Scan(const KeyRange& range) const {
    if constexpr (kOfRows) {
      return source_.Rows(range, direction_);
    } else {
      return source_.Pairs(range, direction_);
    }
  }

  uint64_t CountRanges() const {
    uint64_t count = 0;
    for (const KeyRange& range : selection_.ranges()) count += source_.Count(range);
    return count;
  }

  void Resume(const std::string& key, IdView<Id> id) {
    const KeyRange only = KeyRange::Only(key);
    if constexpr (kOfRows) {
      selection_.Narrow(Beyond(only));
    } else {
      selection_.Narrow(backward() ? KeyRange::Before(*only.end) : KeyRange::From(key));
      const query::Ranges& ranges = selection_.ranges();
      if (ranges.empty() || !(backward() ? ranges.back() : ranges.front()).Contains(key) ||
          !selection_.Matches(key)) {
        return;
      }
      const uint64_t below = source_.Rank(key, id) - source_.Count(KeyRange::Before(key));
      passed_ =
          backward() ? source_.CountIds(key) - below : below + (source_.Contains(key, id) ? 1 : 0);
    }
  }

  bool OpenNextRange(Cursor& cursor) {
    const query::Ranges& ranges = selection_.ranges();
    while (opened_ < ranges.size()) {
      const size_t index = opened_++;
      const KeyRange& range = ranges[backward() ? ranges.size() - 1 - index : index];
      uint64_t skipped = std::exchange(passed_, 0);
      if (offset_ > 0 && !filters()) {
        const uint64_t available = source_.Count(range) - skipped;
        if (offset_ >= available) {
          offset_ -= available;
          continue;
        }
        skipped += std::exchange(offset_, 0);
      }
      range_ = &range;
      cursor = Scan(range);
      cursor.Skip(skipped);
      return true;
    }
    limit_ = 0;
    return false;
  }

  // A run of refusals moves the cursor past what would be refused for the same reason.
  bool Accept(Cursor& cursor) {
    std::optional<KeyRange> refused;
    if (!selection_.Matches(cursor.key())) {
      if (selection_.alike_count() >= kMissesPerSeek) refused = selection_.Alike();
    } else if (!filter_ || filter_->Accepts(cursor)) {
      misses_ = 0;
      return true;
    } else if (++misses_ == kMissesPerSeek) {
      misses_ = 0;
      refused = filter_->Skip(cursor, direction_);
    }
    if (refused) cursor = Scan(range_->Intersect(Beyond(*refused)));
    return false;
  }

  Object source_;
  query::Selection selection_;
  std::optional<query::IdFilter<Source, Id>> filter_;
  Direction direction_;
  uint64_t offset_;
  uint64_t limit_;
  uint64_t passed_ = 0;  // Pairs of the first key that are not after the resumed one.
  size_t opened_ = 0;
  const KeyRange* range_ = nullptr;
  uint64_t misses_ = 0;
};

template <typename Source, IdKind IdOfSource>
absl::StatusOr<uint64_t> KeyRun<Source, IdOfSource>::Count(const Spec& spec) {
  return Guard([&] { return Walk(spec).Count(spec); });
}

template <typename Source, IdKind IdOfSource>
absl::StatusOr<std::string> KeyRun<Source, IdOfSource>::Explain(const Spec& spec) {
  return Guard([&] { return Walk(spec).Explain(spec); });
}

template <typename Source, IdKind IdOfSource>
absl::StatusOr<std::vector<KeyRange>> KeyRun<Source, IdOfSource>::Ranges(const Spec& spec) {
  return Guard([&]() -> query::Ranges {
    return query::Selection(Object(spec.source), *spec.conditions.All()).ranges();
  });
}

template <typename Source, IdKind IdOfSource>
KeyRun<Source, IdOfSource>::KeyRun(const Spec& spec) {
  status_ = Guard([&] { walk_ = std::make_unique<Walk>(spec); });
}

template <typename Source, IdKind IdOfSource>
KeyRun<Source, IdOfSource>::KeyRun(KeyRun&&) noexcept = default;
template <typename Source, IdKind IdOfSource>
KeyRun<Source, IdOfSource>& KeyRun<Source, IdOfSource>::operator=(KeyRun&&) noexcept = default;
template <typename Source, IdKind IdOfSource>
KeyRun<Source, IdOfSource>::~KeyRun() = default;

template <typename Source, IdKind IdOfSource>
bool KeyRun<Source, IdOfSource>::Advance() {
  bool found = false;
  if (status_.ok()) status_ = Guard([&] { found = walk_->Advance(cursor_, unfiltered_); });
  return found;
}

template class KeyRun<ReadTable, uint64_t>;
template class KeyRun<ReadIndex, uint64_t>;
template class KeyRun<ReadIndex, std::string>;

}  // namespace ortet::internal
