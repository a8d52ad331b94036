// Tuples, by way of the codec's lossless text for each scalar.
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "absl/strings/escaping.h"
#include "engine/c_api/boundary.h"
#include "ortet/tuple_text.h"

using namespace ortet::c_api;

using ortet::ColumnType;
using ortet::internal::Refuse;

struct ortet_codec {
  ortet::Columns columns;
  ortet::Layout layout;

  std::string encoded = {};
  std::vector<ortet_element> elements = {};
  std::string element_bytes = {};
};

namespace {

template <typename Number>
absl::Status AddNumber(ortet::TupleWriter& writer, ColumnType type, Number number) {
  if (std::isnan(number)) return writer.Add(type, "NaN");
  if (std::isinf(number)) return writer.Add(type, number < 0 ? "-Infinity" : "Infinity");
  std::array<char, 32> text;
  return writer.Add(type, {text.data(), std::to_chars(text.begin(), text.end(), number).ptr});
}

absl::Status Add(ortet::TupleWriter& writer, const ortet_element& element) {
  switch (element.kind) {
    case ORTET_NULL:
      return writer.AddNull();
    case ORTET_INT:
      return AddNumber(writer, ColumnType::kInt, element.integer);
    case ORTET_BOOL:
      return writer.Add(ColumnType::kBool, element.integer != 0 ? "true" : "false");
    case ORTET_FLOAT:
      return AddNumber(writer, ColumnType::kFloat, element.real);
    case ORTET_DOUBLE:
      return AddNumber(writer, ColumnType::kDouble, element.real);
    case ORTET_STRING:
      return writer.Add(ColumnType::kString, View(element.bytes));
    case ORTET_BYTES:
      return writer.Add(ColumnType::kBytes,
                        absl::BytesToHexString(std::string(View(element.bytes))));
    case ORTET_BIG_INT:
      return writer.Add(ColumnType::kInt, View(element.bytes));
    case ORTET_DECIMAL:
      return writer.Add(ColumnType::kDecimal, View(element.bytes));
    case ORTET_UUID:
      return writer.Add(ColumnType::kUuid, View(element.bytes));
    case ORTET_BEGIN_TUPLE:
      return writer.BeginTuple();
    case ORTET_END_TUPLE:
      return writer.EndTuple();
    default:
      Refuse("no element has the kind " + std::to_string(element.kind));
  }
}

template <typename Number>
std::optional<Number> NumberOf(std::string_view text) {
  Number number;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

ortet_element Plain(int kind, int64_t integer = 0, double real = 0) {
  return {kind, integer, real, {}};
}

// Appends the element's bytes to `kept`, which may yet move, and so gives only their size.
ortet_element ScalarOf(ColumnType type, std::string_view text, std::string& kept) {
  const auto keep = [&kept](int kind, std::string_view bytes) {
    kept += bytes;
    return ortet_element{kind, 0, 0, {nullptr, bytes.size()}};
  };
  switch (type) {
    case ColumnType::kInt:
      if (const auto number = NumberOf<int64_t>(text)) return Plain(ORTET_INT, *number);
      return keep(ORTET_BIG_INT, text);
    case ColumnType::kBool:
      return Plain(ORTET_BOOL, text == "true" ? 1 : 0);
    case ColumnType::kFloat:
      return Plain(ORTET_FLOAT, 0, NumberOf<float>(text).value());
    case ColumnType::kDouble:
      return Plain(ORTET_DOUBLE, 0, NumberOf<double>(text).value());
    case ColumnType::kBytes:
      return keep(ORTET_BYTES, absl::HexStringToBytes({text.data(), text.size()}));
    case ColumnType::kDecimal:
      return keep(ORTET_DECIMAL, text);
    case ColumnType::kUuid:
      return keep(ORTET_UUID, text);
    default:
      return keep(ORTET_STRING, text);
  }
}

ortet_element ElementOf(const ortet::TupleReader& reader, std::string& kept) {
  using Token = ortet::TupleReader::Token;
  if (reader.token() == Token::kScalar) return ScalarOf(reader.type(), reader.text(), kept);
  if (reader.token() == Token::kNull) return Plain(ORTET_NULL);
  return Plain(reader.token() == Token::kBeginTuple ? ORTET_BEGIN_TUPLE : ORTET_END_TUPLE);
}

}  // namespace

int ortet_codec_for_keys(const char* types, ortet_codec** codec) {
  return Create(codec, [&] { return ortet_codec{ColumnsOf(types), ortet::Layout::kKey}; });
}

int ortet_codec_for_values(const char* types, ortet_codec** codec) {
  return Create(codec, [&] { return ortet_codec{ColumnsOf(Given(types)), ortet::Layout::kValue}; });
}

int ortet_codec_encode(ortet_codec* codec, const ortet_element* elements, size_t count,
                       ortet_bytes* encoded) {
  return Call([&] {
    Given(codec)->encoded.clear();
    ortet::TupleWriter writer(codec->encoded, codec->columns, codec->layout);
    int depth = 0;
    for (const ortet_element& element : std::span(count > 0 ? Given(elements) : nullptr, count)) {
      Must(Add(writer, element));
      if (element.kind == ORTET_BEGIN_TUPLE) ++depth;
      if (element.kind == ORTET_END_TUPLE) --depth;
    }
    if (codec->layout == ortet::Layout::kValue || depth > 0) Must(writer.Finish());
    *Given(encoded) = ToC(codec->encoded);
  });
}

int ortet_codec_decode(ortet_codec* codec, ortet_bytes encoded, const ortet_element** elements,
                       size_t* count) {
  return Call([&] {
    Given(codec)->elements.clear();
    codec->element_bytes.clear();
    ortet::TupleReader reader(View(encoded), codec->columns, codec->layout);
    while (reader.Next()) codec->elements.push_back(ElementOf(reader, codec->element_bytes));
    Must(reader.status());
    const char* next = codec->element_bytes.data();
    for (ortet_element& element : codec->elements) {
      element.bytes.data = std::exchange(next, next + element.bytes.size);
    }
    *Given(elements) = codec->elements.data();
    *Given(count) = codec->elements.size();
  });
}

void ortet_codec_free(ortet_codec* codec) { delete codec; }
