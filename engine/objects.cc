#include "engine/objects.h"

#include <algorithm>

#include "btree/cursor.h"
#include "btree/search.h"

namespace ortet::internal {
namespace {

absl::string_view MapKey(std::string_view name) { return {name.data(), name.size()}; }

}  // namespace

void Objects::Reset(const btree::PageSource& pages, const btree::Subtree& catalog) {
  catalog_ = {&pages, pager::PageKind::kRows, catalog};
  commit_serial_ = 0;
  if (size_ > kFew) {
    later_objects_ = {};
    objects_.resize(kFew);
  }
  size_ = 0;
}

Object* Objects::FindOpened(std::string_view name) const {
  for (const auto& object : opened().first(std::min(size_, kFew))) {
    if (object->exists && object->name == name) return object.get();
  }
  if (size_ <= kFew) return nullptr;
  const auto found = later_objects_.find(MapKey(name));
  return found == later_objects_.end() ? nullptr : found->second;
}

Object* Objects::Find(std::string_view name) {
  if (Object* opened = FindOpened(name)) return opened;
  const std::string_view stored = btree::Find(catalog_, name);
  if (stored.data() == nullptr) return nullptr;
  Object& object = Add();
  object.entry.Decode(stored);
  if (object.name != name) object.name = name;
  object.exists = true;
  List(object);
  return &object;
}

Object& Objects::Add() {
  if (size_ == objects_.size()) objects_.push_back(std::make_unique<Object>());
  Object& object = *objects_[size_];
  object.position = size_++;
  object.exists = object.changed = false;
  object.saved_at = object.writer_epoch = object.scattered_writes = object.appended_bytes = 0;
  return object;
}

void Objects::List(Object& object) {
  if (object.position >= kFew && object.exists) later_objects_[object.name] = &object;
}

void Objects::Unlist(const Object& object) {
  if (object.position >= kFew && object.exists) later_objects_.erase(object.name);
}

std::vector<ObjectInfo> Objects::DescribeAll() const {
  std::vector<ObjectInfo> all;
  btree::Cursor cursor(catalog_);
  btree::KeyBuffer buffer;
  CatalogEntry stored;
  cursor.Seek({});
  for (bool more = cursor.Settle(); more; more = cursor.Advance()) {
    const std::string_view name = cursor.Key(buffer);
    const Object* const opened = FindOpened(name);
    if (opened == nullptr) stored.Decode(cursor.Value());
    all.push_back((opened != nullptr ? opened->entry : stored).Describe(name));
  }
  return all;
}

}  // namespace ortet::internal
