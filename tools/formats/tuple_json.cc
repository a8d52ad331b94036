#include "tools/formats/tuple_json.h"

#include <optional>

#include "ortet/tuple_text.h"
#include "tools/formats/json_writer.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

using Kind = Json::Kind;

bool IsNumeric(ColumnType type) {
  return type == ColumnType::kInt || type == ColumnType::kFloat || type == ColumnType::kDouble ||
         type == ColumnType::kDecimal;
}

bool Fits(Kind kind, ColumnType type) {
  if (type == ColumnType::kTuple) return kind == Kind::kArray;
  if (type == ColumnType::kBool) return kind == Kind::kBool;
  if (kind == Kind::kWord) return type == ColumnType::kFloat || type == ColumnType::kDouble;
  return kind == Kind::kString || (kind == Kind::kNumber && IsNumeric(type));
}

bool IsTagged(const Json& json) { return json.kind == Kind::kObject && json.size == 1; }

// The type that an element has where no column gives one. It is not null.
ColumnType OwnType(const Json& json) {
  switch (json.kind) {
    case Kind::kBool:
      return ColumnType::kBool;
    case Kind::kString:
      return ColumnType::kString;
    case Kind::kArray:
      return ColumnType::kTuple;
    case Kind::kWord:
      return ColumnType::kDouble;
    case Kind::kNumber:
      return json.text.find_first_of(".eE") == json.text.npos ? ColumnType::kInt
                                                              : ColumnType::kDouble;
    default:
      if (IsTagged(json)) {
        const auto column = ParseColumn((*json.begin()).name);
        if (column.ok() && !column->descending) return column->type;
      }
      throw BadInput("no column holds a JSON object; write it as an array or as a string");
  }
}

const char* HowToMend(const Json& misfit, ColumnType type) {
  if (misfit.kind == Kind::kWord) return ", only float and double; write null for a missing value";
  const bool scalar = misfit.kind == Kind::kNumber || misfit.kind == Kind::kBool;
  return scalar && Fits(Kind::kString, type) && !IsNumeric(type) ? "; write it in quotes" : "";
}

// A string may stand for any type, and a number for several.
int Certainty(std::optional<ColumnType> type) {
  if (!type) return 0;
  if (type == ColumnType::kString) return 1;
  return type == ColumnType::kDecimal ? 2 : 3;
}

void AddElement(TupleWriter& writer, const Json& json, size_t column) {
  if (json.kind == Kind::kNull) return Must(writer.AddNull());
  const bool tagged = json.kind == Kind::kObject;
  const std::optional<ColumnType> declared = writer.next_type();
  const ColumnType type = declared && !tagged ? *declared : OwnType(json);
  const Json& content = tagged ? *json.begin() : json;
  if (!Fits(content.kind, type)) {
    throw BadInput("column " + std::to_string(column) + ": " + content.Describe() +
                   " does not fit the type " + std::string(ToString(type)) +
                   HowToMend(content, type));
  }
  if (type != ColumnType::kTuple) return Must(writer.Add(type, content.text));
  Must(writer.BeginTuple());
  for (const Json& inner : content) AddElement(writer, inner, column);
  Must(writer.EndTuple());
}

// An array's elements, or a scalar alone.
struct Elements {
  explicit Elements(const Json& json) : json(json) {}

  Json::Iterator begin() const { return is_array() ? json.begin() : Json::Iterator{&json}; }
  Json::Iterator end() const { return json.end(); }
  size_t size() const { return is_array() ? json.size : 1; }
  bool is_array() const { return json.kind == Kind::kArray; }

  const Json& json;
};

void AppendElements(const Json& json, std::span<const Column> columns, Layout layout, size_t fewest,
                    std::string& out) {
  const Elements elements(json);
  if (elements.size() < fewest || (!columns.empty() && elements.size() > columns.size())) {
    throw BadInput(Counted(elements.size(), "column") + " given for " + ToString(columns));
  }
  TupleWriter writer(out, columns, layout);
  size_t column = 0;
  for (const Json& element : elements) AddElement(writer, element, ++column);
}

