#include "engine/database/engine.h"

#include "absl/strings/str_cat.h"
#include "engine/database/at_exit.h"
#include "engine/txn/replay.h"
#include "engine/txn/txn_state.h"

namespace ortet::internal {
namespace {

Database Wrap(std::shared_ptr<pager::Pager> pager) {
  auto engine = std::make_shared<Engine>(std::move(pager));
  FinishAtExit(engine);
  return Access::Make<Database>(std::move(engine));
}

}  // namespace

Database Engine::Open(const std::filesystem::path& path, const Options& options,
                      pager::FileSystem& file_system) {
  return Wrap(pager::Pager::Open(path, options, ReplayRecord, file_system));
}

Database Engine::OpenInMemory(const Options& options) {
  return Wrap(pager::Pager::OpenInMemory(options, ReplayRecord));
}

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
  latest_write_ = TxnState::BeginWrite(pager_->BeginWrite(placement, already_waited),
                                       pager_->options().durability);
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

void Engine::FlushAtExit() {
  pager_->FlushDeferred();
  ThrowQueuedFailure();
}

void Engine::ThrowQueuedFailure() {
  const absl::Status failure = writes_.TakeFailure();
  if (failure.ok()) return;
  throw pager::Error(failure.code(), absl::StrCat("a queued write failed: ", failure.message()));
}

}  // namespace ortet::internal
