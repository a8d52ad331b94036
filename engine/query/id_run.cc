// Runs a query of sets of ids: plans it, opens its streams, and cuts out the wanted slice.
#include <algorithm>
#include <span>
#include <utility>

#include "engine/base/errors.h"
#include "engine/query/byte_stream.h"
#include "engine/query/integer_stream.h"
#include "engine/query/live_set.h"
#include "engine/query/open_stream.h"
#include "engine/query/plan.h"
#include "engine/query/plan_versions.h"
#include "ortet/detail/query_run.h"

namespace ortet::internal {
namespace {

using query::Plan;

template <typename Id>
Plan PlanOf(const IdSpec<Id>& spec) {
  Plan plan = Plan::Of(spec.expression, kIdTypeOf<Id>);
  if (spec.slice.among) plan.AddList(spec.slice.among->size());
  return plan;
}

}  // namespace

// The ids after the resumed one. Next gives a batch of them, which is empty at the end.
template <typename Id>
class IdReader;

template <>
class IdReader<uint64_t> {
 public:
  IdReader(Plan& plan, const IdSpec<uint64_t>& spec)
      : stream_(query::StreamOpener<query::IntegerStream>(spec.slice).Open(plan)),
        backward_(spec.slice.direction == Direction::kBackward) {
    if (spec.after) target_ = query::Advanced(backward_ ? ~*spec.after : *spec.after, 1);
  }

  std::span<const uint64_t> Next() {
    const auto ids = target_ ? stream_->From(*target_) : std::span<const uint64_t>();
    if (!ids.empty()) target_ = query::Advanced(ids.back(), 1);
    if (!backward_) return ids;
    descending_.assign(ids.begin(), ids.end());
    query::Complement(descending_);
    return descending_;
  }

  uint64_t Count(uint64_t enough) { return target_ ? stream_->Count(*target_, enough) : 0; }

 private:
  query::IntegerStream::Pointer stream_;
  bool backward_;
  std::optional<uint64_t> target_ = 0;
  std::vector<uint64_t> descending_;
};

template <>
class IdReader<std::string> {
 public:
  IdReader(Plan& plan, const IdSpec<std::string>& spec)
      : stream_(query::StreamOpener<query::ByteStream>(spec.slice).Open(plan)) {
    if (spec.after) stream_->Seek(*spec.after);
    front_is_used_ = spec.after && stream_->front() == *spec.after;
  }

  std::span<const std::string> Next() {
    if (std::exchange(front_is_used_, true) && stream_->front()) stream_->Next();
    if (!stream_->front()) return {};
    id_ = *stream_->front();
    return {&id_, 1};
  }

  uint64_t Count(uint64_t enough) {
    uint64_t count = 0;
    while (count < enough && !Next().empty()) ++count;
    return count;
  }

 private:
  query::ByteStream::Pointer stream_;
  bool front_is_used_;
  std::string id_;
};

template <IdKind IdOfSet>
class IdRun<IdOfSet>::Walk {
 public:
  explicit Walk(const Spec& spec)
      : expression_(spec.expression),
        slice_(spec.slice),
        plan_(PlanOf(spec)),
        versions_(plan_),
        reader_(std::in_place, plan_, spec) {}

  // The next results. `last` is the latest that the caller took, if any, and `untaken` the rest of
  // its batch.
  std::span<const Id> Next(const Id* last, std::span<const Id> untaken) {
    slice_.limit += untaken.size();
    if (slice_.limit == 0) return {};
    if (versions_.Update() && last != nullptr) FollowWrites(*last);
    std::span<const Id> ids = untaken;
    if (live_) {
      const Id* const id = live_->Next();
      ids = {id, id != nullptr ? 1u : 0u};
    } else if (ids.empty()) {
      ids = ReadPastOffset();
    }
    ids = ids.first(std::min<uint64_t>(slice_.limit, ids.size()));
    slice_.limit = ids.empty() ? 0 : slice_.limit - ids.size();
    return ids;
  }

  const query::PlanVersions& versions() const { return versions_; }

 private:
  std::span<const Id> ReadPastOffset() {
    std::span<const Id> ids = reader_->Next();
    while (!ids.empty() && slice_.offset >= ids.size()) {
      slice_.offset -= ids.size();
      ids = reader_->Next();
    }
    return ids.empty() ? ids : ids.subspan(std::exchange(slice_.offset, 0));
  }

  void FollowWrites(Id last) {
    if (live_ && !live_->stale()) return;
    reader_.reset();
    if (slice_.among && !among_) among_.emplace(*slice_.among);
    live_.emplace(plan_, among_, slice_.direction, std::move(last));
  }

  IdExpression expression_;  // Keeps what the plan borrows.
  Slice<Id> slice_;          // With what is left of the offset and the limit.
  Plan plan_;
  query::PlanVersions versions_;
  std::optional<IdReader<Id>> reader_;  // Until the first write.
  std::optional<query::SortedIds<Id>> among_;
  std::optional<query::LiveSet<Id>> live_;  // From then on.
};

template <IdKind IdOfSet>
absl::StatusOr<uint64_t> IdRun<IdOfSet>::Count(const Spec& spec) {
  return Guard([&] {
    const Slice<Id>& slice = spec.slice;
    Plan plan = PlanOf(spec);
    uint64_t count = plan.count;
    if (plan.keys != 1 || spec.after) {
      const uint64_t enough = query::Advanced(slice.offset, slice.limit).value_or(UINT64_MAX);
      count = IdReader<Id>(plan, spec).Count(enough);
    }
    return slice.CountWithin(count);
  });
}

template <IdKind IdOfSet>
absl::StatusOr<std::string> IdRun<IdOfSet>::Explain(const Spec& spec) {
  return Guard([&] { return PlanOf(spec).Explain(); });
}

template <IdKind IdOfSet>
IdRun<IdOfSet>::IdRun(const Spec& spec) {
  status_ = Guard([&] { walk_ = std::make_unique<Walk>(spec); });
}

template <IdKind IdOfSet>
IdRun<IdOfSet>::IdRun(IdRun&&) noexcept = default;
template <IdKind IdOfSet>
IdRun<IdOfSet>& IdRun<IdOfSet>::operator=(IdRun&&) noexcept = default;
template <IdKind IdOfSet>
IdRun<IdOfSet>::~IdRun() = default;

template <IdKind IdOfSet>
bool IdRun<IdOfSet>::Refill() {
  const Id* const last = next_ != nullptr ? next_ - 1 : nullptr;
  const std::span<const Id> untaken(next_, end_);
  next_ = end_ = nullptr;
  std::span<const Id> ids;
  if (status_.ok()) status_ = Guard([&] { ids = walk_->Next(last, untaken); });
  if (ids.empty()) return false;
  next_ = ids.data() + 1;
  end_ = ids.data() + ids.size();
  txn_version_ = &walk_->versions().counter();
  version_ = walk_->versions().unchanged_value();
  return true;
}

template class IdRun<uint64_t>;
template class IdRun<std::string>;

}  // namespace ortet::internal
