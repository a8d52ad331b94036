#include "tools/formats/loader.h"

#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

constexpr size_t kBatchBytes = size_t{64} << 20;

// Copying a row this large costs more than sorting it saves. It also lies below every size limit,
// so a row that is past one reaches the engine at once.
constexpr size_t kLargeRow = size_t{64} << 10;

}  // namespace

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
  const auto [entry, is_new] = targets_.try_emplace(info.name, std::move(opened));
  if (is_new) FindTop(entry->second);
  return entry->second;
}

void Loader::FindTop(Target& target) {
  if (target.table_) {
    RowCursor rows = target.table_->Scan({}, Direction::kBackward);
    if (rows.Next()) target.top_key_ = rows.key();
    return Must(rows.status());
  }
  PairCursor pairs = target.index_->Scan({}, Direction::kBackward);
  if (pairs.Next()) {
    target.top_key_ = pairs.key();
    target.top_id_ = pairs.id();
    target.top_id_bytes_ = pairs.id_bytes();
  }
  Must(pairs.status());
}

void Loader::Put(Target& table, std::string_view key, std::string_view value) {
  ++rows_;
  if (key > table.top_key_) {
    Must(table.table_->Append(key, value));
    table.top_key_ = key;
  } else if (Gathers(table, key, value)) {
    if (!table.info_.value.empty()) Must(CheckValue(value, table.info_.value));
    table.rows_.push_back({Keep(key), Keep(value)});
  } else {
    Must(table.table_->Put(key, value));
  }
}

void Loader::Add(Target& index, std::string_view key, uint64_t id) {
  ++rows_;
  const auto order = key <=> index.top_key_;
  if (order > 0 || (order == 0 && id > index.top_id_)) {
    Must(index.index_->Append(key, id));
    if (order > 0) index.top_key_ = key;
    index.top_id_ = id;
  } else if (Gathers(index, key, {})) {
    index.pairs_.push_back({Keep(key), id});
  } else {
    Must(index.index_->Add(key, id));
  }
}

void Loader::Add(Target& index, std::string_view key, std::string_view id) {
  ++rows_;
  const auto order = key <=> index.top_key_;
  if (order > 0 || (order == 0 && id > index.top_id_bytes_)) {
    Must(index.index_->Append(key, id));
    if (order > 0) index.top_key_ = key;
    index.top_id_bytes_ = id;
  } else if (Gathers(index, key, id)) {
    index.bytes_pairs_.push_back({Keep(key), Keep(id)});
  } else {
    Must(index.index_->Add(key, id));
  }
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

void Loader::Flush() {
  for (auto& [name, target] : targets_) Apply(target);
  gathered_.release();
  gathered_bytes_ = 0;
}

void Loader::Apply(Target& target) {
  if (!target.rows_.empty()) {
    Must(target.table_->PutMany(std::exchange(target.rows_, {})));
  } else if (!target.pairs_.empty()) {
    Must(target.index_->AddMany(std::exchange(target.pairs_, {})));
  } else if (!target.bytes_pairs_.empty()) {
    Must(target.index_->AddMany(std::exchange(target.bytes_pairs_, {})));
  }
}

bool Loader::Gathers(Target& target, std::string_view key, std::string_view rest) {
  const size_t size = key.size() + rest.size();
  if (size >= kLargeRow) {
    Apply(target);
    return false;
  }
  if (!target.info_.key.empty()) Must(CheckKey(key, target.info_.key));
  if (gathered_bytes_ > kBatchBytes) Flush();
  gathered_bytes_ += size + sizeof(Row);
  return true;
}

std::string_view Loader::Keep(std::string_view bytes) {
  char* copy = static_cast<char*>(gathered_.allocate(bytes.size(), 1));
  return {copy, std::ranges::copy(bytes, copy).out};
}

}  // namespace ortet::tools
