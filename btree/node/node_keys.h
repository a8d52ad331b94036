#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "btree/node/node.h"

namespace ortet::btree {

// The whole keys of a node that may be damaged. A long key is known only once it has been read.
class NodeKeys {
 public:
  explicit NodeKeys(Node node) : node_(node) {}

  // An inner node's first slot has no key.
  int first() const { return node_.is_leaf() ? 0 : 1; }

  // Throws DataLoss unless the key is one that the slot could stand for.
  void SetLongKey(int i, std::string_view key);

  // Valid until the buffer is used again.
  std::optional<std::string_view> Get(int i, KeyBuffer& buffer) const {
    const std::string_view stored = node_.StoredKey(i, buffer);
    return stored.size() == kLongKeySize ? LongKey(i) : stored;
  }

  // The first (1) or last (-1) key that is known.
  std::optional<std::string_view> Outermost(int direction, KeyBuffer& buffer) const;

  // Throws DataLoss unless the keys ascend strictly within [low, high), as a search would see them.
  void CheckOrder(std::string_view low, std::optional<std::string_view> high) const;

 private:
  std::optional<std::string_view> LongKey(int i) const;
  bool Ascends(int i) const;

  Node node_;
  std::map<int, std::string> long_keys_;
};

}  // namespace ortet::btree
