// What a query holds, and the engine's half of running it. Nothing here is for programs to use.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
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
  void Add(std::vector<Condition> conditions);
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

  uint64_t CountWithin(uint64_t matches) const {
    return std::min(matches - std::min(matches, offset), limit);
  }
};

// A query of one table's rows or one index's pairs.
template <typename Source, IdKind Id>
struct KeySpec {
  Source source;
  ConditionList conditions = {};
  std::optional<std::string> after_key = std::nullopt;
  Id after_id = {};
  Slice<Id> slice = {};
};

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
  uint64_t unfiltered_ = 0;  // How many more of the cursor's items are results as they come.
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

}  // namespace ortet::internal
