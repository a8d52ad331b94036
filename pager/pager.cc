#include "pager/pager.h"

#include "absl/strings/str_cat.h"
#include "pager/handle.h"
#include "pager/headers.h"

namespace ortet::pager {
namespace {

// What has to be in place before a Draft starts, and to outlast it.
struct Tenure {
  Tenure(std::shared_ptr<Handle> owner, TurnQueue::Timeout timeout)
      : handle(std::move(owner)),
        writer(handle->writer()),
        turn(writer.turns(), timeout),
        base(writer.CatchUp()) {}

  const std::shared_ptr<Handle> handle;
  Writer& writer;
  const TurnQueue::Turn turn;
  const Head base;
};

class WriteTransaction final : private Tenure, public Draft {
 public:
  WriteTransaction(std::shared_ptr<Handle> owner, Placement placement, TurnQueue::Timeout timeout)
      : Tenure(std::move(owner), timeout),
        Draft(writer.PlanAfter(base, placement), writer.space()) {}

  ~WriteTransaction() override {
    if (!committed_ && !handle->fork.inherited()) writer.Abort(base);
  }

  Page* Writable(PageRef ref) override {
    turn.NoteUse();
    return Draft::Writable(ref);
  }

  void Commit(const Root& root, std::optional<std::string_view> record,
              Durability durability) override {
    handle->fork.Check();
    turn.NoteUse();
    writer.Commit(base, *this, root, record, durability);
    committed_ = true;
  }

 private:
  bool committed_ = false;
};

std::unique_ptr<File> OpenOrCreate(const std::filesystem::path& path, const Options& options,
                                   FileSystem& file_system) {
  try {
    return file_system.Open(path, !options.read_only);
  } catch (const Error& error) {
    if (error.code() != absl::StatusCode::kNotFound || options.read_only || !options.create) throw;
  }
  file_system.Create(path, EmptyFile(), options.permissions);
  return file_system.Open(path, true);
}

}  // namespace

std::shared_ptr<Pager> Pager::Open(const std::filesystem::path& path, const Options& options,
                                   Replay replay, FileSystem& file_system) {
  std::unique_ptr<File> file = OpenOrCreate(path, options, file_system);
  std::error_code no_working_directory;
  const std::filesystem::path absolute = std::filesystem::absolute(path, no_working_directory);
  try {
    return std::make_shared<Pager>(Handle::Open(std::move(file),
                                                no_working_directory ? path : absolute, options,
                                                std::move(replay), file_system));
  } catch (const Error& error) {
    if (error.code() != absl::StatusCode::kDataLoss) throw;
    throw Error(error.code(), absl::StrCat(path.string(), ": ", error.what()));
  }
}

std::shared_ptr<Pager> Pager::OpenInMemory(const Options& options, Replay replay) {
  return OpenUnnamed(NewMemoryFile(), options, std::move(replay), RealFileSystem());
}

std::shared_ptr<Pager> Pager::OpenUnnamed(std::unique_ptr<File> file, const Options& options,
                                          Replay replay, FileSystem& file_system) {
  const std::string content = EmptyFile();
  file->Write(0, std::array{std::string_view(content)});
  return std::make_shared<Pager>(
      Handle::Open(std::move(file), {}, options, std::move(replay), file_system));
}

Pager::Pager(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

Pager::~Pager() {
  if (handle_->fork.inherited()) return;
  Readers& readers = handle_->readers;
  readers.KeepWhileRead(std::move(handle_));
}

Snapshot Pager::BeginRead() const {
  handle_->fork.Check();
  return handle_->readers.Begin();
}

std::unique_ptr<Transaction> Pager::BeginWrite(Placement placement,
                                               std::chrono::milliseconds already_waited) {
  TurnQueue::Timeout timeout = write_timeout();
  if (timeout) *timeout -= already_waited;
  return std::make_unique<WriteTransaction>(handle_, placement, timeout);
}

std::optional<std::chrono::milliseconds> Pager::write_timeout() const {
  return handle_->options.write_timeout;
}

void Pager::CheckMayWait() const {
  handle_->writer().turns().CheckNotHolder(handle_->options.write_timeout);
}

void Pager::Sync() {
  handle_->fork.Check();
  if (!handle_->options.read_only) handle_->writer().Sync();
}

Stats Pager::GetStats() const { return handle_->GetStats(); }

FileSystem& Pager::file_system() const { return handle_->file_system; }

FileId Pager::file_id() const { return handle_->storage.file().id(); }

void Pager::Post(std::function<void()> task) {
  handle_->fork.Check();
  handle_->file_system.Schedule({}, std::move(task));
}

void Pager::CheckNotInherited() const { handle_->fork.Check(); }

}  // namespace ortet::pager
