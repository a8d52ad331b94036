// Pages, and the references by which one page names another. The file is little-endian.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ortet::pager {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kPageSize = 4096;
inline constexpr size_t kSectorSize = 512;  // The least that a disk loses at once.

enum class PageNumber : uint32_t {};
enum class TxnId : uint64_t {};

constexpr uint64_t Number(TxnId id) { return std::to_underlying(id); }
constexpr uint32_t Number(PageNumber page) { return std::to_underlying(page); }

inline constexpr TxnId kNever{UINT64_MAX};

enum class PageKind : uint8_t {
  kRows = 1,      // A node of a table or of the catalog.
  kIndex = 2,     // A node of an index.
  kIdBlocks = 3,  // A node of one key's integer ids.
  kByteIds = 4,   // A node of one key's byte-string ids.
  kFreeSpace = 5,
};

// The first three fields are set when the page is sealed.
struct alignas(64) Page {
  uint64_t checksum;  // Of the rest of the page.
  TxnId birth;        // The transaction that wrote it.
  PageNumber number;
  uint32_t tree;  // Its owner, for salvage.
  PageKind kind;
  uint8_t level;  // Leaves are 0.
  std::array<char, kPageSize - 26> body;
};
static_assert(sizeof(Page) == kPageSize);

// In the file, `checksum` is the low half of the page's own with bit 0 set, which catches a lost
// or stale write. Zero means a dirty page, and `page` then numbers a frame in the writer's arena.
struct PageRef {
  PageNumber page{};
  uint32_t checksum = 0;

  bool dirty() const { return checksum == 0; }
  friend bool operator==(const PageRef&, const PageRef&) = default;
};

// Adjacent pages that hold one long value or key and nothing else, so it is read without a copy.
struct ExtentRef {
  PageNumber first{};
  uint32_t checksum = 0;
  uint64_t size = 0;  // In bytes; never 0.
  TxnId birth{};

  // A forged size cannot wrap round to a small count, and 0 gives a huge one.
  uint64_t pages() const { return (size - 1) / kPageSize + 1; }
};

// What a commit stores for the layers above: where their data starts. All zero in a new file.
using Root = std::array<char, 32>;

template <typename T>
std::string_view BytesOf(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
T FromBytes(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

}  // namespace ortet::pager
