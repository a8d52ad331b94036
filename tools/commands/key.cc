#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ortet/printable.h"
#include "tools/commands/key_arguments.h"
#include "tools/formats/line_reader.h"
#include "tools/formats/tuple_json.h"
#include "tools/frame/command.h"

namespace ortet::tools {
namespace {

// Writes one line's worth, without the newline.
using Converter = std::function<void(std::string_view, Text&)>;

class KeyCommand final : public Command {
  Help help() const override {
    return {"key", "Encode values as a key that sorts as they do, or decode one",
            "ortet key encode '[38,\"ada\"]' --types 'int desc,string'\n"
            "ortet key decode 1526\n"
            "seq -5 5 | ortet key encode --scheme signed\n"
            "ortet key encode '[38,7]' --scheme pad2:pad18"};
  }

  void Declare(Syntax& syntax) override {
    syntax.Add("ACTION", "encode or decode", action_);
    syntax.Add("VALUE", "What to convert (default: each line of standard input)", value_);
    syntax.Add("--scheme SCHEME",
               "tuple (the default; JSON and hex), pad, composite, or signed or\n"
               "unsigned with _b94 or _b95 and with _trim",
               scheme_);
    syntax.Add("--types LIST", "tuple: the column types, joined by commas", types_);
    syntax.Add("--width N", "pad: the number of digits; `--scheme pad18` says the same", width_);
    syntax.Add("--fields LIST", "composite: the fields' schemes, joined by commas", fields_);
    syntax.Add("--delimiter C", "composite: a colon (the default) or a space", delimiter_);
  }

  ExitStatus Run(Output& out) override {
    if (action_ != "encode" && action_ != "decode") {
      throw BadInput("the action is encode or decode, not " + Quoted(action_));
    }
    const Converter convert = Choose(action_ == "encode");
    Text result;  // So that a failure leaves no part of a line in the output.
    const auto take = [&](std::string_view value) {
      result.Clear();
      try {
        convert(value, result);
      } catch (const Failure& failure) {
        throw BadInput(failure.message());
      }
      out.Line(result.view());
    };
    if (value_) {
      take(*value_);
    } else {
      LineReader(STDIN_FILENO).ForEach(take);
    }
    return ExitStatus::kDone;
  }

  Converter Choose(bool encode) {
    std::string name = scheme_.value_or("tuple");
    if (types_ && name != "tuple") throw BadInput("--types goes with --scheme tuple");
    if (width_.has_value() != (name == "pad")) {
      throw BadInput("--scheme pad and --width go together");
    }
    if (fields_.has_value() != (name == "composite") || (delimiter_ && !fields_)) {
      throw BadInput("--scheme composite and --fields go together, and --delimiter with them");
    }
    if (delimiter_ && delimiter_ != ":" && delimiter_ != " ") {
      throw BadInput("--delimiter is a colon or a space, not " + Quoted(*delimiter_));
    }
    if (name == "tuple") return ForTuples(encode);
    if (width_) name += std::to_string(*width_);
    if (fields_) name = absl::StrReplaceAll(*fields_, {{",", delimiter_.value_or(":")}});
    if (fields_ || name.find_first_of(": ") != name.npos) {
      return ForComposites(Must(CompositeScheme::Parse(name)), encode);
    }
    return [encode, scheme = Must(PrintableScheme::Parse(name))](std::string_view text, Text& out) {
      out.Write(Must(encode ? scheme.Encode(text) : scheme.Decode(text)));
    };
  }

  Converter ForTuples(bool encode) {
    return [this, encode, columns = Types()](std::string_view text, Text& out) {
      std::string key;
      if (encode) {
        const Json* json = &keys_.Read(text, columns);
        // Unlike a word, a broken array is likelier a mistake than a string.
        if (text.starts_with('[') && (columns.empty() || json->kind != Json::Kind::kArray)) {
          json = &parser_.Parse(text);
        }
        AppendTuple(*json, columns, Layout::kKey, key);
        out.WriteHex(key);
      } else {
        AppendFromHex(text, key);
        WriteTuple(out, key, columns, Layout::kKey);
      }
    };
  }

  Converter ForComposites(const CompositeScheme& scheme, bool encode) {
    return [this, encode, scheme](std::string_view text, Text& out) {
      if (!encode)
        return out.Write(absl::StrCat("[", absl::StrJoin(Must(scheme.Decode(text)), ","), "]"));
      const Json& array = parser_.Parse(text);
      if (array.kind != Json::Kind::kArray) throw BadInput("a JSON array of numbers is needed");
      std::vector<std::string> numbers;
      for (const Json& number : array) {
        if (number.kind != Json::Kind::kNumber && number.kind != Json::Kind::kString) {
          throw BadInput("a number is needed, not " + number.Describe());
        }
        numbers.emplace_back(number.text);
      }
      out.Write(Must(scheme.Encode(numbers)));
    };
  }

  Columns Types() {
    if (!types_) return {};
    if (types_->starts_with('[')) return ParseColumns(parser_.Parse(*types_));
    return Must(ParseColumnList(*types_));
  }

  std::string action_;
  std::optional<std::string> value_;
  std::optional<std::string> scheme_;
  std::optional<std::string> types_;
  std::optional<uint64_t> width_;
  std::optional<std::string> fields_;
  std::optional<std::string> delimiter_;
  KeyArguments keys_;
  JsonParser parser_;
};

}  // namespace

std::unique_ptr<Command> NewKey() { return std::make_unique<KeyCommand>(); }

}  // namespace ortet::tools
