// Getting from a path to a file that a handle may use, creating it if need be.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "ortet/options.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

// Opens or creates the file and calls `use`. If that throws, a file that this made is removed.
void OpenOrCreate(const std::filesystem::path& path, const Options& options,
                  FileSystem& file_system, const std::function<void(std::unique_ptr<File>)>& use);

}  // namespace ortet::pager
