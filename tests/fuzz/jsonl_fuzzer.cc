#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/round_trip.h"
#include "tools/formats/jsonl_reader.h"
#include "tools/formats/jsonl_writer.h"

void Fuzz(std::string_view input) {
  using namespace ortet::tools;
  RequireRoundTrip({LoadJsonl, DumpJsonl}, input);
}
