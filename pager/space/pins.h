#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "pager/base/format.h"
#include "pager/os/file_lock.h"

namespace ortet::pager {

inline ByteRange PinLock(TxnId id) { return {locks::kPins.offset + Number(id), 1}; }

// The commits whose pages someone may still need.
class Pins {
 public:
  // Those that other handles have locked.
  static Pins OfOthers(const File& file);

  void Add(TxnId id) { Add(id, After(id)); }

  // The oldest in [begin, end).
  std::optional<TxnId> OldestIn(TxnId begin, TxnId end) const;
  bool Has(TxnId id) const { return OldestIn(id, After(id)).has_value(); }

 private:
  struct Span {
    TxnId begin;
    TxnId end;
  };

  void Add(TxnId begin, TxnId end);
  bool InvariantsHold() const;

  absl::InlinedVector<Span, 8> spans_;  // Ascending, and apart.
};

}  // namespace ortet::pager
