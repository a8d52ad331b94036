// The pages that an inspection reads: those of a snapshot, or of a file that may not open.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "btree/walk/page_reader.h"
#include "ortet/inspect.h"
#include "pager/read/snapshot.h"
#include "pager/storage/page_files.h"

namespace ortet::internal {

using RunVisitor = std::function<void(pager::PageRun run, PageUse use)>;

class Source : public btree::PageReader {
 public:
  explicit Source(ProgressCallback progress) : progress_(std::move(progress)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  uint64_t page_count() const final { return files_.page_count; }
  void Read(pager::PageNumber first, std::span<pager::Page> pages) const final;

  // Visits the pages of a commit that no tree owns. Returns false if damage hid some.
  bool ListPagerPages(const pager::CommitState& state, const RunVisitor& visit,
                      std::vector<Fault>& faults) const;

 protected:
  pager::PageFiles files_;

 private:
  ProgressCallback progress_;
  mutable uint64_t bytes_read_ = 0;
};

class SnapshotSource final : public Source {
 public:
  explicit SnapshotSource(const Database& database, ProgressCallback progress = {});

  pager::TxnId commit() const override { return snapshot_.id(); }
  const pager::CommitState& state() const;
  const pager::Root& root() const { return snapshot_.root(); }

  // For an inspection that has found damage: the handle's readers verify every page afresh.
  void DistrustPages() const { files_.file->mappings().DistrustAll(); }

  // The same pages as an ordinary reader sees them.
  const pager::PageSource& mapped() const { return snapshot_.pages(); }

 private:
  pager::Snapshot snapshot_;
};

// Every page of the file, a last partial one too, whatever its headers say.
class FileSource final : public Source {
 public:
  explicit FileSource(const std::filesystem::path& path, ProgressCallback progress = {});

  pager::TxnId commit() const override { return pager::kNever; }
  const pager::Storage& storage() const { return storage_; }

 private:
  pager::Storage storage_;
};

// Read-only, and on any file system, since it serves files that need rescuing. A bad sector counts
// as damage.
Database OpenToInspect(const std::filesystem::path& path);

}  // namespace ortet::internal
