#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/editor.h"
#include "engine/guard.h"
#include "engine/objects.h"
#include "engine/view_copies.h"
#include "ortet/handle.h"
#include "pager/snapshot.h"
#include "pager/transaction.h"

namespace ortet::internal {

// What only a write transaction has.
struct WriteState {
  WriteState(std::unique_ptr<pager::Transaction> transaction, pager::Durability commit_durability,
             Objects& objects)
      : txn(std::move(transaction)),
        editor(*txn, txn->root(), objects),
        durability(commit_durability) {}

  std::unique_ptr<pager::Transaction> txn;
  Editor editor;
  pager::Durability durability;

  // The serial numbers of the savepoints that have not ended, by depth.
  std::vector<uint64_t> savepoints;
  uint64_t last_savepoint = 0;

  // A callback of Database::Write has the transaction, which others share, and cannot end it.
  bool lent = false;

  bool has_lent_views = false;  // Since the last write.
};

// One transaction. Public handles reach it through Of, which refuses them once it has ended.
class TxnState {
 public:
  static TxnHandle BeginRead(pager::Snapshot snapshot);
  static TxnHandle BeginWrite(std::unique_ptr<pager::Transaction> txn,
                              pager::Durability durability);

  // Does nothing if the transaction has ended.
  static void End(const TxnHandle& handle);

  static TxnState& Of(const TxnHandle& handle) {
    if (!IsLive(handle) || handle.state->failed_) [[unlikely]] {
      ThrowUnusable(handle);
    }
    if (handle.state->write_) handle.state->write_->txn->NoteUse();
    return *handle.state;
  }
  static TxnState& Of(const ObjectHandle& handle) {
    TxnState& state = Of(handle.txn);
    if (!handle.object->exists) [[unlikely]] {
      ThrowDropped();
    }
    return state;
  }

  // For a catch block. What a write transaction did may rest on a read that damage cut short, so
  // DataLoss from any call fails it.
  [[gnu::cold]] static absl::Status CaughtStatusIn(const TxnHandle& handle);

  // The same as Of, but a failure is no bar. Call ClearFailure once it is undone.
  static TxnState& ForRollback(const TxnHandle& handle);
  void ClearFailure() { failed_ = false; }

  Objects& objects() { return objects_; }
  WriteState& write_state() {
    // A WriteTxn holds a snapshot only if it was assigned one through its base class.
    if (write_ == nullptr)
      Refuse("the transaction only reads", absl::StatusCode::kFailedPrecondition);
    return *write_;
  }
  bool writes() const { return write_ != nullptr; }
  const std::atomic<uint64_t>& version() const { return version_; }

  // Every read of an object starts with one of these, so that it sees writes that were deferred.
  btree::Tree TreeOf(Object& object) {
    if (object.scattered_writes != 0) [[unlikely]] {
      CatchUp(object);
    }
    return objects_.TreeOf(object);
  }
  ObjectInfo Describe(Object& object);
  std::vector<ObjectInfo> DescribeAll();

  // Every stored value goes through here on its way to the caller.
  bool tracks_views() const { return tracks_views_; }
  std::string_view Lend(std::string_view value) {
    return tracks_views() ? TrackView(value) : value;
  }

  // Calls `action(editor)`. Any exception but a Refusal fails the transaction.
  template <typename Action>
  auto FailOnError(Action action) {
    Editor& editor = write_state().editor;
    try {
      return action(editor);
    } catch (const Refusal&) {
      throw;
    } catch (...) {
      Fail(CaughtStatus());
      throw;
    }
  }

  // The same, for one of the caller's writes, after which views and cursors' batches are stale.
  template <typename Action>
  auto Write(Action action) {
    Advance(version_);
    return FailOnError([&](Editor& editor) {
      if constexpr (std::is_void_v<std::invoke_result_t<Action, Editor&>>) {
        action(editor);
        EndWrite();
      } else {
        auto result = action(editor);
        EndWrite();
        return result;
      }
    });
  }

  // Ends a loan. Only the handle that it returns reaches the transaction.
  TxnHandle TakeBack();

  void OnFork();

 private:
  void EndWrite() {
    write_->editor.EndOperation();
    if (!write_->has_lent_views) return;
    write_->has_lent_views = false;
    view_copies_.Clear();
  }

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
  TxnHandle Start();
  void CatchUp(Object& object);
  void Fail(const absl::Status& cause);
  std::string_view TrackView(std::string_view value);

  std::atomic<uint64_t> generation_ = 0;
  std::atomic<uint64_t> version_ = 0;
  bool failed_ = false;
  bool inherited_ = false;  // Across a fork.
  bool tracks_views_ = false;
  Objects objects_;
  pager::Snapshot snapshot_;
  std::unique_ptr<WriteState> write_;
  absl::StatusCode failure_code_ = absl::StatusCode::kOk;
  std::string failure_;
  ViewCopies view_copies_;
};

}  // namespace ortet::internal
