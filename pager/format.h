// The fixed parts of the file, as docs/format.md describes them.
#pragma once

#include <cstdint>

#include "pager/file_system.h"
#include "pager/page.h"

namespace ortet::pager {

inline constexpr uint32_t kFormatVersion = 1;

// Pages 0 and 1 are the header slots.
inline constexpr uint32_t kHeadPage = 2;
inline constexpr uint32_t kFirstDataPage = 3;

constexpr TxnId After(TxnId id, uint64_t commits = 1) { return TxnId{Number(id) + commits}; }
constexpr uint64_t BytesIn(uint64_t pages) { return pages * kPageSize; }

struct PageRun {
  uint32_t first = 0;
  uint32_t count = 0;

  uint64_t end() const { return uint64_t{first} + count; }
  bool IsDataWithin(uint32_t page_count) const {
    return first >= kFirstDataPage && count != 0 && end() <= page_count;
  }
  friend bool operator==(const PageRun&, const PageRun&) = default;
};

inline constexpr uint64_t kMaxLogBytes = uint64_t{16} << 20;
inline constexpr uint64_t kRecordAlignment = 16;

// The log is a ring. A position counts the bytes appended since the salt was chosen.
struct LogState {
  PageRun ring;
  uint64_t salt = 0;  // Zero while the log is shut: no record follows this commit.
  uint64_t end = 0;
  uint64_t chain = 0;  // The last record's checksum, or else the salt.

  bool open() const { return salt != 0; }
  uint64_t capacity() const { return BytesIn(ring.count); }
  friend bool operator==(const LogState&, const LogState&) = default;
};

// All that one commit consists of.
struct CommitState {
  TxnId id{};
  Root root{};
  PageRef space;  // The root of the free space; page 0 if there is none.
  uint32_t page_count = kFirstDataPage;
  uint32_t reserved = 0;
  LogState log;

  friend bool operator==(const CommitState&, const CommitState&) = default;
};
static_assert(sizeof(CommitState) == 88);

// Locks are on bytes far past the end of any file.
namespace locks {
inline constexpr uint64_t kBase = uint64_t{1} << 62;
inline constexpr ByteRange kNextWriter{kBase, 1};
inline constexpr ByteRange kWriter{kBase + 1, 1};
inline constexpr ByteRange kCheckpoint{kBase + 3, 1};
inline constexpr ByteRange kRecovery{kBase + 5, 1};
inline constexpr ByteRange kVoucher{kBase + 7, 1};
inline constexpr ByteRange kWritableHandle{kBase + 9, 1};
inline constexpr ByteRange kFailedFlush{kBase + 11, 1};  // If the file would not take the mark.
inline constexpr ByteRange kOpenHandle{kBase + 13, 1};
inline constexpr ByteRange kOfHandles{kBase, 14};  // All of the above.
inline constexpr ByteRange kNaming{kBase + 15, 1};
inline constexpr ByteRange kPins{kBase + 16, uint64_t{1} << 61};  // One byte for each commit.
}  // namespace locks

}  // namespace ortet::pager
