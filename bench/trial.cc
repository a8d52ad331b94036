#include "bench/trial.h"

#include <future>
#include <vector>

namespace ortet::bench {

Sample TimeCold(const std::filesystem::path& directory, const std::function<void()>& body) {
  EvictDirectory(directory);
  const uint64_t read_before = BytesReadFromDisk();
  Sample sample = TimeOnce(1, body);
  sample.detail = BytesReadFromDisk() - read_before;
  return sample;
}

void RunThreads(size_t count, const std::function<void(size_t)>& body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, body, i));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace ortet::bench
