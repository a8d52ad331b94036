// Every decoder accepts only the one encoding of a value: what it accepts encodes to the same
// bytes. The input is a line that names columns or a printable scheme, and then the bytes.
#include <optional>
#include <tuple>

#include "ortet/datum.h"
#include "ortet/printable.h"
#include "ortet/tuple.h"
#include "tests/fuzz/fuzzer.h"
#include "tools/formats/tuple_json.h"
#include "tools/frame/failure.h"

namespace ortet {
namespace {

// Any byte names a column, so that no mutation is wasted: "a" is int, and "A" is int desc.
Columns ColumnsOf(std::string_view letters) {
  constexpr int kTypes = static_cast<int>(ColumnType::kTuple);
  Columns columns;
  for (const char letter : letters.substr(0, 8)) {
    const auto type = static_cast<ColumnType>(((letter - 1) & 0x1f) % kTypes + 1);
    columns.push_back({type, (letter & 0x20) == 0});
  }
  return columns;
}

void FuzzAsText(std::string_view bytes, const Columns& columns, Layout layout) {
  tools::Text json;
  bool accepted = true;
  try {
    WriteTuple(json, bytes, columns, layout);
  } catch (const tools::Failure&) {
    accepted = false;
  }
  if (!columns.empty()) {
    const auto check = layout == Layout::kKey ? CheckKey : CheckValue;
    Require(check(bytes, columns).ok() == accepted, "the check and the reader agree");
  }
  if (!accepted) return;

  // JSON does not show a column's direction, so only declared columns keep it.
  static tools::JsonParser parser;
  std::string again;
  AppendTuple(parser.Parse(json.view()), columns, layout, again);
  tools::Text json_again;
  WriteTuple(json_again, again, columns, layout);
  Require(json_again.view() == json.view(), "JSON loses no value");
  Require(columns.empty() || again == bytes, "JSON gives the bytes back");
  Require(layout == Layout::kValue || Datum::DecodeKey(bytes).ok(), "any key has data");
}

template <typename Codec>
void FuzzTyped(std::string_view bytes) {
  const auto decoded = Codec::Decode(bytes);
  Require(!decoded.ok() || Codec::Encode(*decoded) == bytes, "a typed tuple has one encoding");
}

template <typename Scheme>
void FuzzPrintable(std::string_view name, std::string_view text) {
  // In a trimmed scheme each byte can stand for 94 digits, and huge numbers would take all the
  // time.
  if (text.size() > 64 && name.find("_trim") != name.npos) return;
  const auto scheme = Scheme::Parse(name);
  if (!scheme.ok()) return;
  const auto number = scheme->Decode(text);
  if (!number.ok()) return;
  const auto again = scheme->Encode(*number);
  Require(again.ok() && *again == text, "a printable number has one encoding");
}

}  // namespace
}  // namespace ortet

void Fuzz(std::string_view input) {
  using namespace ortet;
  const std::string_view first_line = input.substr(0, input.find('\n'));
  const std::string_view bytes = input.substr(std::min(input.size(), first_line.size() + 1));
  const Columns columns = ColumnsOf(first_line);
  FuzzAsText(bytes, columns, Layout::kKey);
  if (!columns.empty()) FuzzAsText(bytes, columns, Layout::kValue);
  Datum::DecodeKey(bytes).IgnoreError();
  FuzzTyped<Key<Desc<int32_t>, std::optional<double>, Bytes>>(bytes);
  FuzzTyped<Key<BigInt, Desc<Decimal>, std::tuple<std::optional<bool>, Bytes>>>(bytes);
  FuzzTyped<Value<uint64_t, std::optional<Bytes>, float, Uuid>>(bytes);
  FuzzPrintable<PrintableScheme>(first_line, bytes);
  FuzzPrintable<CompositeScheme>(first_line, bytes);
}
