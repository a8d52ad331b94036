#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/errors.h"
#include "engine/base/view_copies.h"
#include "engine/txn/editor.h"
#include "engine/txn/savepoints.h"
#include "ortet/database.h"

namespace ortet::internal {

// What only a write transaction has.
struct WriteState {
  WriteState(std::unique_ptr<pager::Transaction> transaction, Durability commit_durability,
             OpenObjects& objects)
      : txn(std::move(transaction)),
        editor(*txn, txn->root(), objects),
        durability(commit_durability) {}

  std::unique_ptr<pager::Transaction> txn;
  Editor editor;
  Savepoints savepoints{editor};
  Durability durability;

  // A callback of Database::Write has the transaction, which others share, and cannot end it.
  bool in_callback = false;

  // The caller has been given a view since the last write, and may pass it to the next.
  bool has_views_out = false;
};

// One transaction. Public handles reach it through Of, which refuses them once it has ended or
// failed.
class TxnState {
 public:
  static TxnHandle BeginRead(pager::Snapshot snapshot);
  static TxnHandle BeginWrite(std::unique_ptr<pager::Transaction> txn, Durability durability);

  // Both end the transaction, whatever happens. End does nothing if it has ended.
  static void Commit(const WriteTxn& txn);
  static void End(const TxnHandle& handle);

  static TxnState& Of(const TxnHandle& handle) {
    if (!IsLive(handle) || handle.state->failed_) [[unlikely]] {
      ThrowUnusable(handle);
    }
    if (handle.state->write_) handle.state->write_->txn->NoteUse();
    return *handle.state;
  }
  static TxnState& Of(const ReadTxn& txn) { return Of(Access::HandleOf(txn)); }
  static TxnState& Of(const ObjectHandle& handle) {
    TxnState& state = Of(handle.txn);
    if (!handle.object->exists) [[unlikely]] {
      ThrowDropped();
    }
    return state;
  }

  // The same, but a failure is no bar.
  static TxnState& ForRollback(const TxnHandle& handle);
  void RollBackTo(size_t depth);
  bool writes() const { return write_ != nullptr; }
  bool failed() const { return failed_; }

  OpenObjects& objects() { return objects_; }
  [[noreturn]] static void ThrowOnlyReads();
  WriteState& write_state() {
    if (write_ == nullptr) [[unlikely]] {
      ThrowOnlyReads();
    }
    return *write_;
  }

  // Changes at each write, and when the transaction fails or ends.
  const std::atomic<uint64_t>& version() const { return version_; }

  // Every read of an object starts here, so that it sees the writes that were gathered.
  btree::Tree TreeOf(OpenObject& object) {
    if (object.scattered_writes != 0) [[unlikely]] {
      ApplyGathered(object);
    }
    return objects_.TreeOf(object);
  }
  std::vector<ObjectInfo> DescribeAll();

  // Every stored value goes through here on its way to the caller.
  bool tracks_views() const { return tracks_views_; }
  std::string_view HandOut(std::string_view value) {
    return tracks_views_ ? TrackView(value) : value;
  }

  // Every call runs in one of the next three. `object` is the one it is about, or null.

  // Calls `action()`. Damage fails a write transaction, whose writes may rest on this read.
  template <typename Action>
  [[gnu::always_inline]] auto Read(const OpenObject* object, Action action) {
    try {
      return action();
    } catch (Error& error) {
      NoteIfDamage(error, object);
      throw;
    }
  }

  // Calls `action(editor)`. Any error but a refusal fails the transaction.
  template <typename Action>
  [[gnu::always_inline]] auto Edit(const OpenObject* object, Action action) {
    Editor& editor = write_state().editor;
    try {
      return action(editor);
    } catch (...) {
      NoteFailedEdit(object);
      throw;
    }
  }

  // The same for one of the caller's writes, after which views and cursors' batches are stale.
  template <typename Action>
  [[gnu::always_inline]] uint64_t Write(const OpenObject* object, Action action) {
    Advance(version_);
    return Edit(object, [&] [[gnu::always_inline]] (Editor & editor) {
      uint64_t result = 0;
      if constexpr (std::is_void_v<std::invoke_result_t<Action, Editor&>>) {
        action(editor);
      } else {
        result = action(editor);
      }
      editor.EndOperation();
      if (write_->has_views_out) ExpireViews();
      return result;
    });
  }

  // Only the handle that it returns reaches the transaction afterwards.
  TxnHandle EndCallback();

  void Fail(Error cause);
  void OnFork();

 private:
  static bool IsLive(const TxnHandle& handle) {
    return handle.state != nullptr &&
           handle.state->generation_.load(std::memory_order_relaxed) == handle.generation;
  }

  // Only the thread that uses the transaction writes these; others may read them by a stale handle.
  static void Advance(std::atomic<uint64_t>& counter) {
    counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  [[noreturn]] static void ThrowUnusable(const TxnHandle& handle);
  [[noreturn]] static void ThrowDropped();
  [[gnu::cold]] void NoteIfDamage(Error& error, const OpenObject* object);
  [[gnu::cold]] void NoteFailedEdit(const OpenObject* object);
  TxnHandle Start();
  void ApplyGathered(OpenObject& object);
  std::string_view TrackView(std::string_view value);
  void ExpireViews();

  std::atomic<uint64_t> generation_ = 0;
  std::atomic<uint64_t> version_ = 0;
  bool failed_ = false;
  bool inherited_ = false;  // Across a fork.
  bool tracks_views_ = false;
  std::unique_ptr<WriteState> write_;
  OpenObjects objects_;
  pager::Snapshot snapshot_;
  std::optional<Error> failure_;
  ViewCopies view_copies_;
};

}  // namespace ortet::internal
