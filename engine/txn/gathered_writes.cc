#include "engine/txn/gathered_writes.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/sort_numbers.h"

namespace ortet::internal {

// One sweep through an object's tree, from its lowest gathered key to its highest.
class GatheredWrites::Pass {
 public:
  Pass(GatheredWrites& owner, OpenObject& object, Pages pages)
      : owner_(owner), object_(object), pages_(pages) {}

  void Run(std::span<Backlog::Ticket> tickets) {
    backlog_.Sort(tickets, &Row::key);
    if (object_.entry.kind == ObjectKind::kTable) return PutRows(tickets);
    while (!tickets.empty()) {
      const std::string_view key = backlog_.At(tickets, 0).key;
      const size_t count = object_.entry.id == IdType::kInteger ? AddIntegers(key, tickets)
                                                                : AddByteStrings(key, tickets);
      tickets = tickets.subspan(count);
    }
  }

 private:
  void PutRows(std::span<const Backlog::Ticket> tickets) {
    // PutSome packs best if it can see the row after those that it takes.
    constexpr size_t kWindow = 4096;
    constexpr size_t kInSight = 1024;
    std::vector<btree::Entry> window(std::min(tickets.size(), kWindow));
    std::span<btree::Entry> rows;
    for (size_t next = 0; next < tickets.size();) {
      size_t count = std::ranges::copy(rows, window.begin()).out - window.begin();
      for (; count < window.size() && next < tickets.size(); ++next) {
        const Row row = backlog_.At(tickets, next);
        window[count] = {row.key, row.value};
        count += backlog_.IsSuperseded(tickets, next) ? 0 : 1;
      }
      const size_t kept = next < tickets.size() ? kInSight : 0;
      for (rows = {window.data(), count}; rows.size() > kept; EndStep()) {
        rows = rows.subspan(trees_.WriterOf(object_).PutSome(rows));
      }
    }
  }

  // These two add the leading pairs, all that have this key, and return how many they were.
  size_t AddIntegers(std::string_view key, std::span<Backlog::Ticket> tickets) {
    size_t count = 0;
    for (; count < tickets.size(); ++count) {
      const Row pair = backlog_.At(tickets, count);
      if (pair.key != key) break;
      tickets[count] = btree::Load<uint64_t>(pair.value.data());
    }
    std::span<uint64_t> ids = tickets.first(count);
    SortNumbers(ids);
    for (ids = {ids.begin(), std::ranges::unique(ids).begin()}; !ids.empty(); EndStep()) {
      ids = ids.subspan(btree::IntegerSet::AddSome(trees_.WriterOf(object_), key, ids));
    }
    return count;
  }

  size_t AddByteStrings(std::string_view key, std::span<Backlog::Ticket> tickets) {
    size_t count = 1;
    while (count < tickets.size() && backlog_.At(tickets, count).key == key) ++count;
    backlog_.Sort(tickets.first(count), &Row::value);
    for (size_t i = 0; i < count; ++i) {
      btree::ByteSet::Add(trees_.WriterOf(object_), key, backlog_.At(tickets, i).value);
      EndStep();
    }
    return count;
  }

  void EndStep() {
    TreeEditor::NoteIf(object_.writer->root().ref.dirty(), object_);
    if (txn_.dirty_bytes() > write_at_ && (pages_ == Pages::kWritten || owner_.over_budget())) {
      trees_.WritePages(object_);
      write_at_ = txn_.dirty_bytes() + step_bytes_;
    }
    txn_.EndOperation();
  }

  GatheredWrites& owner_;
  OpenObject& object_;
  const Pages pages_;
  pager::Transaction& txn_ = owner_.txn_;
  TreeEditor& trees_ = owner_.trees_;
  Backlog& backlog_ = owner_.backlog_;
  const size_t step_bytes_ = std::min(btree::kStreamedBytes, txn_.budget_bytes() / 4);
  size_t write_at_ = txn_.dirty_bytes() + step_bytes_;
};

void GatheredWrites::ApplyGathered(OpenObject& object, Pages pages) {
  if (!object.gathered.empty()) {
    Pass(*this, object, pages).Run(object.gathered);
    // Otherwise the pages that each of many passes leaves dirty would add up.
    if (over_budget()) trees_.WritePages(object);
  }
  Discard(object);
}

void GatheredWrites::ApplyAll(Pages pages) {
  while (!waiting_.empty()) ApplyGathered(**waiting_.begin(), pages);
}

void GatheredWrites::Discard(OpenObject& object) {
  object.scattered_writes = 0;
  if (!object.gathered.empty()) backlog_.Retire(std::exchange(object.gathered, {}).size());
  waiting_.erase(&object);
}

void GatheredWrites::DiscardAll() {
  while (!waiting_.empty()) Discard(**waiting_.begin());
}

}  // namespace ortet::internal
