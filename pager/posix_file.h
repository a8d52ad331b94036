#pragma once

#include <filesystem>
#include <memory>

#include "pager/file_system.h"

namespace ortet::pager {

// Errors call the file `name`.
std::unique_ptr<File> OpenPosixFile(const std::filesystem::path& path, bool writable,
                                    const std::filesystem::path& name);

}  // namespace ortet::pager
