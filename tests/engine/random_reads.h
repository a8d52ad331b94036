#pragma once

#include "ortet/transaction.h"
#include "tests/engine/model.h"
#include "tests/engine/random_data.h"

namespace ortet::test {

// Puts random questions of every kind to each object. Throws StatusError if a read fails, and
// Disagreement if an answer is not the model's.
void ReadAtRandom(RandomData& data, const ReadTxn& txn, const Model& model);

// Moves every kind of cursor, with random writes to its table or index between the moves.
void ScanWhileWriting(RandomData& data, WriteTxn& txn, Model& model);

}  // namespace ortet::test
