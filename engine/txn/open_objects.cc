#include "engine/txn/open_objects.h"

#include <algorithm>
#include <ranges>

namespace ortet::internal {

void OpenObjects::Reset(const Catalog& catalog) {
  catalog_ = &catalog;
  pages_ = &catalog.pages();
  commit_serial_ = 0;
  if (size_ > kFew) {
    later_objects_ = {};
    objects_.resize(kFew);
  }
  size_ = 0;
  Release({.saved = 0, .outermost = true});
}

OpenObject* OpenObjects::FindOpened(std::string_view name) const {
  for (const auto& object : opened().first(std::min(size_, kFew))) {
    if (object->exists && object->name == name) return object.get();
  }
  if (size_ <= kFew) return nullptr;
  const auto found = later_objects_.find(absl::string_view(name.data(), name.size()));
  return found == later_objects_.end() ? nullptr : found->second;
}

OpenObject* OpenObjects::Find(std::string_view name) {
  if (OpenObject* opened = FindOpened(name)) return opened;
  OpenObject& object = Add();
  if (!catalog_->Find(name, object.entry)) {
    --size_;
    return nullptr;
  }
  object.name = name;
  List(object);
  return &object;
}

OpenObject& OpenObjects::Add() {
  if (size_ == objects_.size()) objects_.push_back(std::make_unique<OpenObject>());
  OpenObject& object = *objects_[size_];
  object.position = size_++;
  object.exists = object.changed = false;
  object.saved_at = object.writer_epoch = object.scattered_writes = object.appended_bytes = 0;
  return object;
}

void OpenObjects::List(OpenObject& object) {
  if (object.position >= kFew) later_objects_[object.name] = &object;
  object.exists = true;
}

void OpenObjects::Unlist(OpenObject& object) {
  if (object.position >= kFew && object.exists) later_objects_.erase(object.name);
  object.exists = false;
}

std::vector<ObjectInfo> OpenObjects::DescribeAll() const {
  std::vector<ObjectInfo> all;
  for (const NamedEntry& stored : catalog_->Entries()) {
    const NamedEntry* const opened = FindOpened(stored.name);
    all.push_back((opened != nullptr ? *opened : stored).info());
  }
  return all;
}

OpenObjects::Savepoint OpenObjects::SetSavepoint() {
  return {saved_.size(), std::exchange(latest_savepoint_, ++savepoints_made_) == 0};
}

void OpenObjects::RollBackTo(Savepoint savepoint) {
  const std::span undone = std::span(saved_).subspan(savepoint.saved);
  // All leave the list before any returns to it, since they may have traded names.
  for (const Saved& each : undone) Unlist(*each.object);
  for (Saved& each : std::views::reverse(undone)) {
    static_cast<ObjectState&>(*each.object) = std::move(each.state);
  }
  for (const Saved& each : undone) {
    if (each.object->exists) List(*each.object);
  }
  saved_.resize(savepoint.saved);
  latest_savepoint_ = ++savepoints_made_;
}

void OpenObjects::Release(Savepoint savepoint) {
  if (!savepoint.outermost) return;
  latest_savepoint_ = 0;
  saved_.clear();
}

}  // namespace ortet::internal
