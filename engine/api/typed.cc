#include "ortet/detail/typed.h"

#include <format>

#include "engine/object/object.h"

namespace ortet::internal {

absl::Status DeclaredObject::OpenWith(auto open, const auto& txn, ObjectHandle& handle) const {
  return Guard([&] {
    if (name_size_ > kMaxNameSize) RefuseSize("name", name_size_, kMaxNameSize);
    Shape shape(kind_);
    shape.exact = true;
    shape.key = key_;
    shape.value = value_;
    shape.id = id_;
    handle = open(txn, std::string_view(name_, name_size_), shape).handle();
  });
}

absl::Status DeclaredObject::Open(const ReadTxn& txn, ObjectHandle& handle) const {
  return OpenWith([](const auto&... arguments) { return Object::Open(arguments...); }, txn, handle);
}

absl::Status DeclaredObject::Open(WriteTxn& txn, ObjectHandle& handle) const {
  return OpenWith(Object::OpenOrCreate, txn, handle);
}

absl::StatusOr<bool> IndexKeeper::Attach(const WriteIndex& index, const ReadTable& table) {
  return Guard([&] {
    const ObjectInfo info = Object(index).Describe();
    const uint64_t rows = Object(table).CountKeys();
    if (info.rows != rows && info.rows != 0) {
      Refuse(std::format("the index {} has {} pairs for {} rows; drop it to have it rebuilt",
                         Quote(info.name), info.rows, rows),
             absl::StatusCode::kFailedPrecondition);
    }
    indexes_.push_back(Access::HandleOf(index));
    return info.rows != rows;
  });
}

absl::Status IndexKeeper::Check(const Keys& keys) const {
  return Guard([&] {
    for (const ObjectHandle& index : indexes_) TxnState::Of(index);
    for (size_t i = 0; i < keys.size(); ++i) {
      CheckStorable(indexes_[i].object->name, indexes_[i].object->entry.key, keys[i]);
    }
  });
}

absl::Status IndexKeeper::Replace(uint64_t id, const Keys& before, const Keys& after) {
  return Guard([&] {
    for (size_t i = 0; i < indexes_.size(); ++i) {
      if (!before.empty() && !after.empty() && before[i] == after[i]) continue;
      if (!before.empty()) Object(indexes_[i]).Apply(Change::Remove(before[i], id));
      if (!after.empty()) Object(indexes_[i]).Apply(Change::Add(after[i], id));
    }
  });
}

}  // namespace ortet::internal
