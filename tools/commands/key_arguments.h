#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ortet/column.h"
#include "ortet/schema.h"
#include "tools/formats/json.h"
#include "tools/frame/command.h"
#include "tools/frame/text.h"

namespace ortet::tools {

// Turns the keys, values and ids on a command line into stored bytes: JSON where there are columns,
// and otherwise plain text, or hex after --hex. All throw Failure if the text does not fit.
class KeyArguments {
 public:
  void Declare(Syntax& syntax);

  std::string Key(std::string_view text, std::span<const Column> columns);
  std::string KeyPrefix(std::string_view text, std::span<const Column> columns);
  std::string Value(std::string_view text, std::span<const Column> columns);
  std::string Raw(std::string_view text) const;

  // Calls `use` with the id as an integer or as bytes, and returns its result.
  template <typename Use>
  auto WithId(std::string_view text, IdType type, Use use) const {
    return type == IdType::kInteger ? use(ParseUint64(text)) : use(std::string_view(Raw(text)));
  }

  // From here on, raw bytes are taken as they are.
  void StopDecodingHex() { hex_ = false; }

  // An argument as a key, a value or their first columns. A word, and what stands without quotes
  // in an array, is read as its column's type. The result is valid until the next call of either
  // function, and borrows the argument.
  const Json& Read(std::string_view text, std::span<const Column> columns);
  const Json& Retype(const Json& json, std::span<const Column> columns);

 private:
  std::string Tuple(std::string_view text, std::span<const Column> columns, Layout layout);

  bool hex_ = false;
  JsonParser parser_;
  std::vector<Json> retyped_;
};

Failure KeyNotFound(std::string_view name, std::string_view key_argument);

}  // namespace ortet::tools
