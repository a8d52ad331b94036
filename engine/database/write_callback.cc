#include "engine/database/write_callback.h"

#include "engine/txn/txn_state.h"

namespace ortet::internal {

Outcome RunCallback(WriteTxn& txn, const Database::WriteCallback& callback, bool is_first) {
  TxnState& state = TxnState::Of(txn);
  WriteState& write = state.write_state();
  if (!is_first) state.Write(nullptr, [&](Editor&) { write.savepoints.Set(); });

  Outcome outcome;
  write.in_callback = true;
  try {
    outcome.status = callback(txn);
  } catch (...) {
    outcome.exception = std::current_exception();
  }
  txn = Access::Make<WriteTxn>(state.EndCallback());

  // The callback may have ignored a write that failed, and one that was gathered may yet fail.
  if (outcome.ok()) {
    outcome.status = Guard([&] {
      TxnState::Of(txn).Write(nullptr, [](Editor& editor) {
        editor.ApplyAllGathered(GatheredWrites::Pages::kWritten);
      });
    });
  }
  if (!outcome.ok()) {
    outcome.is_engines_failure = state.failed();
    if (is_first) return outcome;
    TxnState::ForRollback(Access::HandleOf(txn)).RollBackTo(0);
  }
  state.Write(nullptr, [&](Editor&) { write.savepoints.Release(0); });
  return outcome;
}

}  // namespace ortet::internal
