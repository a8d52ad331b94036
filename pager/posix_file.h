#pragma once

#include <filesystem>
#include <memory>

#include "pager/file_system.h"

namespace ortet::pager {

std::unique_ptr<File> OpenPosixFile(const std::filesystem::path& path, bool writable);

}  // namespace ortet::pager
