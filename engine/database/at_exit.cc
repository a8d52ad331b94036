#include "engine/database/at_exit.h"

#include <atomic>
#include <cstdlib>
#include <map>
#include <vector>

#include "engine/database/engine.h"
#include "pager/os/process.h"

namespace ortet::internal {
namespace {

constinit std::atomic<bool> is_exiting = false;

// Under ProcessMutex.
std::map<const Engine*, std::weak_ptr<Engine>>& OpenEngines() {
  static auto& engines = *new std::map<const Engine*, std::weak_ptr<Engine>>;
  return engines;
}

std::vector<std::shared_ptr<Engine>> EnginesOfThisProcess() {
  std::vector<std::shared_ptr<Engine>> engines;
  const std::scoped_lock lock(pager::ProcessMutex());
  engines.reserve(OpenEngines().size());
  for (const auto& [address, weak] : OpenEngines()) {
    // One that is being destroyed is still listed, and has expired.
    if (weak.expired() || address->pager().inherited()) continue;
    if (std::shared_ptr<Engine> engine = weak.lock()) engines.push_back(std::move(engine));
  }
  return engines;
}

void FinishAll() {
  is_exiting = true;
  const std::vector<std::shared_ptr<Engine>> engines = EnginesOfThisProcess();
  for (const auto& engine : engines) {
    if (!engine->writes().AwaitAsync()) {
      // exit does not unwind, so the transaction that is in the way would never end.
      for (const auto& holder : engines) holder->AbortOwnWrite();
      engine->writes().AwaitAsync();
    }
    engine->Report(&Engine::FlushAtExit);
  }
}

void RegisterOnce(std::atomic<bool>& is_registered) {
  if (is_registered.load(std::memory_order_relaxed) || is_registered.exchange(true)) return;
  if (std::atexit(FinishAll) == 0) return;
  is_registered = false;
}

}  // namespace

void FinishAtExit(const std::shared_ptr<Engine>& engine) {
  static constinit std::atomic<bool> is_registered = false;
  RegisterOnce(is_registered);
  const std::scoped_lock lock(pager::ProcessMutex());
  OpenEngines().emplace(engine.get(), engine);
}

void ForgetAtExit(const Engine& engine) {
  const std::scoped_lock lock(pager::ProcessMutex());
  OpenEngines().erase(&engine);
}

void NoteAsyncWrite() {
  static constinit std::atomic<bool> is_registered = false;
  RegisterOnce(is_registered);
}

bool ProcessIsExiting() { return is_exiting; }

}  // namespace ortet::internal
