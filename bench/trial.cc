#include "bench/trial.h"

#include <future>
#include <vector>

namespace ortet::bench {

void RunThreads(size_t count, const std::function<void(size_t)>& body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, body, i));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace ortet::bench
