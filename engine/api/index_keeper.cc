#include "absl/strings/str_cat.h"
#include "engine/object/object.h"
#include "ortet/indexed_table.h"

namespace ortet::internal {

absl::StatusOr<bool> IndexKeeper::Attach(const WriteIndex& index, const ReadTable& table) {
  ORTET_ASSIGN_OR_RETURN(const ObjectInfo info, index.Describe());
  ORTET_ASSIGN_OR_RETURN(const uint64_t rows, table.Count());
  if (info.rows != rows && info.rows != 0) {
    return absl::FailedPreconditionError(absl::StrCat("the index ", Quote(info.name), " has ",
                                                      info.rows, " pairs for ", rows,
                                                      " rows; drop it to have it rebuilt"));
  }
  kept_.push_back({index, info});
  return info.rows != rows;
}

absl::Status IndexKeeper::Check(const Keys& keys) const {
  return Guard([&] {
    for (const Kept& kept : kept_) TxnState::Of(Access::HandleOf(kept.index));
    for (size_t i = 0; i < keys.size(); ++i)
      CheckStorable(kept_[i].info.name, kept_[i].info.key, keys[i]);
  });
}

absl::Status IndexKeeper::Replace(uint64_t id, const Keys& before, const Keys& after) {
  for (size_t i = 0; i < kept_.size(); ++i) {
    if (!before.empty() && !after.empty() && before[i] == after[i]) continue;
    if (!before.empty()) ORTET_RETURN_IF_ERROR(kept_[i].index.Remove(before[i], id));
    if (!after.empty()) ORTET_RETURN_IF_ERROR(kept_[i].index.Add(after[i], id));
  }
  return absl::OkStatus();
}

}  // namespace ortet::internal
