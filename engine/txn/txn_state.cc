#include "engine/txn/txn_state.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "codec/quote.h"
#include "engine/base/pool.h"

namespace ortet::internal {
namespace {

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

struct GiveBack {
  void operator()(TxnState* state) const { Pool<TxnState>::Give(state); }
};
using Taken = std::unique_ptr<TxnState, GiveBack>;

}  // namespace

TxnHandle TxnState::Start() {
  failed_ = inherited_ = false;
  tracks_views_ = write_ != nullptr || ViewCopies::wanted();
  return {this, generation_.load(std::memory_order_relaxed)};
}

TxnHandle TxnState::BeginRead(pager::Snapshot snapshot) {
  Taken state(Pool<TxnState>::Take());
  state->objects_.Reset(snapshot.pages());
  state->snapshot_ = std::move(snapshot);
  return state.release()->Start();
}

TxnHandle TxnState::BeginWrite(std::unique_ptr<pager::Transaction> txn, Durability durability) {
  Taken state(Pool<TxnState>::Take());
  state->write_ = std::make_unique<WriteState>(std::move(txn), durability, state->objects_);
  return state.release()->Start();
}

void TxnState::Commit(const WriteTxn& txn) {
  const absl::Cleanup end = [&] { End(Access::HandleOf(txn)); };
  WriteState& write = Of(txn).write_state();
  if (write.in_callback) Refuse("a Write callback commits by returning OK", kFailedPrecondition);
  write.savepoints.Release(0);
  write.editor.Commit(write.durability);
}

void TxnState::End(const TxnHandle& handle) {
  if (!IsLive(handle)) return;
  if (handle.state->write_ && handle.state->write_->in_callback) {
    return handle.state->Fail({kFailedPrecondition, "a Write callback tried to end it"});
  }
  const Taken state(handle.state);
  Advance(state->generation_);
  Advance(state->version_);
  state->view_copies_.Clear();
  state->write_.reset();
  state->snapshot_ = {};
}

TxnHandle TxnState::EndCallback() {
  write_->in_callback = false;
  view_copies_.Clear();
  Advance(generation_);
  Advance(version_);
  return {this, generation_.load(std::memory_order_relaxed)};
}

TxnState& TxnState::ForRollback(const TxnHandle& handle) {
  if (!IsLive(handle) || handle.state->inherited_) ThrowUnusable(handle);
  if (handle.state->write_) handle.state->write_->txn->NoteUse();
  return *handle.state;
}

void TxnState::RollBackTo(size_t depth) {
  failed_ = false;
  Write(nullptr, [&](Editor&) { write_->savepoints.RollBackTo(depth); });
}

void TxnState::ThrowUnusable(const TxnHandle& handle) {
  if (!IsLive(handle)) Refuse("the transaction has ended", kFailedPrecondition);
  if (handle.state->inherited_) {
    Refuse("the transaction belongs to the process that forked this one", kFailedPrecondition);
  }
  const Error& cause = *handle.state->failure_;
  Refuse(std::string("an earlier call in this transaction failed: ") + cause.what(), cause.code());
}

void TxnState::ThrowDropped() {
  Refuse("the table or index was dropped, or its creation rolled back", kFailedPrecondition);
}

void TxnState::ThrowOnlyReads() { Refuse("a read transaction cannot write", kFailedPrecondition); }

void TxnState::Fail(Error cause) {
  failure_ = std::move(cause);
  failed_ = true;
  Advance(version_);
}

void TxnState::NoteIfDamage(Error& error, const OpenObject* object) {
  if (!error.is_damage() || failed_) return;
  // First, since copying and naming the error may run out of memory.
  if (write_) Fail({error.code(), ""});
  if (object != nullptr) error.BlameObject(Quote(object->name));
  if (write_) failure_ = error;
}

void TxnState::NoteFailedEdit(const OpenObject* object) {
  try {
    throw;
  } catch (Error& error) {
    NoteIfDamage(error, object);
    if (failed_ || error.is_refusal()) return;
    Fail({error.code(), ""});
    failure_ = error;
  } catch (const std::bad_alloc&) {
    Fail(CaughtError());
  }
}

void TxnState::ApplyGathered(OpenObject& object) {
  Edit(&object, [&](Editor& editor) { editor.ApplyGathered(object); });
}

std::vector<ObjectInfo> TxnState::DescribeAll() {
  if (write_) {
    Edit(nullptr, [](Editor& editor) { editor.ApplyAllGathered(GatheredWrites::Pages::kKept); });
  }
  return Read(nullptr, [&] { return objects_.DescribeAll(); });
}

void TxnState::OnFork() {
  failed_ = inherited_ = true;
  Advance(version_);
}

std::string_view TxnState::TrackView(std::string_view value) {
  if (write_) write_->has_views_out = true;
  return ViewCopies::wanted() ? view_copies_.Copy(value) : value;
}

void TxnState::ExpireViews() {
  write_->has_views_out = false;
  view_copies_.Clear();
}

}  // namespace ortet::internal
