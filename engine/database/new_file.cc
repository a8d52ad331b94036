#include "engine/database/new_file.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/errors.h"
#include "engine/database/engine.h"
#include "engine/txn/replay.h"
#include "ortet/database.h"
#include "pager/os/naming.h"

namespace ortet::internal {

NewFile::NewFile(std::filesystem::path path, bool replace, pager::FileSystem& file_system)
    : path_(std::move(path)), replace_(replace) {
  // Publishing decides, but this refuses before the work is done.
  if (Find(path_, file_system)) {
    if (!replace) ThrowTaken();
    pager::ClaimName(path_, file_system);
  }
  const Options options;
  file_ = file_system.Stage(path_, options.permissions);
  database_ = Access::Make<Database>(std::make_shared<Engine>(
      pager::Pager::OpenUnnamed(file_->Open(), options, ReplayRecord, file_system)));
}

std::optional<pager::FileId> NewFile::Find(const std::filesystem::path& path,
                                           pager::FileSystem& file_system) {
  const std::unique_ptr<pager::File> file = pager::OpenIfPresent(path, false, file_system);
  return file ? std::optional(file->id()) : std::nullopt;
}

void NewFile::Publish() {
  Engine::Of(*database_).Close();
  if (!file_->Publish(replace_)) ThrowTaken();
}

void NewFile::ThrowTaken() const {
  Refuse(absl::StrCat(path_.string(), " exists already"), absl::StatusCode::kAlreadyExists);
}

}  // namespace ortet::internal
