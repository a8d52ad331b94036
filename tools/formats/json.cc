// The only file that includes simdjson, which is slow to compile.
#include "tools/formats/json.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

constexpr int kMaxJsonDepth = 256;
constexpr size_t kMaxJsonValues = size_t{1} << 21;

bool IsJsonNumber(std::string_view text) {
  const auto take = [&text](char one, char other) {
    const bool found = text.starts_with(one) || text.starts_with(other);
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto take_digits = [&text] {
    const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    text.remove_prefix(count);
    return count > 0;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (take('e', 'E')) {
    take('+', '-');
    if (!take_digits()) return false;
  }
  return text.empty();
}

namespace ondemand = simdjson::ondemand;

Failure NotJson(std::string_view why) { return BadInput("not valid JSON: " + std::string(why)); }

Failure NotJson(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return NotJson("it is not UTF-8; convert it, such as with `iconv -f WINDOWS-1252 -t UTF-8`");
    case simdjson::UNCLOSED_STRING:
      return NotJson("a string is not closed");
    case simdjson::UNESCAPED_CHARS:
      return NotJson("a string holds a tab or other control character that is not escaped");
    case simdjson::STRING_ERROR:
      return NotJson(
          "a string holds a bad escape or half a surrogate pair; bytes that are not UTF-8 go "
          "in key_hex, value_hex or id_hex");
    case simdjson::TAPE_ERROR:
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return NotJson("a comma, colon, quote or bracket is missing or out of place");
    default:
      return NotJson(simdjson::error_message(error));
  }
}

template <typename T>
T Valid(simdjson::simdjson_result<T> result) {
  if (result.error() != simdjson::SUCCESS) throw NotJson(result.error());
  return std::move(result).value_unsafe();
}

}  // namespace

// simdjson's own tree rounds numbers or refuses them, so ours is built from its lazy reader.
class JsonParser::Simdjson {
 public:
  const Json& Parse(std::string_view text, Words words) {
    words_ = words;
    // The copy adds the padding that simdjson reads past the end. The brackets let it treat a lone
    // number as any other value.
    const size_t size = text.size() + 2;
    if (padded_.size() < size + simdjson::SIMDJSON_PADDING) {
      padded_.resize(size + simdjson::SIMDJSON_PADDING);
    }
    padded_[0] = '[';
    std::ranges::copy(std::string_view("] "), std::ranges::copy(text, &padded_[1]).out);

    values_.clear();
    values_.emplace_back();
    ondemand::document document = Valid(parser_.iterate(padded_.data(), size, padded_.size()));
    if (ReadArray(Valid(document.get_array()), 0) != 1 ||
        document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      throw NotJson("it is not exactly one value");
    }
    return values_[1];
  }

 private:
  uint32_t ReadArray(ondemand::array array, int depth) {
    uint32_t size = 0;
    for (auto element : array) {
      Read(Valid(element), {}, depth);
      ++size;
    }
    return size;
  }

  uint32_t ReadObject(ondemand::object object, int depth) {
    uint32_t size = 0;
    for (auto result : object) {
      ondemand::field field = Valid(std::move(result));
      const std::string_view name = Valid(field.unescaped_key());
      Read(field.value(), name, depth);
      ++size;
    }
    return size;
  }

  void Read(ondemand::value value, std::string_view name, int depth) {
    if (depth > kMaxJsonDepth) {
      throw BadInput(absl::StrCat("JSON is nested past the limit of ", kMaxJsonDepth, " levels"));
    }
    const size_t at = values_.size();
    if (at > kMaxJsonValues) {
      throw BadInput(absl::StrCat("JSON holds more than the limit of ", kMaxJsonValues, " values"));
    }
    Json& json = values_.emplace_back();
    json.name = name;
    const std::string_view token = value.raw_json_token();
    const char first = *token.data();
    if (first == '"') {
      json.kind = Json::Kind::kString;
      json.text = Valid(value.get_string());
    } else if (first == '[' || first == '{') {
      json.kind = first == '[' ? Json::Kind::kArray : Json::Kind::kObject;
      const uint32_t size = first == '[' ? ReadArray(Valid(value.get_array()), depth + 1)
                                         : ReadObject(Valid(value.get_object()), depth + 1);
      values_[at].size = size;
      values_[at].descendants = values_.size() - at - 1;
    } else {
      json.text = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
      json.kind = KindOfWord(json.text);
    }
  }

  Json::Kind KindOfWord(std::string_view word) const {
    if (IsJsonNumber(word)) return Json::Kind::kNumber;
    if (word == "true" || word == "false") return Json::Kind::kBool;
    if (word == "null") return Json::Kind::kNull;
    const bool is_word = !word.empty() && word.find_first_of(R"(,:]}"')") == word.npos;
    if (IsNonFinite(word) || (words_ == Words::kAny && is_word)) return Json::Kind::kWord;
    throw NotJson(Quoted(word) + " is not a value");
  }

  Words words_ = Words::kNonFinite;
  ondemand::parser parser_;
  std::string padded_;
  std::vector<Json> values_;
};

JsonParser::JsonParser() : simdjson_(std::make_unique<Simdjson>()) {}
JsonParser::~JsonParser() = default;

const Json& JsonParser::Parse(std::string_view text, Words words) {
  return simdjson_->Parse(text, words);
}

bool IsNonFinite(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return std::ranges::any_of(std::array{"nan", "inf", "infinity"}, [&](const char* word) {
    return absl::EqualsIgnoreCase({text.data(), text.size()}, word);
  });
}

std::string Json::Describe() const {
  switch (kind) {
    case Kind::kNumber:
      return "the number " + std::string(text.substr(0, 40)) + (text.size() > 40 ? "..." : "");
    case Kind::kString:
      return "the string " + Quoted(text);
    case Kind::kArray:
      return "an array";
    case Kind::kObject:
      return "an object";
    default:
      return Escaped(text);
  }
}

}  // namespace ortet::tools
