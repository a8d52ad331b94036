#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "pager/os/file_system.h"
#include "pager/os/process.h"

namespace ortet::pager {

// Hands out the writer's turn. Threads of one process get it in order of arrival. A process that
// waits for it gets it before the process that has just had it.
class TurnQueue {
 public:
  using Timeout = std::optional<std::chrono::milliseconds>;

  class Turn {
   public:
    // Throws DeadlineExceeded after the timeout, and what CheckNotHolder does.
    Turn(TurnQueue& queue, Timeout timeout);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // The thread to which the turn belongs.
    std::atomic<uint64_t>& holder() const;

   private:
    TurnQueue& queue_;
  };

  explicit TurnQueue(File& file);
  TurnQueue(const TurnQueue&) = delete;
  TurnQueue& operator=(const TurnQueue&) = delete;
  ~TurnQueue();

  // Whether this thread holds the turn, through any handle.
  bool IsHeldHere() const;
  // The same after a short wait, in case it has just handed its transaction to another thread.
  bool IsKeptHere(Timeout timeout) const;
  // Throws FailedPrecondition if so.
  void CheckNotHolder(Timeout timeout) const;

  // Whether anyone in any process holds it.
  bool taken() const;

 private:
  struct Line;

  File& file_;
  const ForkWatch fork_;
  std::shared_ptr<Line> line_;  // Shared by the process's handles on this file.
  std::chrono::steady_clock::time_point last_in_line_;
};

}  // namespace ortet::pager
