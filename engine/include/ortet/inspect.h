// Looks inside a file: where its space goes, how a tree is built, what one page holds and which
// pages a lookup visits. Each call reads one snapshot, writes nothing and blocks no writer.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/check.h"
#include "ortet/database.h"
#include "ortet/schema.h"

namespace ortet {

inline constexpr size_t kPageBytes = 4096;

enum class PageUse : uint8_t {
  kUnvisited,  // Not read, or out of reach behind damage.
  kHeader,
  kLog,
  kFreeList,  // The record of which pages are free and pending.
  kFree,
  kPending,  // Freed, but a snapshot or a checkpoint may still need it.
  kCatalog,
  kInner,
  kLeaf,
  kIds,       // A node in the tree of one index key's ids.
  kOverflow,  // Part of a long key or value.
  kDamaged,
};
inline constexpr size_t kPageUses = static_cast<size_t>(PageUse::kDamaged) + 1;

// "leaf", "free_list".
std::string_view ToString(PageUse use);

struct PageCensus {
  std::array<uint64_t, kPageUses> pages{};

  // Of tree nodes: how many are under 10% full, under 20%, and so on; and the bytes in use.
  std::array<uint64_t, 10> nodes_by_fill{};
  uint64_t node_bytes = 0;

  uint64_t& operator[](PageUse use) { return pages[static_cast<size_t>(use)]; }
  uint64_t operator[](PageUse use) const { return pages[static_cast<size_t>(use)]; }
  uint64_t total_pages() const;
  double fill() const;  // From 0 to 1.
};

struct HeavyKey {
  std::string key;
  uint64_t ids = 0;
};

struct ObjectSummary {
  ObjectInfo info;
  int depth = 0;  // Without the trees of ids under an index's keys.

  // An index's keys with the most ids, most first; none has just one. A search short of kDeep
  // reads a bounded number of pages, and says if it may have missed a key.
  std::vector<HeavyKey> heaviest;
  bool heaviest_exact = true;

  PageCensus census;  // From kDeep on.
};

enum class Detail {
  kQuick,  // The catalog, the record of free space and a few pages of each tree.
  kDeep,   // Reads and checks the whole file.
  kMap,    // The same, and says what each page is.
};

struct FileSummary {
  static constexpr uint32_t kNoOwner = UINT32_MAX;

  DatabaseStats stats;
  std::vector<ObjectSummary> objects;
  PageCensus census;
  std::vector<Fault> faults;

  // For kMap, by page number. An owner is a position in `objects`.
  std::vector<PageUse> uses;
  std::vector<uint32_t> owners;
};

absl::StatusOr<FileSummary> Summarize(const Database& database, Detail detail = Detail::kQuick,
                                      const ProgressCallback& progress = {});

struct NodeInfo {
  enum class Kind : uint8_t { kCatalog, kTable, kIndex, kIntegerIds, kByteIds };

  uint32_t page = 0;
  Kind kind = Kind::kTable;
  int level = 0;  // Leaves are 0.
  int slots = 0;
  uint64_t rows = 0;  // Or ids, in and under the node.
  uint32_t used_bytes = 0;
  uint64_t commit = 0;  // That wrote it.
};

struct OutlineNode : NodeInfo {
  int depth = 0;  // The root's is 0; a tree of ids starts one below its key's leaf.

  // A leaf's first key, or a lower bound of an inner node's. Either may be cut short. Integer ids
  // are big-endian.
  std::string_view from;
  std::optional<std::string_view> ids_of;  // For the root of a tree of ids: its key in the index.
};

// Visits the nodes of a table or index, or without a name those of the catalog: parents first, in
// key order and down to `max_depth`. Returns the faults met. NotFound if the name is absent.
absl::StatusOr<std::vector<Fault>> Outline(const Database& database,
                                           std::optional<std::string_view> name, uint64_t max_depth,
                                           const std::function<void(const OutlineNode&)>& visit);

// Adjacent pages that hold a long key or value.
struct Overflow {
  uint32_t page = 0;
  uint64_t bytes = 0;
};

struct LookupTrace {
  std::vector<std::variant<NodeInfo, Overflow>> steps;  // From the catalog's root on.
  uint64_t rows = 0;                                    // Or ids, that the lookup found.
  absl::Status status;                                  // DataLoss if damage cut it short.
};

using TracedId = std::variant<std::monostate, uint64_t, std::string_view>;

// Looks up a key, or one id under an index's key, and records the pages read.
absl::StatusOr<LookupTrace> Trace(const Database& database, std::string_view name,
                                  std::string_view key, const TracedId& id = {});

struct PageEntry {
  std::string key;  // Only its start, if it has an overflow.
  std::optional<Overflow> key_overflow;

  uint64_t rows = 0;              // Or ids.
  std::optional<uint32_t> child;  // Of an inner node; or the root of a key's tree of ids.

  // In a leaf, as its kind has them.
  std::string value;
  std::optional<Overflow> value_overflow;
  std::vector<uint64_t> ids;
  std::vector<std::string> byte_ids;
};

struct PageContent {
  std::string bytes;
  PageUse use = PageUse::kUnvisited;

  // If the page is a tree node that is whole in itself, in use or not.
  std::optional<NodeInfo> node;
  std::optional<ObjectInfo> owner;
  std::vector<PageEntry> entries;

  std::string problem;  // Any damage met, to the page or on the way to it.
};

// Works on a file too damaged to open. OutOfRange if the file has no such page.
absl::StatusOr<PageContent> InspectPage(const std::filesystem::path& path, uint64_t number);

}  // namespace ortet
