// Runs a query of sets of ids: plans it, opens its streams, and cuts out the wanted slice.
#include <algorithm>
#include <span>
#include <utility>

#include "engine/guard.h"
#include "engine/query/byte_stream.h"
#include "engine/query/integer_stream.h"
#include "engine/query/open_stream.h"
#include "engine/query/plan.h"
#include "ortet/query_run.h"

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
  IdReader(Plan plan, const IdSpec<uint64_t>& spec)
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
  IdReader(Plan plan, const IdSpec<std::string>& spec)
      : stream_(query::StreamOpener<query::ByteStream>(spec.slice).Open(plan)) {
    if (spec.after) stream_->Seek(*spec.after);
    head_is_used_ = spec.after && stream_->head() == *spec.after;
  }

  std::span<const std::string> Next() {
    if (std::exchange(head_is_used_, true) && stream_->head()) stream_->Next();
    if (!stream_->head()) return {};
    id_ = *stream_->head();
    return {&id_, 1};
  }

  uint64_t Count(uint64_t enough) {
    uint64_t count = 0;
    while (count < enough && !Next().empty()) ++count;
    return count;
  }

 private:
  query::ByteStream::Pointer stream_;
  bool head_is_used_;
  std::string id_;
};

template <IdKind IdOfSet>
class IdRun<IdOfSet>::Walk {
 public:
  explicit Walk(const Spec& spec)
      : reader_(PlanOf(spec), spec), offset_(spec.slice.offset), limit_(spec.slice.limit) {}

  std::span<const Id> Next() {
    std::span<const Id> ids;
    while (ids.empty() && limit_ > 0) {
      ids = reader_.Next();
      if (ids.empty()) break;
      const size_t skipped = std::min<uint64_t>(offset_, ids.size());
      ids = ids.subspan(skipped, std::min<uint64_t>(limit_, ids.size() - skipped));
      offset_ -= skipped;
      limit_ -= ids.size();
    }
    return ids;
  }

 private:
  IdReader<Id> reader_;
  uint64_t offset_;
  uint64_t limit_;
};

template <IdKind IdOfSet>
absl::StatusOr<uint64_t> IdRun<IdOfSet>::Count(const Spec& spec) {
  return Guard([&] {
    const Slice<Id>& slice = spec.slice;
    Plan plan = PlanOf(spec);
    uint64_t count = plan.count;
    if (plan.keys != 1 || spec.after) {
      const uint64_t enough = query::Advanced(slice.offset, slice.limit).value_or(UINT64_MAX);
      count = IdReader<Id>(std::move(plan), spec).Count(enough);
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
  std::span<const Id> ids;
  if (status_.ok()) status_ = Guard([&] { ids = walk_->Next(); });
  next_ = ids.data();
  end_ = ids.data() + ids.size();
  return !ids.empty();
}

template class IdRun<uint64_t>;
template class IdRun<std::string>;

}  // namespace ortet::internal
