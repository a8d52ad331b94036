#include "engine/write_callback.h"

#include "engine/access.h"

namespace ortet::internal {
namespace {

// Afterwards nothing that the callback kept can reach the transaction.
Outcome Lend(WriteTxn& txn, const Database::WriteCallback& callback) {
  TxnState& state = *Access::HandleOf(txn).state;
  state.write_state().lent = true;
  Outcome outcome;
  try {
    outcome.status = callback(txn);
  } catch (...) {
    outcome.exception = std::current_exception();
  }
  txn = Access::Make<WriteTxn>(state.TakeBack());
  return outcome;
}

}  // namespace

Outcome RunCallback(WriteTxn& txn, const Database::WriteCallback& callback, bool is_first) {
  TxnState& state = *Access::HandleOf(txn).state;
  WriteState& write = state.write_state();
  if (!is_first) state.Write([](Editor& editor) { editor.SetSavepoint(); });
  write.savepoints.assign(is_first ? 0 : 1, ++write.last_savepoint);

  Outcome outcome = Lend(txn, callback);
  // The callback may have ignored a write that failed, and one that was deferred may yet fail.
  if (outcome.ok()) {
    outcome.status = Writing(Access::HandleOf(txn),
                             [](Editor& editor) { editor.CatchUpAll(Editor::Pages::kWritten); });
  }
  if (!outcome.ok()) {
    outcome.is_engines_failure = !Guard([&] { TxnState::Of(Access::HandleOf(txn)); }).ok();
    if (is_first) return outcome;
    TxnState::ForRollback(Access::HandleOf(txn)).ClearFailure();
    state.Write([](Editor& editor) { editor.RollBackTo(0); });
  }
  if (!write.savepoints.empty()) state.Write([](Editor& editor) { editor.Release(0); });
  write.savepoints.clear();
  return outcome;
}

}  // namespace ortet::internal
