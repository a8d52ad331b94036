// The fixed parts of the file, as docs/internals/format.md describes them.
#pragma once

#include <cstdint>

#include "pager/base/page.h"

namespace ortet::pager {

inline constexpr uint32_t kFormatVersion = 1;

// Pages 0 and 1 are the headers.
inline constexpr uint32_t kTipPage = 2;
inline constexpr uint32_t kFirstDataPage = 3;

constexpr TxnId After(TxnId id, uint64_t commits = 1) { return TxnId{Number(id) + commits}; }
constexpr uint64_t BytesIn(uint64_t pages) { return pages * kPageSize; }

// Where a transaction puts its pages.
enum class Placement {
  kAdjacent,  // Together, so that they take few writes.
  // For compaction: as low in the file as they fit. The commit is a checkpoint, even if nothing
  // changed; it gives up the log, moves the free-space pages down and truncates the file.
  kLowest,
};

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

}  // namespace ortet::pager
