// Runs one caller's callback in a transaction that others share.
#pragma once

#include <exception>

#include "ortet/database.h"

namespace ortet::internal {

struct Outcome {
  absl::Status status;
  std::exception_ptr exception;
  bool is_engines_failure = false;  // As opposed to the callback's choice.

  bool ok() const { return status.ok() && !exception; }
};

// Undoes the callback's writes unless it succeeds; but if the first in a transaction fails, the
// transaction has to be ended instead. Throws if earlier callbacks' writes are lost too.
Outcome RunCallback(WriteTxn& txn, const Database::WriteCallback& callback, bool is_first);

}  // namespace ortet::internal
