#include "pager/handle.h"

#include <utility>

#include "pager/base/error.h"
#include "pager/headers/headers.h"

namespace ortet::pager {
namespace {

// A longer timeout could overflow the clock.
Options WithSaneTimeout(Options options) {
  if (auto& timeout = options.write_timeout) {
    *timeout = std::clamp<std::chrono::milliseconds>(*timeout, {}, std::chrono::years(100));
  }
  return options;
}

}  // namespace

Handle::Handle(std::unique_ptr<File> file, Options options, Replay replay, FileSystem& file_system)
    : options(WithSaneTimeout(std::move(options))),
      replay(std::move(replay)),
      file_system(file_system),
      storage(std::make_unique<Storage>(std::move(file))),
      background(file_system, this->options.on_background_error),
      readers(*storage, background, this->options, this->replay) {}

std::shared_ptr<Handle> Handle::Open(std::unique_ptr<File> file, bool has_name,
                                     const Options& options, Replay replay,
                                     FileSystem& file_system) {
  const std::shared_ptr<Handle> object(
      new Handle(std::move(file), options, std::move(replay), file_system));
  std::shared_ptr<Handle> handle(object.get(), [object](Handle*) {
    if (object->fork.inherited()) return Abandon(object);
    object->Close();
  });
  if (options.read_only) {
    handle->readers.Begin();  // So that a file that cannot be read fails to open.
    if (handle->storage->file().mount().is_overlayfs) {
      handle->overlayfs_watch.Start(*handle->storage);
    }
    return handle;
  }
  auto writer = std::make_unique<Writer>(*handle->storage, handle->readers, handle->background,
                                         has_name, handle->options);
  writer->Open(handle->replay);
  handle->readers.NoteVouching();
  handle->writer_ = std::move(writer);
  return handle;
}

void Handle::Release(std::shared_ptr<Handle> use) {
  releasing_thread_ = ThisThread();
  readers.KeepWhileRead(std::move(use));
  releasing_thread_ = 0;
  if (close_failure_) std::rethrow_exception(std::exchange(close_failure_, nullptr));
}

void Handle::Close() noexcept {
  background.Stop();
  std::exception_ptr failure;
  try {
    if (writer_) writer_->Close();
  } catch (...) {
    failure = std::current_exception();
  }
  writer_.reset();
  storage.reset();
  if (releasing_thread_ == ThisThread()) {
    close_failure_ = failure;
  } else if (failure) {
    background.RunReporting([&] { std::rethrow_exception(failure); });
  }
}

Writer& Handle::writer() {
  fork.Check();
  if (!writer_) {
    throw Error(absl::StatusCode::kFailedPrecondition, "the database is open read-only");
  }
  return *writer_;
}

Snapshot Handle::BeginRead() {
  return overlayfs_watch.active() ? overlayfs_watch.BeginRead(*storage, readers) : readers.Begin();
}

DatabaseStats Handle::GetStats() {
  fork.Check();
  Pins pins = readers.AllPins(kNever);
  const std::optional<TxnId> oldest = pins.OldestIn({}, kNever);
  const Snapshot snapshot = BeginRead();
  const View& view = View::Of(snapshot);
  // A damaged header may name any commit.
  for (const int which : {0, 1}) pins.Add(std::min(PeekHeaderId(*storage, which), view.id()));
  FreeSpace space;
  space.Begin(view.files(), view.state(), After(view.id()), pins, Placement::kAdjacent);
  const uint64_t reusable = space.CountReusable();
  return {.commits = writer_ ? writer_->commits() : 0,
          .flushes = storage->flushes(),
          .bytes_written = storage->bytes_written(),
          .file_bytes = storage->file().Size(),
          .free_bytes = BytesIn(reusable),
          .pinned_bytes = BytesIn(space.page_count() - space.used_pages() - reusable),
          .latest_commit = Number(view.id()),
          .oldest_snapshot = oldest.transform([](TxnId id) { return Number(id); }),
          .writer_active = writer_ ? writer_->turns().taken()
                                   : storage->file().FindLock(locks::kWriter).has_value()};
}

}  // namespace ortet::pager
