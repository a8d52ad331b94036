// Reads a whole tree without trusting it, in key order, and goes on after damage. Checking,
// measuring and salvaging are all this walk.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "btree/node/node.h"
#include "btree/node/node_keys.h"
#include "btree/walk/page_reader.h"

namespace ortet::btree {

// Faults with no readable key between them are reported as one.
struct Damage {
  PageNumber page{};
  std::string message;
  uint64_t pages = 1;
  uint64_t weight = 0;  // Of the rows or ids that cannot be read.

  // The keys affected, and the nearest readable ones outside them.
  std::string low = {};
  std::optional<std::string> high = {};
  std::optional<std::string> after = {};
  std::optional<std::string> before = {};
};

// What every page of one tree must say of itself.
struct TreeIdentity {
  PageKind kind = PageKind::kRows;
  uint32_t id = 0;
  PageKind id_kind = PageKind::kIdBlocks;  // Of an index's nested trees.
};

struct NodePlace {
  int depth = 0;
  std::string_view low = {};
  std::optional<std::string_view> high = {};
  std::optional<std::string_view> ids_of = {};  // For the root of a nested tree.
};

// OnKey and the calls after it may throw DataLoss to declare their row damaged.
class Visitor {
 public:
  // Before pages are read. False if they have another owner, which is damage.
  virtual bool ClaimNode(PageNumber /*page*/) { return true; }
  virtual bool ClaimExtent(const ExtentRef& /*extent*/) { return true; }

  virtual void OnUnreadable(PageNumber /*first*/, uint64_t /*count*/) {}
  virtual void OnDamage(Damage damage) = 0;

  // These two return whether to go on to what lies below.
  virtual bool OnNode(Node /*node*/, const NodePlace& /*place*/) { return true; }
  virtual bool OnKey(std::string_view /*key*/, uint64_t /*weight*/) { return true; }

  virtual void OnValue(std::string_view /*key*/, std::string_view /*value*/) {}
  virtual void OnIds(std::string_view /*key*/, std::span<const uint64_t> /*ids*/) {}
  virtual void OnId(std::string_view /*key*/, std::string_view /*id*/) {}

 protected:
  ~Visitor() = default;
};

// How much of a table's rows the visitor is given. All is verified regardless.
enum class RowParts { kNone, kKeys, kKeysAndValues };

class Walker {
 public:
  Walker(const PageReader& reader, const TreeIdentity& tree, Visitor& visitor, RowParts parts)
      : reader_(reader), tree_(tree), visitor_(visitor), parts_(parts) {}

  void Walk(const Subtree& root);

  // For a node that no parent vouches for. One of ids is taken to belong to `key`.
  void WalkOrphan(Node node, std::string_view key = {});

 private:
  // What a parent says of a node. A root's level is open.
  struct Link {
    Subtree subtree;
    PageKind kind;
    std::optional<int> level;
    NodePlace place;
  };
  // Why the long keys of some entries cannot be read.
  using Unread = std::map<int, Damage>;

  // `page` is null unless it has been read already.
  void Follow(const Link& link, const Page* page);
  void Visit(const Link& link, Node node);
  void VisitChildren(const Link& link, Node node, const NodeKeys& keys);
  void VisitEntries(const Link& link, Node leaf, const NodeKeys& keys, const Unread& unread);
  void VisitEntry(const Link& link, Node leaf, int i, std::string_view key);
  void VisitIds(const Link& link, std::string_view key, std::string_view value);
  void VisitBlock(std::string_view block_key, std::string_view value);
  Unread ReadLongKeys(Node node, NodeKeys& keys);
  std::string_view ReadExtent(const ExtentRef& extent, bool keep);

  void Report(Damage damage, std::string_view low, std::optional<std::string_view> high);
  void ReportReadable(Damage damage, const NodePlace& place);
  void NoteReadableKey(std::optional<std::string_view> key);
  void FlushDamage();

  const PageReader& reader_;
  TreeIdentity tree_;
  Visitor& visitor_;
  RowParts parts_;

  std::optional<std::string> last_key_;
  std::optional<Damage> pending_;  // Until the next readable key is known.

  // While one key's value or ids are being read.
  std::optional<std::string_view> current_key_;
  std::optional<uint64_t> last_id_;

  std::string extent_;
  std::vector<uint64_t> ids_;
  std::vector<std::string_view> byte_ids_;
};

}  // namespace ortet::btree
