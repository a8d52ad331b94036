#include "engine/inspect/uncertain_names.h"

#include "absl/strings/str_cat.h"
#include "engine/object/object.h"
#include "ortet/column.h"

namespace ortet::internal {

std::string UncertainNames::For(const StoredObject& object, std::string_view suffix) {
  std::string& name = names_[{object.entry.tree_id, object.name + std::string(suffix)}];
  if (!name.empty()) return name;
  std::string stem =
      object.name.empty() ? absl::StrCat("tree-", object.entry.tree_id) : object.name;
  for (int attempt = 1;; ++attempt) {
    const std::string end = std::string(suffix) + (attempt > 1 ? absl::StrCat(".", attempt) : "");
    while (stem.size() + end.size() > kMaxNameSize || !IsUtf8(stem)) stem.pop_back();
    name = stem + end;
    if (!Object::Find(txn_, name) && sources_.emplace(name, object.name).second) return name;
  }
}

std::optional<std::string> UncertainNames::SourceOf(const std::string& name) const {
  const auto found = sources_.find(name);
  if (found == sources_.end()) return std::nullopt;
  return found->second;
}

}  // namespace ortet::internal
