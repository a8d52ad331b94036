#pragma once

#include <cstdint>

#include "ortet/transaction.h"
#include "tests/engine/model.h"
#include "tests/engine/random_data.h"

namespace ortet::test {

// Makes `count` random writes, of every kind and among savepoints, to both the transaction and the
// model. Throws StatusError if a write fails, and Disagreement if one returns a wrong result.
void WriteAtRandom(RandomData& data, WriteTxn& txn, Model& model, uint64_t count);

// One write to one table or index, which exists.
void WriteAtRandom(RandomData& data, WriteTxn& txn, const std::string& name, ModelObject& object);

}  // namespace ortet::test
