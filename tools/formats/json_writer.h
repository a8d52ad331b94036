// Writes JSON without spaces. All control characters are escaped, DEL and C1 too.
#pragma once

#include <concepts>
#include <string_view>

#include "tools/frame/text.h"

namespace ortet::tools {

// Writes the string with its quotes. Requires UTF-8.
void WriteJsonString(Text& out, std::string_view text);

// For reports; it places the commas:
//
//   JsonWriter(out).BeginObject().Field("rows", 2).Key("names").BeginArray().Value("a")
//       .EndArray().EndObject();
class JsonWriter {
 public:
  explicit JsonWriter(Text& out) : out_(out) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }

  JsonWriter& Key(std::string_view name);

  // Text that is not UTF-8, such as a path, is written as Escaped shows it.
  JsonWriter& Value(std::string_view text);

  template <typename Number>
    requires std::integral<Number> || std::floating_point<Number>
  JsonWriter& Value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      NextValue().Write(number ? "true" : "false");
    } else {
      NextValue().WriteNumber(number);
    }
    return *this;
  }

  template <typename T>
  JsonWriter& Field(std::string_view name, const T& value) {
    return Key(name).Value(value);
  }

  // Where the caller writes one value itself.
  Text& NextValue();

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);

  Text& out_;
  bool needs_comma_ = false;
};

}  // namespace ortet::tools
