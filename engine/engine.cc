#include "engine/engine.h"

#include "absl/strings/str_cat.h"
#include "engine/access.h"
#include "engine/at_exit.h"

namespace ortet::internal {

Engine::Engine(std::shared_ptr<pager::Pager> pager, Durability durability)
    : pager_(std::move(pager)),
      durability_(durability == Durability::kSync ? pager::Durability::kSync
                                                  : pager::Durability::kDeferred),
      writes_(*this, durability) {}

Engine::~Engine() { ForgetAtExit(*this); }

Engine& Engine::Of(const Database& database) {
  Engine* const engine = Access::EngineOf(database).get();
  if (engine == nullptr) {
    Refuse("the database has been moved from", absl::StatusCode::kFailedPrecondition);
  }
  if (engine->closed_.load(std::memory_order_relaxed)) pager::ThrowClosed();
  return *engine;
}

WriteTxn Engine::BeginWrite(pager::Placement placement, std::chrono::milliseconds already_waited) {
  latest_write_ = TxnState::BeginWrite(pager_->BeginWrite(placement, already_waited), durability_);
  return Access::Make<WriteTxn>(latest_write_);
}

void Engine::AbortOwnWrite() {
  if (pager_->HoldsTurn()) TxnState::End(latest_write_);
}

bool Engine::Close() {
  pager_->CheckNotInherited();
  // Until they have run, queued callbacks may read through the Database.
  const bool is_idle = writes_.Close();
  closed_ = true;
  if (is_idle) CloseFile();
  return is_idle;
}

void Engine::CloseFile() {
  pager_->Close();
  ThrowQueuedFailure();
}

void Engine::Settle() {
  pager_->FlushDeferred();
  ThrowQueuedFailure();
}

void Engine::ThrowQueuedFailure() {
  const absl::Status failure = writes_.TakeFailure();
  if (failure.ok()) return;
  throw pager::Error(failure.code(), absl::StrCat("a queued write failed: ", failure.message()));
}

}  // namespace ortet::internal
