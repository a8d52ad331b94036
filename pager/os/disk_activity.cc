#include "pager/os/disk_activity.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>

namespace ortet::pager {

bool PagesAreBeingEvicted() {
  constexpr int kCallsPerSample = 16;
  constexpr int64_t kTellingFaults = 4;
  constexpr int kQuietSamples = 4;
  thread_local struct {
    int calls_left;
    int samples_left;
    int64_t faults;
    int64_t blocks_read;
  } last = {};

  if (--last.calls_left <= 0) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    // Reading ahead ends the faults but not the reads.
    const bool waited = usage.ru_majflt >= last.faults + kTellingFaults ||
                        (last.samples_left > 0 && usage.ru_inblock != last.blocks_read);
    last = {kCallsPerSample, waited ? kQuietSamples : std::max(last.samples_left - 1, 0),
            usage.ru_majflt, usage.ru_inblock};
  }
  return last.samples_left > 0;
}

}  // namespace ortet::pager
