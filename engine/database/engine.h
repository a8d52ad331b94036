#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "engine/database/write_queue.h"
#include "ortet/database.h"
#include "pager/pager.h"

namespace ortet::internal {

// What a Database is. Writes that are under way keep it alive. Failures are thrown.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  static Database Open(const std::filesystem::path& path, const Options& options,
                       pager::FileSystem& file_system = pager::RealFileSystem());
  static Database OpenInMemory(const Options& options);

  explicit Engine(std::shared_ptr<pager::Pager> pager) : pager_(std::move(pager)) {}
  ~Engine();

  // Throws FailedPrecondition if the Database has been closed or moved from.
  static Engine& Of(const Database& database);

  pager::Pager& pager() const { return *pager_; }

  WriteQueue& writes() { return writes_; }

  WriteTxn BeginWrite(pager::Placement placement = pager::Placement::kAdjacent,
                      std::chrono::milliseconds already_waited = {});

  // Ends the latest write transaction, if it is open and belongs to this thread.
  void AbortOwnWrite();

  // Waits for queued writes and closes the file. Returns false if they wait for this thread, and
  // leaves the closing to them.
  bool Close();
  void CloseFile();

  // Flushes deferred commits, and throws the first failure of a queued write.
  void FlushAtExit();

  // Calls one of the above where there is no caller to tell, and gives its failure to the hook.
  template <typename Step>
  void Report(Step step) noexcept {
    pager_->RunReporting([this, &step] { (this->*step)(); });
  }

 private:
  void ThrowQueuedFailure();

  const std::shared_ptr<pager::Pager> pager_;
  std::atomic<bool> closed_ = false;
  WriteQueue writes_{*this};
  TxnHandle latest_write_;  // Under the writer's turn.
};

}  // namespace ortet::internal
