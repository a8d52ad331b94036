#include "engine/txn/replay.h"

#include "engine/base/errors.h"
#include "engine/txn/checks.h"
#include "engine/txn/editor.h"

namespace ortet::internal {

pager::Root ReplayRecord(pager::Transaction& txn, const pager::Root& root,
                         std::string_view record) {
  OpenObjects objects;
  Editor editor(txn, root, objects);
  editor.StopLogging();
  OpenObject* selected = nullptr;
  try {
    while (!record.empty()) {
      const Change change = Change::Decode(record);
      if (change.kind == Change::kSelect) {
        selected = objects.Find(change.key);
        continue;
      }
      if (change.kind == Change::kCreate) {
        selected = &objects.Add();
      } else if (selected == nullptr || !selected->exists) {
        Change::ThrowBadRecord();
      }
      CheckTarget(objects, *selected, change);
      editor.Apply(*selected, change);
      editor.EndOperation();
    }
  } catch (const Error& error) {
    if (error.is_refusal()) Change::ThrowBadRecord();
    throw;
  }
  return editor.Spill();
}

}  // namespace ortet::internal
