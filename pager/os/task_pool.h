#pragma once

#include <chrono>
#include <functional>

namespace ortet::pager {

// Runs `task` after `delay` on a thread that all databases share. Threads start when first needed,
// multiply only while tasks block, and end when idle. Throws ResourceExhausted if there is none,
// and none can start.
void RunInBackground(std::chrono::milliseconds delay, std::function<void()> task);

}  // namespace ortet::pager
