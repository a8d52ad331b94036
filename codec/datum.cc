#include "ortet/datum.h"

#include "codec/quote.h"
#include "codec/scalar_text.h"
#include "ortet/status_macros.h"
#include "ortet/tuple_text.h"

namespace ortet {

absl::StatusOr<Datum> Datum::Parse(ColumnType type, std::string_view text) {
  Datum datum;
  datum.encoded_.clear();
  ORTET_RETURN_IF_ERROR(internal::AppendScalar(datum.encoded_, type, text, {}));
  return datum;
}

absl::StatusOr<std::vector<Datum>> Datum::DecodeKey(std::string_view key) {
  std::vector<Datum> columns;
  internal::Decoder in(key, Layout::kKey);
  while (!in.at_end()) {
    const bool descending = in.descending_is_next();
    in.BeginColumn(descending);
    const std::string_view rest = key.substr(key.size() - in.remaining());
    std::string& encoded = columns.emplace_back().encoded_;
    if (in.TakeNull()) continue;
    ColumnType type;
    if (!in.PeekType(type) || !in.Skip(type)) return in.status();
    encoded = rest.substr(0, rest.size() - in.remaining());
    if (descending) {
      internal::Complement(encoded);
      if (internal::IsTerminated(type)) encoded.pop_back();
    }
  }
  return columns;
}

std::optional<ColumnType> Datum::type() const {
  if (ColumnType type; internal::Decoder(encoded_, Layout::kKey).PeekType(type)) return type;
  return std::nullopt;
}

std::string Datum::text() const {
  if (type() == ColumnType::kString) return *bytes();
  TupleReader reader(encoded_, {});
  return reader.Next() ? std::string(reader.text()) : std::string();
}

std::optional<std::string> Datum::bytes() const {
  const auto code = static_cast<internal::TypeCode>(encoded_[0]);
  if (code != internal::kStringCode && code != internal::kBytesCode) return std::nullopt;
  std::string scratch;
  std::string_view bytes;
  internal::Decoder(encoded_, Layout::kKey).ReadString(code, bytes, scratch);
  return std::string(bytes);
}

std::string Datum::ToString() const {
  using Token = TupleReader::Token;
  std::string text;
  TupleReader reader(encoded_, {});
  for (Token previous = Token::kBeginTuple; reader.Next(); previous = reader.token()) {
    if (previous != Token::kBeginTuple && reader.token() != Token::kEndTuple) text += ", ";
    if (reader.token() == Token::kNull) {
      text += "null";
    } else if (reader.token() != Token::kScalar) {
      text += reader.token() == Token::kBeginTuple ? '(' : ')';
    } else if (reader.type() == ColumnType::kString) {
      text += internal::Quote(reader.text(), SIZE_MAX);
    } else {
      text.append(reader.type() == ColumnType::kBytes ? "0x" : "").append(reader.text());
    }
  }
  return reader.status().ok() ? text : "(not UTF-8)";
}

void Datum::AppendToKey(std::string& key, bool descending) const {
  const size_t start = key.size();
  if (descending) key.push_back(internal::kDescendingCode);
  key += encoded_;
  if (descending) internal::FinishDescending(key, start);
}

}  // namespace ortet
