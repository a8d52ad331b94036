// One logical write to a table, an index or a sequence. The same value is checked, logged, applied
// and replayed, so a new kind needs a line in Kind and in FormOf, and a case in Editor::Apply.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "btree/base/bytes.h"
#include "ortet/cursor.h"
#include "ortet/schema.h"

namespace ortet::internal {

// It owns none of its bytes.
struct Change {
  // The numbers are stored in the log.
  enum class Kind : uint8_t {
    kSelect = 1,  // Only in the log: names the object of the changes that follow.
    kCreate = 2,
    kDrop = 3,
    kRename = 4,
    kSetSequence = 5,
    kPut = 6,
    kErase = 7,
    kEraseBetween = 8,
    kEraseFrom = 9,
    kAddInteger = 10,
    kRemoveInteger = 11,
    kAddBytes = 12,
    kRemoveBytes = 13,
  };
  using enum Kind;

  // Which fields a kind uses, and what it can be applied to.
  struct Form {
    bool key = false;
    bool bytes = false;
    bool number = false;
    std::optional<ObjectKind> target = {};
    std::optional<IdType> id = {};
    bool adds = false;  // It stores its key and its other field, as a row or a pair.
  };

  [[noreturn]] static void ThrowBadRecord() {
    btree::ThrowMalformed("a log record does not fit the data");
  }

  [[gnu::always_inline]] static constexpr Form FormOf(Kind kind) {
    using enum ObjectKind;
    // clang-format off
    switch (kind) {        // key    bytes  number target     id                adds
      case kSelect:        return {true,  false, false};
      case kCreate:        return {true,  true,  false};
      case kDrop:          return {false, false, false};
      case kRename:        return {true,  false, false};
      case kSetSequence:   return {false, false, true,  kSequence};
      case kPut:           return {true,  true,  false, kTable, {},               true};
      case kErase:         return {true,  false, false, kTable};
      case kEraseBetween:  return {true,  true,  false};
      case kEraseFrom:     return {true,  false, false};
      case kAddInteger:    return {true,  false, true,  kIndex, IdType::kInteger, true};
      case kRemoveInteger: return {true,  false, true,  kIndex, IdType::kInteger};
      case kAddBytes:      return {true,  true,  false, kIndex, IdType::kBytes,   true};
      case kRemoveBytes:   return {true,  true,  false, kIndex, IdType::kBytes};
    }
    // clang-format on
    ThrowBadRecord();
  }

  static Change Put(std::string_view key, std::string_view value) { return {kPut, key, value}; }
  static Change Add(std::string_view key, uint64_t id) { return {kAddInteger, key, {}, id}; }
  static Change Add(std::string_view key, std::string_view id) { return {kAddBytes, key, id}; }
  static Change Remove(std::string_view key, uint64_t id) { return {kRemoveInteger, key, {}, id}; }
  static Change Remove(std::string_view key, std::string_view id) {
    return {kRemoveBytes, key, id};
  }
  static Change Erase(std::string_view key) { return {kErase, key}; }
  static Change EraseRange(const KeyRange& range) {
    return range.end ? Change{kEraseBetween, range.begin, *range.end}
                     : Change{kEraseFrom, range.begin};
  }

  [[gnu::always_inline]] Form form() const { return FormOf(kind); }

  // In the log, a change is its kind and then the fields that it uses: bytes after their size, and
  // numbers as varints.
  size_t max_encoded_size() const {
    return 1 + 2 * btree::kMaxVarintSize + key.size() + bytes.size();
  }

  // Returns the end of what it wrote.
  [[gnu::always_inline]] char* Encode(char* to) const {
    *to++ = static_cast<char>(kind);
    if (form().key) to = btree::PutSized(to, key);
    if (form().bytes) to = btree::PutSized(to, bytes);
    return form().number ? btree::PutVarint(to, number) : to;
  }

  // Consumes the front of `input`. Throws DataLoss if that is no change.
  static Change Decode(std::string_view& input) {
    Change change{btree::Take<Kind>(input)};
    if (change.form().key) change.key = btree::TakeSized(input);
    if (change.form().bytes) change.bytes = btree::TakeSized(input);
    if (change.form().number) change.number = btree::TakeVarint(input);
    return change;
  }

  Kind kind;
  std::string_view key = {};    // Or a name, or the start of a range.
  std::string_view bytes = {};  // A value, an id, the end of a range or a catalog entry.
  uint64_t number = 0;          // An id, or a sequence's next number.
};

}  // namespace ortet::internal
