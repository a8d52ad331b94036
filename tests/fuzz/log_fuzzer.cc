// The input becomes the records in the log of a sample whose writer has died. They are framed with
// right checksums, so they reach the replay; then a byte of the log may be spoiled, to try the
// frames.
#include <fuzzer/FuzzedDataProvider.h>

#include "pager/headers/headers.h"
#include "pager/log/log.h"
#include "tests/engine/fixture.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/inspect/sample.h"

namespace ortet::test {
namespace {

std::string ImageWithOpenLog(const std::filesystem::path& path) {
  MakeSample(path);
  Database database = Must(Database::Open(path));
  for (int i = 0; i < 3; ++i) {
    Must(database.Write([](WriteTxn& txn) { return txn.NextInSequence("counter").status(); }));
  }
  return FileContent(path);
}

void ForgeLog(const std::filesystem::path& path, FuzzedDataProvider& input) {
  pager::Storage storage(pager::RealFileSystem().Open(path, true));
  pager::CommitState commit = pager::ReadHeaders(storage.file()).newest();
  Require(commit.log.open(), "the sample has a log");
  const uint64_t start = commit.log.end;
  const bool spoil = input.ConsumeIntegral<uint8_t>() == 1;
  const auto spoiled = input.ConsumeIntegral<uint8_t>();
  for (int records = 0; records < 8 && input.remaining_bytes() > 0; ++records) {
    const uint64_t durable = records % 2 == 0 ? start : commit.log.end;
    pager::AppendRecord(storage, commit, durable, input.ConsumeRandomLengthString(4000));
  }
  if (!spoil) return;
  storage.Write(pager::BytesIn(commit.log.ring.first) + (start + spoiled) % commit.log.capacity(),
                "?");
}

}  // namespace
}  // namespace ortet::test

void Fuzz(std::string_view bytes) {
  using namespace ortet::test;
  static const TemporaryDirectory directory;
  static const std::string crashed = ImageWithOpenLog(directory / "file");

  WriteFile(directory / "file", crashed);
  FuzzedDataProvider input(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  ForgeLog(directory / "file", input);
  ExerciseFile(directory / "file");
}
