// The engine's way into the public classes.
#pragma once

#include <utility>

#include "ortet/database.h"

namespace ortet::internal {

class Access {
 public:
  template <typename Public, typename Handle>
  static Public Make(Handle&& handle) {
    return Public(std::forward<Handle>(handle));
  }

  // Of a transaction, a table or an index.
  static const auto& HandleOf(const auto& owner) { return owner.handle_; }
  static auto& StateOf(auto& cursor) { return cursor.state_; }
  static const std::shared_ptr<Engine>& EngineOf(const Database& database) {
    return database.engine_;
  }
};

}  // namespace ortet::internal
