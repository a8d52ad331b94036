#pragma once

namespace ortet::pager {

// A page that has been verified was in memory once, but a file larger than memory loses pages
// again. Asking about each would slow hot reads, so readers ask this instead: whether the calling
// thread has lately been waiting for the disk. One call in many makes a system call.
bool PagesAreBeingEvicted();

}  // namespace ortet::pager
