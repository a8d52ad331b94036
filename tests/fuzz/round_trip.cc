#include "tests/fuzz/round_trip.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ortet/database.h"
#include "tests/fuzz/require.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// A file in memory, the same each time, that holds just these bytes.
int FileWith(std::string_view bytes) {
  static const int file = memfd_create("text", 0);
  Require(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0 &&
              pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "memory takes the text");
  return file;
}

std::string LoadAndDump(const Format& format, std::string_view text) {
  // Nothing is committed, so every input meets an empty database.
  static Database database = Must(Database::OpenInMemory());
  WriteTxn txn = Must(database.BeginWrite());
  Loader loader(txn);
  LineReader lines(FileWith(text));
  format.load(lines, loader);

  const int file = FileWith("");
  Output out(file);
  Progress progress("dumping");
  format.dump(txn, Must(txn.List()), out, progress);
  out.Flush();
  lseek(file, 0, SEEK_SET);
  return ReadAll(file, SIZE_MAX);
}

}  // namespace

void RequireRoundTrip(const Format& format, std::string_view input) {
  std::string dump;
  try {
    dump = LoadAndDump(format, input);
  } catch (const Failure& failure) {
    return Require(failure.status() == ExitStatus::kBadInput, "bad input: " + failure.message());
  }
  Require(LoadAndDump(format, dump) == dump, "a dump loads and dumps to itself");
}

}  // namespace ortet::tools
