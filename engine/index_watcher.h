#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

namespace ortet::internal {

// Hears of each way in which an index can gain pairs, just before it does. It may not read or
// write.
class IndexWatcher {
 public:
  using AnyId = std::variant<uint64_t, std::string_view>;

  virtual void OnAdd(std::string_view key, AnyId id) = 0;

  // Savepoints are named by their depth.
  virtual void OnSavepoint(size_t savepoint) = 0;
  virtual void OnRollBack(size_t savepoint) = 0;

 protected:
  ~IndexWatcher() = default;
};

}  // namespace ortet::internal
