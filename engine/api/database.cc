#include "ortet/database.h"

#include "engine/database/engine.h"
#include "engine/txn/txn_state.h"
#include "pager/os/process.h"

namespace ortet {
namespace internal {
namespace {

// By value, since a callback or the hook may destroy the Database meanwhile.
void CloseAndReport(std::shared_ptr<Engine> engine) noexcept {
  if (engine == nullptr) return;
  if (engine->pager().inherited()) return pager::Abandon(std::move(engine));
  engine->Report(&Engine::Close);
}

}  // namespace

}  // namespace internal

using internal::Engine;
using internal::Guard;

Database::Database(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}
Database::Database(Database&&) noexcept = default;

Database& Database::operator=(Database&& other) noexcept {
  if (this == &other) return *this;
  internal::CloseAndReport(engine_);
  engine_ = std::move(other.engine_);
  return *this;
}

Database::~Database() { internal::CloseAndReport(engine_); }

absl::Status Database::Close() {
  const std::shared_ptr<Engine> engine = engine_;  // A callback may destroy the Database.
  return Guard([&] {
    if (engine == nullptr || engine->Close()) return;
    internal::Refuse("queued writes wait for this thread's transaction, and will run once it ends",
                     absl::StatusCode::kFailedPrecondition);
  });
}

absl::StatusOr<Database> Database::Open(const std::filesystem::path& path, const Options& options) {
  return Guard([&] { return Engine::Open(path, options); });
}

absl::StatusOr<Database> Database::OpenInMemory(const Options& options) {
  return Guard([&] { return Engine::OpenInMemory(options); });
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
  return Guard([&] { return Engine::Of(*this).pager().GetStats(); });
}

absl::Status Database::Write(const WriteCallback& callback) {
  const auto engine = Guard([&] { return Engine::Of(*this).shared_from_this(); });
  return engine.ok() ? (*engine)->writes().Write(callback) : engine.status();
}

std::future<absl::Status> Database::WriteAsync(WriteCallback callback) {
  absl::StatusOr<std::future<absl::Status>> queued = Guard([&] {
    return Engine::Of(*this).shared_from_this()->writes().WriteAsync(std::move(callback));
  });
  if (queued.ok()) return *std::move(queued);
  std::promise<absl::Status> refusal;
  refusal.set_value(std::move(queued).status());
  return refusal.get_future();
}

}  // namespace ortet
