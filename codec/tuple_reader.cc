#include <charconv>
#include <cmath>
#include <span>

#include "codec/hex.h"
#include "ortet/detail/element.h"
#include "ortet/tuple_text.h"

namespace ortet {
namespace {

using internal::Decoder;

bool ReadInt(Decoder& in, std::span<char> buffer, std::string_view& text) {
  internal::Int value;
  if (!in.ReadInt(value)) return false;
  char* out = buffer.data();
  if (value.negative) *out++ = '-';
  text = {buffer.data(), std::to_chars(out, buffer.data() + buffer.size(), value.magnitude).ptr};
  return true;
}

template <typename Float>
bool ReadFloat(Decoder& in, std::span<char> buffer, std::string_view& text) {
  Float value;
  if (!in.ReadFloat(value)) return false;
  if (std::isnan(value)) {
    text = "NaN";
  } else if (std::isinf(value)) {
    text = value < 0 ? "-Infinity" : "Infinity";
  } else {
    char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr;
    if (std::string_view(buffer.data(), end).find_first_of(".e") == std::string_view::npos) {
      end = internal::WriteBytes(end, ".0");
    }
    text = {buffer.data(), end};
  }
  return true;
}

template <typename T>
bool ReadObject(Decoder& in, std::string& scratch, std::string_view& text) {
  T value;
  if (!internal::Element<T>::Read(in, value)) return false;
  scratch = value.ToString();
  text = scratch;
  return true;
}

}  // namespace

bool TupleReader::Next() {
  if (decoder_.failed()) return false;
  if (decoder_.tuple_end_is_next()) {
    token_ = Token::kEndTuple;
    return decoder_.ReadTupleEnd();
  }
  const Column* declared = nullptr;
  if (!decoder_.place().nested) {
    if (decoder_.columns() < columns_.size()) {
      declared = &columns_[decoder_.columns()];
    } else if (!columns_.empty() || decoder_.place().compact() || decoder_.at_end()) {
      decoder_.Finish();
      return false;
    }
    if (!decoder_.BeginColumn(declared ? declared->descending : decoder_.descending_is_next())) {
      return false;
    }
  }
  if (decoder_.TakeNull()) {
    token_ = Token::kNull;
    return true;
  }
  if (declared != nullptr) {
    type_ = declared->type;
  } else if (!decoder_.PeekType(type_)) {
    return false;
  }
  return ReadElement();
}

bool TupleReader::ReadElement() {
  token_ = Token::kScalar;
  switch (type_) {
    case ColumnType::kInt:
      return decoder_.big_int_is_next() ? ReadObject<BigInt>(decoder_, scratch_, text_)
                                        : ReadInt(decoder_, number_, text_);
    case ColumnType::kFloat:
      return ReadFloat<float>(decoder_, number_, text_);
    case ColumnType::kDouble:
      return ReadFloat<double>(decoder_, number_, text_);
    case ColumnType::kDecimal:
      return ReadObject<Decimal>(decoder_, scratch_, text_);
    case ColumnType::kString:
      return decoder_.ReadText(text_, scratch_);
    case ColumnType::kBytes:
      if (!decoder_.ReadString(internal::kBytesCode, text_, scratch_)) return false;
      scratch_ = internal::ToHex(text_);
      text_ = scratch_;
      return true;
    case ColumnType::kBool: {
      bool value;
      if (!decoder_.ReadBool(value)) return false;
      text_ = value ? "true" : "false";
      return true;
    }
    case ColumnType::kUuid:
      return ReadObject<Uuid>(decoder_, scratch_, text_);
    case ColumnType::kTuple:
      token_ = Token::kBeginTuple;
      return decoder_.BeginTuple();
  }
  return decoder_.Fail("has an unknown type");
}

}  // namespace ortet