void WriteScalar(Text& out, ColumnType type, std::string_view text, bool declared) {
  // "NaN" and "Infinity" end in a letter.
  const bool bare = type == ColumnType::kBool || (IsNumeric(type) && text.back() <= '9');
  const bool tagged = !declared && type != ColumnType::kInt && type != ColumnType::kString &&
                      type != ColumnType::kBool && !(type == ColumnType::kDouble && bare);
  if (tagged) JsonWriter(out).BeginObject().Key(ToString(type));
  if (bare) {
    out.Write(text);
  } else {
    WriteJsonString(out, text);
  }
  if (tagged) out.Write('}');
}

}  // namespace

void AppendTuple(const Json& json, std::span<const Column> columns, Layout layout,
                 std::string& out) {
  AppendElements(json, columns, layout, columns.size(), out);
}

void AppendKeyPrefix(const Json& json, std::span<const Column> columns, std::string& out) {
  AppendElements(json, columns, Layout::kKey, 0, out);
}

void WriteTuple(Text& out, std::string_view bytes, std::span<const Column> columns, Layout layout) {
  using Token = TupleReader::Token;
  TupleReader reader(bytes, columns, layout);
  out.Write('[');
  int depth = 0;
  for (bool first = true; reader.Next(); first = reader.token() == Token::kBeginTuple) {
    if (!first && reader.token() != Token::kEndTuple) out.Write(',');
    switch (reader.token()) {
      case Token::kNull:
        out.Write("null");
        break;
      case Token::kScalar:
        WriteScalar(out, reader.type(), reader.text(), depth == 0 && !columns.empty());
        break;
      case Token::kBeginTuple:
        out.Write('[');
        ++depth;
        break;
      case Token::kEndTuple:
        out.Write(']');
        --depth;
        break;
    }
  }
  if (const absl::Status status = reader.status(); !status.ok()) {
    throw Failure(ExitStatus::kDamaged, std::string(status.message())).At("not a valid tuple");
  }
  out.Write(']');
}

void ColumnGuess::Observe(const Json& json) {
  typed_ = typed_ || json.kind != Kind::kString;
  const Elements elements(json);
  if (elements.size() == 0) throw BadInput("an empty array has no columns");
  if (seen_.size() < elements.size()) seen_.resize(elements.size());
  auto seen = seen_.begin();
  for (const Json& element : elements) {
    Seen& column = *seen++;
    if (element.kind == Kind::kNull) continue;
    const ColumnType type = element.kind == Kind::kNumber ? ColumnType::kDecimal : OwnType(element);
    if (Certainty(type) > Certainty(column.type)) column.type = type;
    column.non_finite = column.non_finite || IsNonFinite(element.text);
  }
}

Columns ColumnGuess::columns() const {
  Columns columns;
  if (!typed_) return columns;
  for (const auto& [type, non_finite] : seen_) {
    if (!type) {
      throw BadInput(R"(null does not tell a column's type; give the types in a "create" line)");
    }
    columns.push_back({type == ColumnType::kDecimal && non_finite ? ColumnType::kDouble : *type});
  }
  return columns;
}

Columns ParseColumns(const Json& names) {
  Columns columns;
  for (const Json& name : Elements(names)) {
    if (name.kind != Kind::kString) throw BadInput(name.Describe() + " is not a column's type");
    columns.push_back(Must(ParseColumn(name.text)));
  }
  if (columns.empty()) throw BadInput("the list of types is empty; leave it out for raw bytes");
  return columns;
}

void WriteColumns(Text& out, std::span<const Column> columns) {
  JsonWriter json(out);
  json.BeginArray();
  for (const Column& column : columns) json.Value(ToString(column));
  json.EndArray();
}

}  // namespace ortet::tools
