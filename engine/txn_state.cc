#include "engine/txn_state.h"

#include <utility>

#include "engine/pool.h"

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

TxnHandle TxnState::BeginWrite(std::unique_ptr<pager::Transaction> txn,
                               pager::Durability durability) {
  Taken state(Pool<TxnState>::Take());
  state->write_ = std::make_unique<WriteState>(std::move(txn), durability, state->objects_);
  return state.release()->Start();
}

void TxnState::End(const TxnHandle& handle) {
  if (!IsLive(handle)) return;
  if (handle.state->write_ && handle.state->write_->lent) {
    return handle.state->Fail(absl::FailedPreconditionError("a Write callback tried to end it"));
  }
  const Taken state(handle.state);
  Advance(state->generation_);
  Advance(state->version_);
  state->view_copies_.Clear();
  state->write_.reset();
  state->snapshot_ = {};
}

TxnHandle TxnState::TakeBack() {
  write_->lent = false;
  view_copies_.Clear();
  Advance(generation_);
  Advance(version_);
  return {this, generation_.load(std::memory_order_relaxed)};
}

absl::Status TxnState::CaughtStatusIn(const TxnHandle& handle) {
  absl::Status status = CaughtStatus();
  if (absl::IsDataLoss(status) && IsLive(handle) && handle.state->write_ &&
      !handle.state->failed_) {
    handle.state->Fail(status);
  }
  return status;
}

TxnState& TxnState::ForRollback(const TxnHandle& handle) {
  if (!IsLive(handle) || handle.state->inherited_) ThrowUnusable(handle);
  if (handle.state->write_) handle.state->write_->txn->NoteUse();
  return *handle.state;
}

void TxnState::ThrowUnusable(const TxnHandle& handle) {
  if (!IsLive(handle)) Refuse("the transaction has ended", kFailedPrecondition);
  if (handle.state->inherited_) {
    Refuse("the transaction belongs to the process that forked this one", kFailedPrecondition);
  }
  Refuse("an earlier call in this transaction failed: " + handle.state->failure_,
         handle.state->failure_code_);
}

void TxnState::ThrowDropped() {
  Refuse("the table or index was dropped, or its creation rolled back", kFailedPrecondition);
}

void TxnState::Fail(const absl::Status& cause) {
  failed_ = true;
  Advance(version_);
  failure_code_ = cause.code();
  failure_ = std::string(cause.message());
}

void TxnState::CatchUp(Object& object) {
  FailOnError([&](Editor& editor) { editor.CatchUp(object); });
}

ObjectInfo TxnState::Describe(Object& object) {
  if (write_) CatchUp(object);
  return object.entry.Describe(object.name);
}

std::vector<ObjectInfo> TxnState::DescribeAll() {
  if (write_) FailOnError([](Editor& editor) { editor.CatchUpAll(Editor::Pages::kKept); });
  return objects_.DescribeAll();
}

void TxnState::OnFork() {
  failed_ = inherited_ = true;
  Advance(version_);
}

std::string_view TxnState::TrackView(std::string_view value) {
  if (write_) write_->has_lent_views = true;
  return ViewCopies::wanted() ? view_copies_.Copy(value) : value;
}

}  // namespace ortet::internal
