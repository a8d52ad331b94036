// Getting from a path to a file that a handle may use, beside others who open, create or replace
// it.
//
// A handle locks kOpenHandle and then looks for kNaming. Whoever would take a file's name away
// locks kNaming and then looks for any other lock. So at least one of them sees the other. Both
// locks are shared, and so need only read permission.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "pager/file_system.h"
#include "pager/options.h"

namespace ortet::pager {

// Opens or creates the file and calls `use`. If that throws, a file that this made is removed.
void OpenOrCreate(const std::filesystem::path& path, const Options& options,
                  FileSystem& file_system, const std::function<void(std::unique_ptr<File>)>& use);

// Null if there is no such file.
std::unique_ptr<File> OpenIfPresent(const std::filesystem::path& path, bool writable,
                                    FileSystem& file_system);

// Keeps handles from opening the file at `path`, if there is one, for as long as the result lives.
// Throws Unavailable if one has it open.
std::unique_ptr<File> ClaimName(const std::filesystem::path& path, FileSystem& file_system);

}  // namespace ortet::pager
