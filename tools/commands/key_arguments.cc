#include "tools/commands/key_arguments.h"

#include <algorithm>

#include "tools/formats/tuple_json.h"

namespace ortet::tools {
namespace {

bool IsSpelledAsText(ColumnType type) {
  return type == ColumnType::kString || type == ColumnType::kBytes || type == ColumnType::kUuid;
}

// Whether an argument for a string column is the string itself, though it reads as `json`.
bool IsPlainString(const Json& json, size_t columns) {
  if (json.kind != Json::Kind::kArray) return json.kind != Json::Kind::kString;
  if (columns > 1 && json.size > 1) return false;

  // "[draft]" is a string, while "[007]" is an array as "[7]" is.
  return std::ranges::any_of(std::span(&json + 1, json.descendants), [](const Json& inner) {
    return inner.kind == Json::Kind::kWord &&
           inner.text.find_first_not_of("0123456789") != std::string_view::npos;
  });
}

}  // namespace

void KeyArguments::Declare(Syntax& syntax) {
  syntax.Add("--hex", "Raw keys, values and ids are given in hex", hex_);
}

std::string KeyArguments::Key(std::string_view text, std::span<const Column> columns) {
  return Tuple(text, columns, Layout::kKey);
}

std::string KeyArguments::Value(std::string_view text, std::span<const Column> columns) {
  return Tuple(text, columns, Layout::kValue);
}

std::string KeyArguments::KeyPrefix(std::string_view text, std::span<const Column> columns) {
  if (columns.empty()) return Raw(text);
  std::string bytes;
  AppendKeyPrefix(Read(text, columns), columns, bytes);
  return bytes;
}

std::string KeyArguments::Tuple(std::string_view text, std::span<const Column> columns,
                                Layout layout) {
  if (columns.empty()) return Raw(text);
  std::string bytes;
  AppendTuple(Read(text, columns), columns, layout, bytes);
  return bytes;
}

std::string KeyArguments::Raw(std::string_view text) const {
  if (!hex_) return std::string(text);
  std::string bytes;
  AppendFromHex(text, bytes);
  return bytes;
}

const Json& KeyArguments::Read(std::string_view text, std::span<const Column> columns) {
  const Json word{.kind = Json::Kind::kString, .text = text};
  const Json* json = &word;
  try {
    json = &parser_.Parse(text, JsonParser::Words::kAny);
  } catch (const Failure&) {
    // A broken array would silently be a bound on the first column.
    if (columns.size() > 1 && text.starts_with("[\"")) throw;
  }
  if (columns.empty()) {
    if (json->kind == Json::Kind::kWord) json = &word;
  } else if (columns[0].type == ColumnType::kString && IsPlainString(*json, columns.size())) {
    if (json->kind == Json::Kind::kNull) Note(R"(null is read as a string; a null is '[null]')");
    json = &word;
  }
  return Retype(*json, columns);
}

const Json& KeyArguments::Retype(const Json& json, std::span<const Column> columns) {
  retyped_.assign(&json, &json + 1 + json.descendants);
  size_t at = json.kind == Json::Kind::kArray ? 1 : 0;
  for (const Column& column : columns) {
    if (at == retyped_.size()) break;
    Json& element = retyped_[at];
    const bool literal = element.kind == Json::Kind::kNumber || element.kind == Json::Kind::kBool;
    if (element.kind == Json::Kind::kWord || (literal && IsSpelledAsText(column.type))) {
      element.kind = Json::Kind::kString;
    }
    at += 1 + element.descendants;
  }
  return retyped_.front();
}

Failure KeyNotFound(std::string_view name, std::string_view key_argument) {
  return {ExitStatus::kNotFound, Quoted(name) + " has no key " + Quoted(key_argument)};
}

}  // namespace ortet::tools
