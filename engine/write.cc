#include "engine/access.h"
#include "engine/engine.h"
#include "ortet/database.h"

namespace ortet {

using internal::Engine;
using internal::Guard;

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
