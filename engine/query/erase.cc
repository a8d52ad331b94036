#include "engine/query/erase_check.h"
#include "engine/query/selection.h"
#include "ortet/query.h"

namespace ortet {
namespace {

using internal::Change;

uint64_t EraseMatches(const internal::Object& target, const std::vector<Condition>& conditions) {
  query::Selection selection(target, conditions);
  query::CheckSameColumns(target, conditions);
  uint64_t erased = 0;
  const auto erase_keys = [&](auto keys) {
    while (keys.Next()) {
      if (!selection.Matches(keys.key())) continue;
      erased += selection.object().kind == ObjectKind::kTable
                    ? target.Apply(Change::Erase(keys.key()))
                    : target.Apply(Change::EraseRange(KeyRange::Only(keys.key())));
    }
    CheckCursor(keys);
  };
  // As one edit, so that an error halfway fails the transaction.
  internal::TxnState::Of(target.handle()).Edit(target.handle().object, [&](internal::Editor&) {
    for (const KeyRange& range : selection.ranges()) {
      if (selection.exact()) {
        erased += target.Apply(Change::EraseRange(range));
      } else if (selection.object().kind == ObjectKind::kTable) {
        erase_keys(target.Rows(range));
      } else {
        erase_keys(target.Keys(range));
      }
    }
  });
  return erased;
}

}  // namespace

absl::StatusOr<uint64_t> EraseWhere(WriteTable table, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(internal::Object(table), conditions); });
}

absl::StatusOr<uint64_t> EraseWhere(WriteIndex index, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(internal::Object(index), conditions); });
}

}  // namespace ortet
