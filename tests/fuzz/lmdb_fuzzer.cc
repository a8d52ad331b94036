#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/round_trip.h"
#include "tools/formats/lmdb.h"

void Fuzz(std::string_view input) {
  using namespace ortet::tools;
  LmdbImport options{"main", std::nullopt};
  if (input.size() % 4 == 0) options.id_order = std::endian::big;
  RequireRoundTrip({[&](Loader& loader) { return NewLmdbReader(loader, options); },
                    [](const auto& txn, auto objects, Output& out, Progress& progress) {
                      DumpLmdb(txn, objects, /*named=*/true, out, progress);
                    }},
                   input);
}
