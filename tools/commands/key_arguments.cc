#include "tools/commands/key_arguments.h"

#include "tools/formats/tuple_json.h"

namespace ortet::tools {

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
  AppendKeyPrefix(AsJson(text), columns, bytes);
  return bytes;
}

std::string KeyArguments::Tuple(std::string_view text, std::span<const Column> columns,
                                Layout layout) {
  if (columns.empty()) return Raw(text);
  std::string bytes;
  AppendTuple(AsJson(text), columns, layout, bytes);
  return bytes;
}

std::string KeyArguments::Raw(std::string_view text) const {
  if (!hex_) return std::string(text);
  std::string bytes;
  AppendFromHex(text, bytes);
  return bytes;
}

const Json& KeyArguments::AsJson(std::string_view text) {
  try {
    return parser_.Parse(text);
  } catch (const Failure&) {
    word_ = {.kind = Json::Kind::kString, .text = text};
    return word_;
  }
}

Failure KeyNotFound(std::string_view name, std::string_view key_argument) {
  return {ExitStatus::kNotFound, Quoted(name) + " has no key " + Quoted(key_argument)};
}

}  // namespace ortet::tools
