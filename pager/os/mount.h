// Which file systems give all handles on a file one page cache and one set of locks.
#pragma once

#include <cstdint>
#include <istream>

#include "pager/os/descriptor.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

Mount MountOf(const Descriptor& file, FileId id);

// The same from statfs's type, the device, and the text of /proc/self/mountinfo.
Mount ClassifyMount(uint32_t type, uint64_t device, std::istream& mount_info);

}  // namespace ortet::pager
