#include "engine/redo.h"

#include <algorithm>

#include "engine/editor.h"
#include "engine/objects.h"

namespace ortet::internal {
namespace {

using btree::TakeSized;
using btree::TakeVarint;

[[noreturn]] void ThrowBadRecord() { btree::ThrowMalformed("a log record does not fit the data"); }

void Require(bool condition) {
  if (!condition) ThrowBadRecord();
}

class Replayer {
 public:
  Replayer(Objects& objects, Editor& editor, std::string_view record)
      : objects_(objects), editor_(editor), input_(record) {}

  void Run() {
    while (!input_.empty()) {
      Apply(btree::Take<Change>(input_));
      editor_.EndOperation();
    }
  }

 private:
  void Apply(Change change) {
    switch (change) {
      case Change::kSelect:
        selected_ = objects_.Find(TakeSized(input_));
        return;
      case Change::kCreate: {
        const std::string_view name = TakeFreeName();
        CatalogEntry entry;
        entry.Decode(TakeSized(input_));
        Require(entry.tree.count == 0 && entry.tree.weight == 0);
        selected_ = &editor_.Create(name, std::move(entry));
        return;
      }
      case Change::kDrop:
        return editor_.Drop(Selected());
      case Change::kRename:
        return editor_.Rename(Selected(), TakeFreeName());
      case Change::kSetSequence:
        return editor_.SetSequence(Selected(ObjectKind::kSequence), TakeVarint(input_));
      case Change::kPut: {
        const std::string_view key = TakeSized(input_);
        return editor_.Put(Selected(ObjectKind::kTable), key, TakeSized(input_));
      }
      case Change::kErase:
        editor_.Erase(Selected(ObjectKind::kTable), TakeSized(input_));
        return;
      case Change::kEraseBetween:
      case Change::kEraseFrom: {
        KeyRange range = KeyRange::From(TakeSized(input_));
        if (change == Change::kEraseBetween) range.end = TakeSized(input_);
        editor_.EraseRange(Selected(), range);
        return;
      }
      case Change::kAddInteger:
      case Change::kRemoveInteger:
        return ApplyToPair(change == Change::kAddInteger, IdType::kInteger, TakeVarint);
      case Change::kAddBytes:
      case Change::kRemoveBytes:
        return ApplyToPair(change == Change::kAddBytes, IdType::kBytes, TakeSized);
    }
    ThrowBadRecord();
  }

  template <typename TakeId>
  void ApplyToPair(bool add, IdType type, TakeId take_id) {
    Object& index = Selected(ObjectKind::kIndex);
    Require(index.entry.id == type);
    const std::string_view key = TakeSized(input_);
    const auto id = take_id(input_);
    if (add) return editor_.Add(index, key, id);
    editor_.Remove(index, key, id);
  }

  std::string_view TakeFreeName() {
    const std::string_view name = TakeSized(input_);
    Require(name.size() <= kMaxNameSize && objects_.Find(name) == nullptr);
    return name;
  }

  Object& Selected(std::optional<ObjectKind> kind = std::nullopt) const {
    Require(selected_ != nullptr && selected_->exists && (!kind || selected_->entry.kind == *kind));
    return *selected_;
  }

  Objects& objects_;
  Editor& editor_;
  std::string_view input_;
  Object* selected_ = nullptr;
};

}  // namespace

bool RedoRecord::Grow(size_t size) {
  constexpr size_t kMax = pager::Transaction::max_record_size();
  if (size > kMax) {
    Abandon();
    return false;
  }
  const size_t capacity = std::min(16 * size, kMax);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  capacity_ = capacity;
  return true;
}

pager::Root ReplayRecord(pager::Transaction& txn, const pager::Root& root,
                         std::string_view record) {
  Objects objects;
  Editor editor(txn, root, objects);
  editor.CommitByCheckpoint();
  Replayer(objects, editor, record).Run();
  return editor.Seal();
}

}  // namespace ortet::internal
