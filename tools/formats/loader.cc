#include "tools/formats/loader.h"

#include "tools/frame/text.h"

namespace ortet::tools {

Loader::Target* Loader::Find(std::string_view name, ObjectKind kind) {
  const auto known = targets_.find(name);
  if (known != targets_.end() && known->second.info.kind == kind) return &known->second;
  const std::optional<internal::Object> stored = internal::Object::Find(txn_, name);
  if (!stored) return nullptr;
  ObjectInfo info = stored->Describe();
  info.kind = kind;  // If it is not, opening says so.
  return &Open(info);
}

Loader::Target& Loader::Open(const ObjectInfo& info) try {
  const auto object = internal::Object::OpenOrCreate(txn_, info.name, info);
  return targets_.try_emplace(info.name, object, info).first->second;
} catch (...) {
  throw CaughtFailure();
}

void Loader::Discard(const std::string& name) {
  const auto target = targets_.extract(name);
  if (target.empty()) return;
  rows_ -= target.mapped().rows;
  Must(txn_.Drop(name));
}

void Loader::AdvanceSequence(std::string_view name, uint64_t next) {
  const absl::StatusOr<ObjectInfo> stored = txn_.Describe(name);
  if (stored.ok() && stored->kind == ObjectKind::kSequence && stored->next > next) {
    Remark("sequence " + Quoted(name) + " stays at " + std::to_string(stored->next) +
           ", which is past " + std::to_string(next));
  } else {
    Must(txn_.SetSequence(name, next));
  }
}

}  // namespace ortet::tools
