// Keeps a file from losing its name while a handle has it open.
//
// A handle locks kOpenHandle and then looks for kNaming. Whoever would take a file's name away
// locks kNaming and then looks for any other lock. So at least one of them sees the other. Both
// locks are shared, and so need only read permission.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "pager/os/file_system.h"

namespace ortet::pager {

// Repeats `attempt` until it returns true. Throws Unavailable long after any naming would be over.
void AwaitNaming(const std::filesystem::path& path, const std::function<bool()>& attempt);

// Null if there is no such file.
std::unique_ptr<File> OpenIfPresent(const std::filesystem::path& path, bool writable,
                                    FileSystem& file_system);

// Keeps handles from opening the file at `path`, if there is one, for as long as the result lives.
// Throws Unavailable if one has it open.
std::unique_ptr<File> ClaimName(const std::filesystem::path& path, FileSystem& file_system);

}  // namespace ortet::pager
