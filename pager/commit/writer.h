#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "pager/commit/turn.h"
#include "pager/draft/draft.h"
#include "pager/log/checkpointer.h"
#include "pager/log/log_flusher.h"
#include "pager/read/readers.h"

namespace ortet::pager {

// The commit protocol of a writable handle. See docs/internals/commit-protocol.md.
class Writer {
 public:
  // A file without a name keeps no log.
  Writer(Storage& storage, Readers& readers, Background& background, bool has_name,
         const Options& options);

  // Vouches for the tip, after recovering if that is needed.
  void Open(const Replay& replay);
  // After background work has stopped. The last writable handle leaves nothing to recover.
  void Close();

  TurnQueue& turns() { return turns_; }
  void Sync() { flusher_.FlushLatest(); }
  void FlushDeferred() { flusher_.FlushDeferred(); }
  uint64_t commits() const { return commits_; }

  // The rest need the turn. CatchUp returns the latest commit, after adopting any whose writer died
  // before publishing it.
  Tip CatchUp();
  Draft::Plan PlanAfter(const Tip& base, Placement placement);
  FreeSpace& space() { return space_; }

  void Commit(const Tip& base, Draft& draft, const Root& root,
              std::optional<std::string_view> record, Durability durability);

  // Gives back what a transaction that will not commit added to the file.
  void Abort(const Tip& base) noexcept;

 private:
  void RecoverWithLocks(const Replay& replay, bool tip_in_use);
  void AdoptHeaders(Tip& tip);
  Tip CommitToLog(const Tip& base, const CommitState& commit, std::string_view record,
                  Durability durability);
  Tip CommitByCheckpoint(const CommitState& commit);
  PageRun ReplaceRing(const CommitState& base, uint64_t bytes);
  uint64_t CheckInPlaceAndExtend(const CommitState& commit);
  void CheckpointSoon();
  void CheckpointLatest();
  void AfterCommit(Tip tip, uint64_t file_size, bool was_lowest);
  void ShrinkFile(Tip& tip);

  Storage& storage_;
  Readers& readers_;
  Background& background_;
  const Options& options_;
  const bool has_name_;
  TurnQueue turns_;
  Checkpointer checkpointer_;
  LogFlusher flusher_;
  std::atomic<bool> checkpoint_scheduled_ = false;
  std::atomic<uint64_t> commits_ = 0;

  // Under the turn.
  FreeSpace space_;
  bool outcome_unknown_ = false;  // The transaction has begun to write its record or header.
  uint64_t peak_used_pages_ = 0;  // Since the last ShrinkFile.
  uint64_t unused_pages_ = 0;     // After this handle's last commit.
};

}  // namespace ortet::pager
