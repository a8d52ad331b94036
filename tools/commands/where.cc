#include "tools/commands/where.h"

#include "tools/formats/tuple_json.h"

namespace ortet::tools {
namespace {

// Numbers are read as load would store them, so 0.1 equals a double column's 0.1. One that an int
// column cannot hold, such as 2.5, stays exact and is compared by value.
Constant TypedConstant(const Json& json, const Columns& columns) {
  std::string key;
  try {
    AppendKeyPrefix(json, columns, key);
  } catch (const Failure& misfit) {
    Columns wider = columns;
    for (Column& column : wider) {
      if (column.type == ColumnType::kInt) column.type = ColumnType::kDecimal;
    }
    key.clear();
    try {
      AppendKeyPrefix(json, wider, key);
    } catch (const Failure&) {
      throw Failure(misfit);
    }
  }
  return Must(Datum::DecodeKey(key));
}

std::vector<Constant> ListOfConstants(std::string_view text, const Columns& columns,
                                      KeyArguments& keys) {
  constexpr char kUsage[] = R"(`in` takes a JSON array, such as '[1,2]' or '["a","b"]')";
  JsonParser parser;
  const Json* list = nullptr;
  try {
    list = &parser.Parse(text, JsonParser::Words::kAny);
  } catch (const Failure& failure) {
    throw failure.At(kUsage);
  }
  if (list->kind != Json::Kind::kArray) throw BadInput(kUsage + (", not " + list->Describe()));
  std::vector<Constant> constants;
  for (const Json& item : *list) {
    if (!columns.empty()) {
      constants.push_back(TypedConstant(keys.Retype(item, columns), columns));
    } else if (item.kind != Json::Kind::kArray && item.kind != Json::Kind::kObject) {
      constants.push_back({Bytes{keys.Raw(item.text)}});
    } else {
      throw BadInput("a raw key is a string, not " + item.Describe());
    }
  }
  return constants;
}

}  // namespace

Condition ParseCondition(std::string_view op_name, std::string_view value, const Columns& columns,
                         KeyArguments& keys) {
  const Op op = Must(ParseOp(op_name));
  if (op == Op::kIn) return {op, ListOfConstants(value, columns, keys)};
  if (columns.empty()) return {op, {{Bytes{keys.Raw(value)}}}};
  if (op != Op::kLike && op != Op::kILike) {
    return {op, {TypedConstant(keys.Read(value, columns), columns)}};
  }

  // A pattern is text even where it could be a number.
  const Json* json = &keys.Read(value, {});
  if (json->kind == Json::Kind::kArray && json->size == 1) json = &*json->begin();
  return {op, {{json->kind == Json::Kind::kString ? json->text : value}}};
}

}  // namespace ortet::tools
