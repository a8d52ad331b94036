#include "ortet/database.h"

#include "engine/access.h"
#include "engine/engine.h"
#include "engine/redo.h"

namespace ortet {
namespace internal {
namespace {

pager::Options PagerOptions(const Options& options) {
  return {.read_only = options.read_only,
          .create = options.create,
          .write_timeout = options.write_timeout,
          .memory_budget = options.memory_budget,
          .permissions = options.permissions,
          .on_background_error = options.on_background_error};
}

Database Wrap(std::shared_ptr<pager::Pager> pager, const Options& options) {
  return Access::Make<Database>(std::make_shared<Engine>(std::move(pager), options.durability));
}

}  // namespace

Engine& Engine::Of(const Database& database) {
  Engine* const engine = Access::EngineOf(database).get();
  if (engine == nullptr) {
    Refuse("the database has been moved from", absl::StatusCode::kFailedPrecondition);
  }
  return *engine;
}

WriteTxn Engine::BeginWrite(pager::Placement placement,
                            std::chrono::milliseconds already_waited) const {
  return Access::Make<WriteTxn>(
      TxnState::BeginWrite(pager_->BeginWrite(placement, already_waited), durability_));
}

absl::StatusOr<Database> OpenDatabase(const std::filesystem::path& path, const Options& options,
                                      pager::FileSystem& file_system) {
  return Guard([&] {
    return Wrap(pager::Pager::Open(path, PagerOptions(options), ReplayRecord, file_system),
                options);
  });
}

}  // namespace internal

using internal::Engine;
using internal::Guard;

Database::Database(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
Database::Database(Database&&) noexcept = default;
Database& Database::operator=(Database&&) noexcept = default;
Database::~Database() = default;

absl::StatusOr<Database> Database::Open(const std::filesystem::path& path, const Options& options) {
  return internal::OpenDatabase(path, options, pager::RealFileSystem());
}

absl::StatusOr<Database> Database::OpenInMemory(const Options& options) {
  return Guard([&] {
    return internal::Wrap(
        pager::Pager::OpenInMemory(internal::PagerOptions(options), internal::ReplayRecord),
        options);
  });
}

absl::StatusOr<ReadTxn> Database::BeginRead() const {
  return Guard([&] {
    return internal::Access::Make<ReadTxn>(
        internal::TxnState::BeginRead(Engine::Of(*this).pager().BeginRead()));
  });
}

absl::StatusOr<WriteTxn> Database::BeginWrite() {
  return Guard([&] { return Engine::Of(*this).BeginWrite(); });
}

absl::Status Database::Sync() {
  return Guard([&] { Engine::Of(*this).pager().Sync(); });
}

absl::StatusOr<DatabaseStats> Database::Stats() const {
  return Guard([&] {
    const pager::Stats stats = Engine::Of(*this).pager().GetStats();
    return DatabaseStats{.commits = stats.commits,
                         .flushes = stats.flushes,
                         .bytes_written = stats.bytes_written,
                         .file_bytes = stats.file_bytes,
                         .free_bytes = stats.free_bytes,
                         .pinned_bytes = stats.pinned_bytes,
                         .latest_commit = stats.latest_commit,
                         .oldest_snapshot = stats.oldest_snapshot,
                         .writer_active = stats.writer_active};
  });
}

absl::Status Database::Write(const WriteCallback& callback) {
  const absl::StatusOr<Engine*> engine = Guard([&] { return &Engine::Of(*this); });
  return engine.ok() ? (*engine)->writes().Write(callback) : engine.status();
}

std::future<absl::Status> Database::WriteAsync(WriteCallback callback) {
  absl::StatusOr<std::future<absl::Status>> queued =
      Guard([&] { return Engine::Of(*this).writes().WriteAsync(engine_, std::move(callback)); });
  if (queued.ok()) return *std::move(queued);
  std::promise<absl::Status> refusal;
  refusal.set_value(std::move(queued).status());
  return refusal.get_future();
}

}  // namespace ortet
