// Reads JSON with every number kept as it was written, so that none is rounded.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace ortet::tools {

// One value. Those inside an array or object follow it in memory, and range-for visits them.
struct Json {
  // A word has no quotes and is not JSON, such as the NaN that Python writes.
  enum class Kind : uint8_t { kNull, kBool, kNumber, kWord, kString, kArray, kObject };

  struct Iterator {
    const Json& operator*() const { return *at; }
    void operator++() { at += 1 + at->descendants; }
    bool operator==(const Iterator&) const = default;

    const Json* at;
  };

  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + 1 + descendants}; }

  // For messages: `the number 1.5`, `an array`.
  std::string Describe() const;

  Kind kind = Kind::kNull;
  std::string_view text = {};  // A string's contents, or a number or literal as written.
  std::string_view name = {};  // Of an object's field.
  uint32_t size = 0;           // Of an array or object.
  uint32_t descendants = 0;
};

// Whether the text is NaN or an infinity, as JavaScript, Python or C writes it.
bool IsNonFinite(std::string_view text);

class JsonParser {
 public:
  enum class Words { kNonFinite, kAny };

  JsonParser();
  ~JsonParser();

  // The result is valid until the next call. Throws Failure unless the text is one JSON value.
  const Json& Parse(std::string_view text, Words words = Words::kNonFinite);

 private:
  class Simdjson;

  std::unique_ptr<Simdjson> simdjson_;
};

}  // namespace ortet::tools
