#include "pager/pager.h"

#include <format>

#include "pager/handle.h"
#include "pager/headers/headers.h"
#include "pager/opening.h"

namespace ortet::pager {
namespace {

// A base class, so that the turn is taken before the Draft starts and outlasts it.
struct HeldTurn {
  HeldTurn(std::shared_ptr<Handle> owner, TurnQueue::Timeout timeout)
      : handle(std::move(owner)),
        writer(handle->writer()),
        turn(writer.turns(), timeout),
        base(writer.CatchUp()) {}

  const std::shared_ptr<Handle> handle;
  Writer& writer;
  const TurnQueue::Turn turn;
  const Tip base;
};

class WriteTransaction final : private HeldTurn, public Draft {
 public:
  WriteTransaction(std::shared_ptr<Handle> owner, Placement placement, TurnQueue::Timeout timeout)
      : HeldTurn(std::move(owner), timeout),
        Draft(writer.PlanAfter(base, placement), writer.space()) {
    turn_holder_ = &turn.holder();
  }

  ~WriteTransaction() override {
    if (!committed_ && !handle->fork.inherited()) writer.Abort(base);
  }

  void Commit(const Root& root, std::optional<std::string_view> record,
              Durability durability) override {
    handle->fork.Check();
    NoteUse();
    writer.Commit(base, *this, root, record, durability);
    committed_ = true;
  }

 private:
  bool committed_ = false;
};

}  // namespace

std::shared_ptr<Pager> Pager::Open(const std::filesystem::path& path, const Options& options,
                                   Replay replay, FileSystem& file_system) {
  try {
    std::shared_ptr<Pager> pager;
    OpenOrCreate(path, options, file_system, [&](std::unique_ptr<File> file) {
      pager = std::make_shared<Pager>(
          Handle::Open(std::move(file), true, options, std::move(replay), file_system));
    });
    return pager;
  } catch (const Error& error) {
    if (!error.is_damage()) throw;
    throw Error(error.code(), std::format("{}: {}", path.string(), error.what()));
  }
}

std::shared_ptr<Pager> Pager::OpenInMemory(const Options& options, Replay replay) {
  return OpenUnnamed(NewMemoryFile(), options, std::move(replay), RealFileSystem());
}

std::shared_ptr<Pager> Pager::OpenUnnamed(std::unique_ptr<File> file, const Options& options,
                                          Replay replay, FileSystem& file_system) {
  file->Write(0, std::array{std::string_view(EmptyFile())});
  return std::make_shared<Pager>(
      Handle::Open(std::move(file), false, options, std::move(replay), file_system));
}

Pager::Pager(std::shared_ptr<Handle> handle)
    : handle_(handle->shared_from_this()), use_(std::move(handle)) {}

Pager::~Pager() {
  if (!inherited()) RunReporting([this] { Close(); });
}

void Pager::Close() {
  CheckNotInherited();
  std::unique_lock lock(mutex_);
  std::shared_ptr<Handle> use = std::move(use_);
  lock.unlock();
  if (!use) return;
  std::exception_ptr failure;
  try {
    if (!use->options.read_only) use->writer().FlushDeferred();
  } catch (...) {
    failure = std::current_exception();
  }
  handle_->Release(std::move(use));
  if (failure) std::rethrow_exception(failure);
}

std::shared_ptr<Handle> Pager::TryUse() const {
  CheckNotInherited();
  const std::scoped_lock lock(mutex_);
  return use_;
}

std::shared_ptr<Handle> Pager::Use() const {
  std::shared_ptr<Handle> use = TryUse();
  if (!use) ThrowClosed();
  return use;
}

Snapshot Pager::BeginRead() const {
  handle_->fork.Check();
  if (handle_->overlayfs_watch.active()) [[unlikely]] {
    return Use()->BeginRead();
  }
  return handle_->readers.Begin();
}

std::unique_ptr<Transaction> Pager::BeginWrite(Placement placement,
                                               std::chrono::milliseconds already_waited) {
  TurnQueue::Timeout timeout = options().write_timeout;
  if (timeout) *timeout -= already_waited;
  return std::make_unique<WriteTransaction>(Use(), placement, timeout);
}

const Options& Pager::options() const { return handle_->options; }

void Pager::CheckMayWait() const {
  Use()->writer().turns().CheckNotHolder(options().write_timeout);
}

void Pager::CheckWritable() const { Use()->writer(); }

bool Pager::HoldsTurn() const {
  const std::shared_ptr<Handle> use = TryUse();
  return use && !use->options.read_only && use->writer().turns().IsHeldHere();
}

bool Pager::KeepsTurn() const {
  const std::shared_ptr<Handle> use = TryUse();
  return use && !use->options.read_only &&
         use->writer().turns().IsKeptHere(options().write_timeout);
}

void Pager::Sync() {
  const std::shared_ptr<Handle> use = Use();
  if (!use->options.read_only) use->writer().Sync();
}

void Pager::FlushDeferred() {
  const std::shared_ptr<Handle> use = TryUse();
  if (use && !use->options.read_only) use->writer().FlushDeferred();
}

DatabaseStats Pager::GetStats() const { return Use()->GetStats(); }

FileSystem& Pager::file_system() const { return handle_->file_system; }

FileId Pager::file_id() const { return Use()->storage->file().id(); }

void Pager::Post(std::function<void()> task) {
  handle_->fork.Check();
  handle_->file_system.Schedule({}, std::move(task));
}

void Pager::RunReporting(const std::function<void()>& task) const noexcept {
  handle_->background.RunReporting(task);
}

void Pager::CheckNotInherited() const { handle_->fork.Check(); }

bool Pager::inherited() const { return handle_->fork.inherited(); }

}  // namespace ortet::pager
