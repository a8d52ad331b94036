#pragma once

#include <string_view>

#include "pager/draft/transaction.h"

namespace ortet::internal {

// A pager::Replay: applies the changes that a RedoRecord holds.
pager::Root ReplayRecord(pager::Transaction& txn, const pager::Root& root, std::string_view record);

}  // namespace ortet::internal
