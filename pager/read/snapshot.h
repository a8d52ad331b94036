#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "pager/base/page.h"
#include "pager/pages/page_source.h"

namespace ortet::pager {

// The pages of one commit, shared by all of a handle's snapshots of it.
class CommitPages : public PageSource {
 public:
  // Set in a count of readers once the handle is gone: the last reader then closes the file.
  static constexpr uint64_t kOrphaned = uint64_t{1} << 63;

  const Root& root() const { return root_; }
  TxnId id() const { return id_; }

  // Never 0, and shared with no other commit or handle in the process: a key for caches.
  uint64_t serial() const { return serial_; }

  virtual void ReleaseOrphan() const = 0;

 protected:
  ~CommitPages() = default;

  Root root_{};
  TxnId id_{};
  uint64_t serial_ = 0;
};

// Keeps one commit readable, and the file open. It may move between threads.
class Snapshot {
 public:
  Snapshot() = default;
  // Takes over one count in `readers`.
  Snapshot(const CommitPages& pages, std::atomic<uint64_t>& readers)
      : pages_(&pages), readers_(&readers) {}

  Snapshot(Snapshot&& other) noexcept
      : pages_(std::exchange(other.pages_, nullptr)), readers_(other.readers_) {}
  Snapshot& operator=(Snapshot&& other) noexcept {
    Snapshot taken(std::move(other));
    std::swap(pages_, taken.pages_);
    std::swap(readers_, taken.readers_);
    return *this;
  }
  ~Snapshot() {
    if (pages_ != nullptr && (readers_->fetch_sub(1) & CommitPages::kOrphaned) != 0) [[unlikely]] {
      pages_->ReleaseOrphan();
    }
  }

  // The address does not change when the snapshot moves.
  const CommitPages& pages() const { return *pages_; }
  const Root& root() const { return pages_->root(); }
  TxnId id() const { return pages_->id(); }

 private:
  const CommitPages* pages_ = nullptr;
  std::atomic<uint64_t>* readers_ = nullptr;
};

}  // namespace ortet::pager
