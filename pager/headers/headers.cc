#include "pager/headers/headers.h"

#include <algorithm>
#include <cstddef>
#include <format>

#include "pager/base/checksum.h"
#include "pager/base/error.h"
#include "pager/headers/tip.h"
#include "pager/os/file_lock.h"

namespace ortet::pager {
namespace {

using Magic = std::array<char, 8>;
constexpr Magic kMagic = {'\x89', 'O', 'r', 't', 'e', 't', '\r', '\n'};

struct Header {
  Magic magic = kMagic;
  uint32_t version = kFormatVersion;
  uint32_t page_size = kPageSize;
  CommitState state;
  uint64_t checksum = 0;

  uint64_t RightChecksum() const {
    return Checksum(BytesOf(*this).substr(0, offsetof(Header, checksum)));
  }
};

using RawHeaders = std::array<Header, 2>;

std::string HeaderPage(const CommitState& state) {
  Header header{.state = state};
  header.checksum = header.RightChecksum();
  std::string page(BytesOf(header));
  page.resize(kPageSize);
  return page;
}

[[noreturn]] void ThrowUnreadable(const std::string& why) {
  throw Error(absl::StatusCode::kDataLoss, why);
}

[[noreturn]] void ThrowNewer(uint32_t version) {
  throw Error(
      absl::StatusCode::kUnimplemented,
      std::format("the file has format version {}, and this release of Ortet reads only version {}",
                  version, kFormatVersion));
}

RawHeaders ReadRawHeaders(const File& file) {
  RawHeaders raw;
  size_t unreadable = 0;
  for (size_t which = 0; which < raw.size(); ++which) {
    raw[which].magic = {};
    try {
      file.Read(BytesIn(which), {reinterpret_cast<char*>(&raw[which]), sizeof(Header)});
    } catch (const Error&) {
      if (++unreadable == raw.size()) throw;
    }
  }
  return raw;
}

std::optional<CommitState> StateIn(const Header& header) {
  if (header.magic != kMagic || header.checksum != header.RightChecksum()) return std::nullopt;
  if (header.version > kFormatVersion) ThrowNewer(header.version);
  const bool ours = header.version == kFormatVersion && header.page_size == kPageSize;
  return ours && IsPossible(header.state) ? std::optional(header.state) : std::nullopt;
}

Headers Decode(const RawHeaders& raw, uint64_t file_size) {
  Headers headers;
  std::ranges::transform(raw, headers.states.begin(), StateIn);
  const auto with_magic = std::ranges::count(raw, kMagic, &Header::magic);
  if (file_size == 0) ThrowUnreadable("not an Ortet file: it is empty");
  if (with_magic == 0) ThrowUnreadable("not an Ortet file, or both its headers are damaged");
  const bool whole = headers.states[0] || headers.states[1];
  // A newer header's checksum may lie elsewhere. Without it, only agreement rules out damage.
  const uint32_t version = raw[0].version;
  if (!whole && with_magic == 2 && version == raw[1].version && version > kFormatVersion) {
    ThrowNewer(version);
  }
  const uint64_t needed = BytesIn(whole ? headers.newest().page_count : kFirstDataPage);
  if (file_size < needed) {
    ThrowUnreadable(std::format("the file is truncated: it has {} bytes of {}", file_size, needed));
  }
  if (!whole) ThrowUnreadable("both headers, pages 0 and 1, are damaged");
  return headers;
}

uint64_t PeekState(const Storage& storage, int which, size_t field) {
  return storage.PeekFixed(BytesIn(which) + offsetof(Header, state) + field);
}

}  // namespace

bool IsPossible(const CommitState& state) {
  const LogState& log = state.log;
  const bool log_fits = log.ring.count == 0 ? !log.open() : log.ring.IsDataWithin(state.page_count);
  return Number(state.id) < locks::kPins.size / 2 && state.page_count >= kFirstDataPage &&
         log_fits && log.capacity() <= kMaxLogBytes && log.end % kRecordAlignment == 0 &&
         log.end < (uint64_t{1} << 62);
}

Headers ReadHeaders(const File& file) {
  for (;;) {
    const RawHeaders raw = ReadRawHeaders(file);
    try {
      return Decode(raw, file.Size());
    } catch (const Error&) {
      // Another handle's checkpoint may have torn the read, or shrunk the file since.
      if (BytesOf(ReadRawHeaders(file)) == BytesOf(raw)) throw;
    }
  }
}

std::optional<CommitState> DecodeHeader(const Page& page) {
  return StateIn(FromBytes<Header>(&page));
}

TxnId PeekHeaderId(const Storage& storage, int which) {
  return TxnId{PeekState(storage, which, offsetof(CommitState, id))};
}

uint32_t PeekHeaderPageCount(const Storage& storage, int which) {
  return static_cast<uint32_t>(PeekState(storage, which, offsetof(CommitState, page_count)));
}

void WriteHeaders(Storage& storage, const CommitState& state) {
  // A whole page can be written over a bad sector, where a part would have to read it first.
  const std::string page = HeaderPage(state);
  const int newer = ReadHeaders(storage.file()).newer();
  for (const int which : {1 - newer, newer}) {
    storage.Write(BytesIn(which), page);
    storage.FlushRange({BytesIn(which), kPageSize});
  }
}

void FlushHeaders(Storage& storage) { storage.FlushRange({0, BytesIn(2)}); }

std::string EmptyFile() {
  std::string content = HeaderPage({}) + HeaderPage({}) + EncodeBothCopies(Tip::AtCheckpoint({}));
  content.resize(BytesIn(kFirstDataPage));
  return content;
}

}  // namespace ortet::pager
