#include "tools/formats/loader.h"

#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {

Loader::Target* Loader::Find(std::string_view name, ObjectKind kind) {
  const auto known = targets_.find(name);
  if (known != targets_.end() && known->second.info_.kind == kind) return &known->second;
  absl::StatusOr<ObjectInfo> stored = txn_.Describe(name);
  if (absl::IsNotFound(stored.status())) return nullptr;
  Must(stored.status());
  stored->kind = kind;  // If it is not, opening says so.
  return &Open(*stored);
}

Loader::Target& Loader::Open(const ObjectInfo& info) {
  Target opened;
  if (info.kind == ObjectKind::kTable) {
    opened.table_ = Must(txn_.OpenTable(info.name, {info.key, info.value}));
  } else {
    opened.index_ = Must(txn_.OpenIndex(info.name, {info.key, info.id}));
  }
  opened.info_ = info;
  return targets_.try_emplace(info.name, std::move(opened)).first->second;
}

void Loader::Discard(const std::string& name) {
  const auto target = targets_.extract(name);
  if (target.empty()) return;
  rows_ -= target.mapped().rows_;
  Must(txn_.Drop(name));
}

void Loader::Put(Target& table, std::string_view key, std::string_view value) {
  ++rows_;
  ++table.rows_;
  Must(table.table_->Put(key, value));
}

void Loader::Add(Target& index, std::string_view key, uint64_t id) {
  ++rows_;
  ++index.rows_;
  Must(index.index_->Add(key, id));
}

void Loader::Add(Target& index, std::string_view key, std::string_view id) {
  ++rows_;
  ++index.rows_;
  Must(index.index_->Add(key, id));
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
