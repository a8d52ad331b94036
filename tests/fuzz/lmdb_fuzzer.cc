#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/round_trip.h"
#include "tools/formats/lmdb.h"

void Fuzz(std::string_view input) {
  using namespace ortet::tools;
  LmdbImport options{.name = "main"};
  if (input.size() % 4 == 0) options.ids = LmdbIds::kBigEndian;
  if (input.size() % 3 == 1) options.backslashes = Backslashes::kSingle;
  if (input.size() % 3 == 2) options.backslashes = Backslashes::kDoubled;
  RequireRoundTrip({[&](LineReader& lines, Loader& loader) { LoadLmdb(lines, loader, options); },
                    [](const auto& txn, auto objects, Output& out, Progress& progress) {
                      DumpLmdb(txn, objects, LmdbMain::kAsImported, out, progress);
                    }},
                   input);
}
