#pragma once

#include <filesystem>
#include <memory>

#include "pager/os/descriptor.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

// Errors call the file `name`.
std::unique_ptr<File> OpenPosixFile(const std::filesystem::path& path, bool writable,
                                    const std::filesystem::path& name);

// Where the file is or would be, once symbolic links are followed, even ones that dangle.
std::filesystem::path FollowLinks(std::filesystem::path path);
std::filesystem::path DirectoryOf(const std::filesystem::path& path);

// Makes durable the file, its count of links, and its entry at `path`.
void FlushNameOf(const Descriptor& file, const std::filesystem::path& path);

// `command` is one of fcntl's. False, with errno set, on failure.
bool SetLock(const Descriptor& file, int command, ByteRange range, LockMode mode);

}  // namespace ortet::pager
