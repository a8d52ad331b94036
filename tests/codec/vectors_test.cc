// vectors/tuple.jsonl was generated with the fdb-tuple package. The other two files came with the
// specification of the encodings.
#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "codec/hex.h"
#include "ortet/printable.h"
#include "tools/formats/tuple_json.h"

namespace ortet {
namespace {

using tools::Json;

const Json& Field(const Json& object, std::string_view name) {
  for (const Json& field : object) {
    if (field.name == name) return field;
  }
  throw std::out_of_range(std::string(name));
}

std::vector<std::string> Strings(const Json& array) {
  std::vector<std::string> strings;
  for (const Json& element : array) strings.emplace_back(element.text);
  return strings;
}

template <typename Check>
void ForEachVector(const std::string& name, Check check) {
  std::ifstream file("vectors/" + name);
  tools::JsonParser parser;
  int lines = 0;
  for (std::string line; std::getline(file, line); ++lines) {
    SCOPED_TRACE(line.substr(0, 200));
    check(parser.Parse(line));
  }
  EXPECT_GT(lines, 40) << name << " is missing or cut short";
}

std::string HexOf(const Json& tuple, const Columns& columns) {
  std::string bytes;
  AppendTuple(tuple, columns, Layout::kKey, bytes);
  return internal::ToHex(bytes);
}

void CheckTuple(const Json& vector, const Columns& columns) {
  const std::string_view hex = Field(vector, "hex").text;
  EXPECT_EQ(HexOf(Field(vector, "tuple"), columns), hex);
  tools::Text decoded;
  WriteTuple(decoded, *internal::FromHex(hex), columns, Layout::kKey);
  tools::JsonParser parser;
  EXPECT_EQ(HexOf(parser.Parse(decoded.view()), columns), hex);
}

TEST(Vectors, TuplesAreFoundationDbs) {
  ForEachVector("tuple.jsonl", [](const Json& vector) { CheckTuple(vector, {}); });
}

TEST(Vectors, DecimalsAndDescendingColumnsMatch) {
  ForEachVector("tuple_extensions.jsonl", [](const Json& vector) {
    CheckTuple(vector, ParseColumns(Field(vector, "types")));
  });
}

TEST(Vectors, PrintableSchemesMatchBothWays) {
  ForEachVector("printable.jsonl", [](const Json& vector) {
    std::string name(Field(vector, "scheme").text);
    const Json& input = Field(vector, "input");
    const std::string_view encoded = Field(vector, "encoded").text;
    if (name == "composite") {
      name = absl::StrJoin(Strings(Field(vector, "fields")),
                           std::string(Field(vector, "delimiter").text));
      const CompositeScheme scheme = CompositeScheme::Parse(name).value();
      EXPECT_EQ(scheme.Encode(Strings(input)).value(), encoded);
      EXPECT_EQ(scheme.Decode(encoded).value(), Strings(input));
      return;
    }
    if (name == "pad") name += Field(vector, "width").text;
    const PrintableScheme scheme = PrintableScheme::Parse(name).value();
    EXPECT_EQ(scheme.Encode(input.text).value(), encoded);
    EXPECT_EQ(scheme.Decode(encoded).value(), input.text);
  });
}

}  // namespace
}  // namespace ortet
