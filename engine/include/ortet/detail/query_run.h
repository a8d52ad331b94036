// What a query holds, and the engine's half of running it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/condition.h"
#include "ortet/index.h"
#include "ortet/table.h"

namespace ortet::internal {

template <typename Id>
concept IdKind = std::same_as<Id, uint64_t> || std::same_as<Id, std::string>;

template <IdKind Id>
using IdView = std::conditional_t<std::is_same_v<Id, uint64_t>, uint64_t, std::string_view>;

template <IdKind Id>
IdView<Id> IdOf(const PairCursor& pair) {
  if constexpr (std::is_same_v<Id, uint64_t>) {
    return pair.id();
  } else {
    return pair.id_bytes();
  }
}

// Unlike a braced list, this moves.
template <typename T, typename... U>
std::vector<T> VectorOf(U... items) {
  std::vector<T> vector;
  vector.reserve(sizeof...(U));
  (vector.push_back(std::move(items)), ...);
  return vector;
}

// Copies share the conditions that they have in common, so that adding one takes constant time.
class ConditionList {
 public:
  void Add(std::initializer_list<Condition*> conditions);  // Moves them in.
  std::shared_ptr<const std::vector<Condition>> All() const;

 private:
  struct Link;

  std::shared_ptr<const Link> last_;
};

// Which of a query's matches are wanted, and in what order.
template <IdKind Id>
struct Slice {
  Direction direction = Direction::kForward;
  uint64_t offset = 0;
  uint64_t limit = UINT64_MAX;
  std::shared_ptr<const std::vector<Id>> among = nullptr;

  // Narrows `among` to those of its ids that are also in `ids`.
  void KeepAmong(std::vector<Id> ids);

  // How many of so many matches the offset and the limit leave.
  uint64_t CountWithin(uint64_t matches) const {
    return std::min(matches - std::min(matches, offset), limit);
  }
};

// A query of one table's rows or one index's pairs. Its members are compiled once, in the library.
template <typename Source, IdKind Id>
struct KeySpec {
  explicit KeySpec(const Source& source);
  KeySpec(const KeySpec&);
  KeySpec(KeySpec&&) noexcept;
  KeySpec& operator=(const KeySpec&) = default;
  KeySpec& operator=(KeySpec&&) noexcept = default;
  ~KeySpec();

  Source source;
  ConditionList conditions = {};
  std::optional<std::string> after_key = std::nullopt;
  Id after_id = {};
  Slice<Id> slice = {};
};

// One run of a KeySpec.
template <typename Source, IdKind IdOfSource>
class KeyRun {
 public:
  using Id = IdOfSource;
  using Spec = KeySpec<Source, Id>;
  using Cursor = decltype(std::declval<Source>().Scan());

  static absl::StatusOr<uint64_t> Count(const Spec& spec);
  static absl::StatusOr<std::string> Explain(const Spec& spec);
  static absl::StatusOr<std::vector<KeyRange>> Ranges(const Spec& spec);

  explicit KeyRun(const Spec& spec);
  KeyRun(KeyRun&&) noexcept;
  KeyRun& operator=(KeyRun&&) noexcept;
  ~KeyRun();

  bool Next() {
    if (unfiltered_ == 0 || !cursor_.Next()) return Advance();
    --unfiltered_;
    return true;
  }

  const Cursor& cursor() const { return cursor_; }
  const absl::Status& status() const { return status_; }

 private:
  class Walk;

  bool Advance();

  Cursor cursor_;
  uint64_t unfiltered_ = 0;  // How many more of the cursor's items are results with no test.
  std::unique_ptr<Walk> walk_;
  absl::Status status_;
};

// The ids under an index's matching keys, or else a combination of other sets. It never changes, so
// copies and combinations share its parts.
struct IdExpression {
  enum class Kind { kIndex, kIntersection, kUnion };
  struct Node;

  static IdExpression Of(const ReadIndex& index, std::vector<Condition> conditions);
  static IdExpression Of(Kind kind, std::vector<IdExpression> operands);

  std::shared_ptr<const Node> node;
};

template <IdKind Id>
struct IdSpec {
  IdExpression expression;
  std::optional<Id> after = std::nullopt;
  Slice<Id> slice = {};
};

// One run of an IdSpec.
template <IdKind IdOfSet>
class IdRun {
 public:
  using Id = IdOfSet;
  using Spec = IdSpec<Id>;

  static absl::StatusOr<uint64_t> Count(const Spec& spec);
  static absl::StatusOr<std::string> Explain(const Spec& spec);

  explicit IdRun(const Spec& spec);
  IdRun(IdRun&&) noexcept;
  IdRun& operator=(IdRun&&) noexcept;
  ~IdRun();

  bool Next() {
    if (next_ != end_ && txn_version_->load(std::memory_order_relaxed) == version_) [[likely]] {
      ++next_;
      return true;
    }
    return Refill();
  }

  const Id& id() const { return next_[-1]; }
  const absl::Status& status() const { return status_; }

 private:
  class Walk;

  bool Refill();

  const Id* next_ = nullptr;
  const Id* end_ = nullptr;
  // As in a BatchCursor: the ids at hand are good until the transaction writes or ends.
  const std::atomic<uint64_t>* txn_version_ = nullptr;
  uint64_t version_ = 0;
  std::unique_ptr<Walk> walk_;
  absl::Status status_;
};

// Yields a query's results, and then its error if it has one. `Query::Read` makes each Item.
template <typename Query, typename Run, typename Item>
class ResultIterator {
 public:
  using value_type = absl::StatusOr<Item>;
  using difference_type = std::ptrdiff_t;

  explicit ResultIterator(const typename Run::Spec& spec) : run_(spec) { ++*this; }

  const value_type& operator*() const& { return item_; }
  value_type operator*() const&& { return item_; }
  const value_type* operator->() const { return &item_; }
  bool operator==(std::default_sentinel_t) const { return ended_; }

  void operator++(int) { ++*this; }
  ResultIterator& operator++() {
    if (item_.ok() && run_.Next()) [[likely]] {
      if (absl::Status status = Query::Read(run_, *item_); !status.ok()) item_ = status;
    } else if (item_.ok() && !run_.status().ok()) {
      item_ = run_.status();
    } else {
      ended_ = true;
    }
    return *this;
  }

 private:
  Run run_;
  value_type item_{absl::in_place};
  bool ended_ = false;
};

// A visitor returns nothing, or a status.
template <typename Visit, typename... Arguments>
absl::Status CallVisitor(Visit& visit, const Arguments&... arguments) {
  if constexpr (std::is_void_v<decltype(visit(arguments...))>) {
    visit(arguments...);
    return absl::OkStatus();
  } else {
    return StatusOf(visit(arguments...));
  }
}

}  // namespace ortet::internal
