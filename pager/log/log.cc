#include "pager/log/log.h"

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstring>
#include <random>

#include "absl/container/inlined_vector.h"
#include "pager/base/checksum.h"
#include "pager/base/error.h"

namespace ortet::pager {
namespace {

// A record is this, the payload, and zeros up to a multiple of kRecordAlignment.
struct Preamble {
  uint64_t checksum;  // Of the rest and the payload, seeded with the salt.
  uint64_t previous;  // The checksum of the record before, or the salt.
  uint64_t position;
  uint64_t durable;  // How far the log was durable when this was written.
  Root root;         // With the next two, lets a writer adopt the commit without replaying it.
  PageRef space;
  uint32_t page_count;
  uint32_t size;  // Of the payload.
};
static_assert(sizeof(Preamble) == 80 && offsetof(Preamble, position) <= kRecordAlignment);

uint64_t OffsetOf(const LogState& log, uint64_t position) {
  return BytesIn(log.ring.first) + position % log.capacity();
}

// Calls `visit(range in the file, bytes before it)` once, or twice where the ring wraps.
template <typename Visit>
void ForEachPiece(const LogState& log, uint64_t position, uint64_t size, Visit visit) {
  const uint64_t first = std::min(size, log.capacity() - position % log.capacity());
  if (first != 0) visit(ByteRange{OffsetOf(log, position), first}, 0);
  if (first != size) visit(ByteRange{OffsetOf(log, 0), size - first}, first);
}

std::string ReadPastEnd(const Storage& storage, const LogState& log, uint64_t size) {
  std::string bytes(size, '\0');
  ForEachPiece(log, log.end, size, [&](ByteRange range, uint64_t done) {
    storage.Read(range.offset, {bytes.data() + done, range.size});
  });
  return bytes;
}

uint64_t RecordChecksum(std::string_view record, uint64_t salt) {
  return Checksum(record.substr(sizeof(Preamble::checksum)), salt);
}

// The preamble at the start of `bytes`, if a whole record written at `position` is there.
std::optional<Preamble> WholeRecord(std::string_view bytes, uint64_t position, uint64_t salt) {
  if (bytes.size() < sizeof(Preamble)) return std::nullopt;
  const auto preamble = FromBytes<Preamble>(bytes.data());
  if (preamble.position != position || RecordSize(preamble.size) > bytes.size()) {
    return std::nullopt;
  }
  if (RecordChecksum(bytes.substr(0, sizeof preamble + preamble.size), salt) != preamble.checksum) {
    return std::nullopt;
  }
  return preamble;
}

// The same for the record that continues `log`, which it then joins.
std::optional<Preamble> TakeRecord(std::string_view bytes, LogState& log) {
  const std::optional<Preamble> preamble = WholeRecord(bytes, log.end, log.salt);
  if (!preamble || preamble->previous != log.chain) return std::nullopt;
  log.end += RecordSize(preamble->size);
  log.chain = preamble->checksum;
  return preamble;
}

void CheckTailIsTorn(std::string_view tail, const LogState& log) {
  for (uint64_t at = kRecordAlignment; at < tail.size(); at += kRecordAlignment) {
    const std::optional<Preamble> later = WholeRecord(tail.substr(at), log.end + at, log.salt);
    if (later && later->durable > log.end) {
      ThrowDamage(static_cast<PageNumber>(OffsetOf(log, log.end) / kPageSize),
                  "a log record is bad, and a later one says that it was durable");
    }
  }
}

}  // namespace

uint64_t RecordSize(size_t payload_size) {
  return (sizeof(Preamble) + payload_size + kRecordAlignment - 1) / kRecordAlignment *
         kRecordAlignment;
}

LogState OpenLog(PageRun ring) {
  std::random_device source;
  const uint64_t salt = std::uniform_int_distribution<uint64_t>(1)(source);
  return {.ring = ring, .salt = salt, .end = 0, .chain = salt};
}

void ClearRing(Storage& storage, PageRun ring) {
  // Page by page: a longer write may be cached as one unit, which each flush would have to walk.
  static constexpr Page kZeros{};
  for (uint64_t page = ring.first; page < ring.end(); ++page) {
    storage.Write(BytesIn(page), BytesOf(kZeros));
  }
}

void AppendRecord(Storage& storage, CommitState& commit, uint64_t durable,
                  std::string_view payload) {
  LogState& log = commit.log;
  assert(log.open() && RecordSize(payload.size()) <= log.capacity());
  Preamble preamble{
      0,           log.chain,    log.end,           durable,
      commit.root, commit.space, commit.page_count, static_cast<uint32_t>(payload.size())};
  absl::InlinedVector<char, 1024> record(RecordSize(payload.size()));
  std::memcpy(record.data(), &preamble, sizeof preamble);
  payload.copy(record.data() + sizeof preamble, payload.size());
  preamble.checksum = RecordChecksum({record.data(), sizeof preamble + payload.size()}, log.salt);
  std::memcpy(record.data(), &preamble.checksum, sizeof preamble.checksum);
  ForEachPiece(log, log.end, record.size(), [&](ByteRange range, uint64_t done) {
    storage.Write(range.offset, std::string_view(record.data() + done, range.size));
  });
  log.end += record.size();
  log.chain = preamble.checksum;
}

void FlushLog(Storage& storage, const LogState& log, uint64_t start) {
  ForEachPiece(log, start, log.end - start,
               [&](ByteRange range, uint64_t) { storage.FlushRange(range); });
}

std::optional<CommitState> FindNextCommit(Storage& storage, const CommitState& commit) {
  const LogState& log = commit.log;
  if (!log.open()) return std::nullopt;
  const uint64_t link = OffsetOf(log, log.end) + offsetof(Preamble, previous);
  if (Storage::Peek(storage.Map(commit.page_count).pages, link) != log.chain) return std::nullopt;

  const std::string start = ReadPastEnd(storage, log, sizeof(Preamble));
  const uint64_t size = RecordSize(FromBytes<Preamble>(start.data()).size);
  CommitState next = commit;
  const std::optional<Preamble> preamble =
      TakeRecord(ReadPastEnd(storage, log, std::min(size, log.capacity())), next.log);
  if (!preamble) return std::nullopt;
  next.id = After(commit.id);
  next.root = preamble->root;
  next.space = preamble->space;
  next.page_count = preamble->page_count;
  return next;
}

LogContent ReadLog(const Storage& storage, const CommitState& checkpoint) {
  LogContent content;
  LogState& log = content.state = checkpoint.log;
  if (!log.open()) return content;
  // Salvage meets files that end inside the ring, which matters only if the records go on so far.
  const uint64_t file_size = storage.file().Size();
  const bool is_cut = file_size < BytesIn(log.ring.end());
  const std::string ring = ReadPastEnd(
      storage, log,
      is_cut ? file_size - std::min(file_size, OffsetOf(log, log.end)) : log.capacity());
  std::string_view rest = ring;
  while (const std::optional<Preamble> preamble = TakeRecord(rest, log)) {
    content.payloads += rest.substr(sizeof(Preamble), preamble->size);
    ++content.records;
    rest.remove_prefix(RecordSize(preamble->size));
  }
  if (is_cut &&
      (rest.size() < sizeof(Preamble) || FromBytes<Preamble>(rest.data()).previous == log.chain)) {
    ThrowDamage(static_cast<PageNumber>(file_size / kPageSize), "the file is truncated");
  }
  CheckTailIsTorn(rest, log);
  return content;
}

}  // namespace ortet::pager
