#include "pager/opening.h"

#include <array>
#include <format>
#include <utility>

#include "pager/base/error.h"
#include "pager/base/format.h"
#include "pager/headers/headers.h"
#include "pager/os/file_lock.h"
#include "pager/os/naming.h"

namespace ortet::pager {
namespace {

void CheckMount(const File& file, const std::filesystem::path& path, const Options& options) {
  if (options.single_machine) return;
  const Mount mount = file.mount();
  if (mount.shared_as.empty()) return;
  throw Error(
      absl::StatusCode::kFailedPrecondition,
      std::format("{} is on {}, where machines cannot see each other's commits; use a local "
                  "disk, or the option single_machine if no other machine opens it",
                  path.string(), mount.shared_as));
}

// Whether the file is empty, or is what a power cut can leave of filling an empty one: it has its
// full size, and some sectors are still zeros.
bool IsBlank(const File& file) {
  const uint64_t size = file.Size();
  if (size != BytesIn(kFirstDataPage)) return size == 0;
  const std::string wanted = EmptyFile();
  std::string content(size, '\0');
  file.Read(0, content);
  for (size_t at = 0; at < size; at += kSectorSize) {
    const std::string_view sector = std::string_view(content).substr(at, kSectorSize);
    const bool is_zeros = sector.find_first_not_of('\0') == std::string_view::npos;
    if (!is_zeros && sector != std::string_view(wanted).substr(at, kSectorSize)) return false;
  }
  return content != wanted;
}

// In place, so that the file keeps its owner, mode and links.
void FillIfBlank(File& file) {
  if (file.Size() > BytesIn(kFirstDataPage)) return;
  // Another handle may have filled it, and yet fail to flush it.
  if (!IsBlank(file) && !IsHeld(file, locks::kRecovery)) return;
  const FileLock lock = LockForRecovery(file);
  // A file that was emptied under open handles is damaged, not new.
  if (!IsBlank(file) || IsHeld(file, locks::kVoucher)) return;
  const std::string content = EmptyFile();
  try {
    file.Truncate(content.size());
    if (file.Size() != content.size()) return;  // The kernel's own files always seem empty.
    file.Write(0, std::array{std::string_view(content)});
    file.Flush();
  } catch (const Error&) {
    file.Truncate(0);
    throw;
  }
}

void PrepareToWrite(File& file) {
  FillIfBlank(file);
  // Its creator may have died before it flushed the name. By the first commit, this process may be
  // unable to reach the directory.
  if (ReadHeaders(file).newest().id == TxnId{}) file.FlushName();
}

}  // namespace

void OpenOrCreate(const std::filesystem::path& path, const Options& options,
                  FileSystem& file_system, const std::function<void(std::unique_ptr<File>)>& use) {
  const bool writable = !options.read_only;
  const auto try_to_use = [&](std::unique_ptr<File> file, bool is_ours) {
    CheckMount(*file, path, options);
    LockShared(*file, locks::kOpenHandle);
    if (!is_ours && (IsHeld(*file, locks::kNaming) || !file->SizeIfInPlace())) return false;
    if (writable) PrepareToWrite(*file);
    use(std::move(file));
    return true;
  };
  AwaitNaming(path, [&] {
    if (writable && options.create) {
      if (auto file = OpenIfPresent(path, true, file_system)) {
        return try_to_use(std::move(file), false);
      }
      const auto use_new = [&] { try_to_use(file_system.Open(path, true), true); };
      if (file_system.Create(path, EmptyFile(), options.permissions, use_new)) return true;
    }
    return try_to_use(file_system.Open(path, writable), false);
  });
}

}  // namespace ortet::pager
