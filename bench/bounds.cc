// What the memory and the disk allow, with no engine in the way.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "bench/check.h"
#include "bench/trial.h"

namespace ortet::bench {
namespace {

constexpr size_t kBlockSize = 4096;
constexpr size_t kChunkSize = size_t{1} << 20;

// Every row's value, end to end.
class ValueArray {
 public:
  explicit ValueArray(const Dataset& data) : size_(data.spec().value_size) {
    Values values(size_);
    bytes_.reserve(data.rows() * size_);
    for (size_t row = 0; row < data.rows(); ++row) bytes_.append(values.For(row));
  }

  std::string_view operator[](size_t row) const { return {bytes_.data() + row * size_, size_}; }

 private:
  size_t size_;
  std::string bytes_;
};

Sample TouchValues(const Trial& trial, const KeyList& keys, bool backward = false) {
  std::shared_ptr<void>& kept = trial.fixture.open_stores[trial.directory];
  if (!kept) kept = std::make_shared<ValueArray>(trial.data);
  const auto& values = *static_cast<const ValueArray*>(kept.get());
  const auto digest_of = [&](auto touch) {
    Digest digest;
    for (size_t i = 0; i < keys.size(); ++i) {
      digest.Add(touch(keys[backward ? keys.size() - 1 - i : i].row));
    }
    return digest;
  };
  const Digest expected = digest_of([&](uint32_t row) { return trial.data.Touched(row); });
  const auto pass = [&] {
    Require(digest_of([&](uint32_t row) { return Touch(values[row]); }) == expected,
            "the array's values are wrong");
  };
  pass();
  return TimePasses(trial, keys.size(), pass);
}

void WriteAt(const File& file, std::string_view bytes, size_t offset) {
  Require(pwrite(file.descriptor(), bytes.data(), bytes.size(), offset) == std::ssize(bytes),
          "a write to the disk failed");
}

// Writes as many bytes as the keys and values have to a new file, and flushes it.
Sample WritePayload(const Trial& trial) {
  const ScratchDirectory directory(trial.directory);
  const File file(directory.path() / "payload", O_WRONLY | O_CREAT);
  Values chunk(kChunkSize);
  const size_t size = trial.data.payload_bytes();
  return TimeOnce(trial.data.rows(), [&] {
    for (size_t offset = 0; offset < size; offset += kChunkSize) {
      WriteAt(file, chunk.For(0).substr(0, size - offset), offset);
    }
    file.Flush();
  });
}

// Overwrites one block and flushes it, which is the least that a durable commit can do.
Sample FlushBlocks(const Trial& trial) {
  constexpr size_t kBlocks = 256;
  const ScratchDirectory directory(trial.directory);
  const File file(directory.path() / "log", O_WRONLY | O_CREAT);
  Values block(kBlockSize);
  for (size_t i = 0; i < kBlocks; ++i) WriteAt(file, block.For(0), i * kBlockSize);
  file.Flush();
  return TimeOnce(trial.operations, [&] {
    for (size_t i = 0; i < trial.operations; ++i) {
      WriteAt(file, block.For(i), i % kBlocks * kBlockSize);
      file.Flush();
    }
  });
}

}  // namespace

Suite BoundSuite() {
  const auto touch_probes = [](const Trial& trial) { return TouchValues(trial, trial.Probes()); };
  return {
      {"get", touch_probes},
      {"get_many", touch_probes},
      {"scan", [](const Trial& trial) { return TouchValues(trial, trial.data.sorted()); }},
      {"scan_backward",
       [](const Trial& trial) { return TouchValues(trial, trial.data.sorted(), true); }},
      {"insert", WritePayload},
      {"append", WritePayload},
      {"backup", WritePayload},
      {"commit_1", FlushBlocks},
  };
}

}  // namespace ortet::bench
