#include "pager/read/overlayfs_watch.h"

#include "pager/base/error.h"
#include "pager/headers/tip.h"

namespace ortet::pager {

void OverlayfsWatch::Start(const Storage& storage) {
  first_ids_ = MappedIds(storage);
  active_ = true;
}

Snapshot OverlayfsWatch::BeginRead(const Storage& storage, Readers& readers) {
  Check(storage);
  Snapshot snapshot = readers.Begin();
  // A new view may have been chosen by reading a copy that was made in between.
  if (const uint64_t serial = snapshot.pages().serial(); serial != checked_serial_) {
    Check(storage);
    checked_serial_ = serial;
  }
  return snapshot;
}

OverlayfsWatch::TipIds OverlayfsWatch::MappedIds(const Storage& storage) {
  return {storage.PeekFixed(Tip::OffsetFor(TxnId{0})), storage.PeekFixed(Tip::OffsetFor(TxnId{1}))};
}

void OverlayfsWatch::Check(const Storage& storage) {
  std::array<uint64_t, Tip::kCopySpacing / sizeof(uint64_t) + 1> words;
  storage.Read(BytesIn(kTipPage), {reinterpret_cast<char*>(words.data()), sizeof words});
  // The mapping is looked at second, so if it is the writers' it is at least as new.
  if (MappedIds(storage) != first_ids_) {
    active_ = false;
  } else if (TipIds{words.front(), words.back()} != first_ids_) {
    throw Error(absl::StatusCode::kFailedPrecondition,
                "overlayfs has copied the file for a writer, whose commits this handle cannot see; "
                "open it again");
  }
}

}  // namespace ortet::pager
