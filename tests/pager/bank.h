// Accounts whose total never changes, with an index by balance that has to stay in step.
#pragma once

#include <cstdint>
#include <random>

#include "ortet/transaction.h"

namespace ortet::test {

void OpenAccounts(WriteTxn& txn);

// Returns the transfer's number, counting from 1.
uint64_t Transfer(WriteTxn& txn, std::mt19937_64& random);

// Throws Disagreement unless the books balance. Returns how many transfers there have been.
uint64_t Audit(const ReadTxn& txn);

}  // namespace ortet::test
