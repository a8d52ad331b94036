// When the process exits normally, databases that are still open finish their queued writes and
// flush their deferred commits. They stay open, for other threads and later destructors.
#pragma once

#include <memory>

namespace ortet::internal {

class Engine;

void FinishAtExit(const std::shared_ptr<Engine>& engine);
void ForgetAtExit(const Engine& engine);

// Moves that work ahead of the destructors of all statics that exist at the first such call,
// since callbacks may use them.
void NoteAsyncWrite();

// From then on, no write may be left in a queue.
bool ProcessIsExiting();

}  // namespace ortet::internal
