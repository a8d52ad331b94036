#include "ortet/database.h"

namespace ortet {

absl::Status Database::Write(const WriteCallback& callback) {
  absl::StatusOr<WriteTxn> txn = BeginWrite();
  if (!txn.ok()) return txn.status();
  const absl::Status status = callback(*txn);
  return status.ok() ? txn->Commit() : status;
}

}  // namespace ortet
