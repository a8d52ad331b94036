#include "ortet/salvage.h"

#include <algorithm>

#include "engine/database/engine.h"
#include "engine/database/new_file.h"
#include "engine/inspect/origin.h"
#include "engine/inspect/orphan_rescue.h"
#include "engine/txn/replay.h"
#include "ortet/database.h"

namespace ortet {
namespace internal {
namespace {

class Salvager {
 public:
  Salvager(Origin origin, Database& target)
      : origin_(std::move(origin)), target_(Engine::Of(target)), copier_(*origin_.pages) {}

  SalvageReport Run() && {
    CopyCommit();
    if (!origin_.records.empty()) ReplayLog();

    WriteTxn txn = target_.BeginWrite();
    UncertainNames names(txn);
    if (origin_.doubt) Demote(txn, names);
    if (!lost_names_.empty() || !gaps_.empty()) RescueOrphans(txn, names);
    for (ObjectInfo& info : TxnState::Of(txn).DescribeAll()) {
      const std::optional<std::string> source = names.SourceOf(info.name);
      std::string name = source.value_or(info.name);
      report_.objects.push_back({std::move(info), std::move(name), !source});
    }
    TxnState::Commit(txn);
    return std::move(report_);
  }

 private:
  void CopyCommit() {
    if (!origin_.catalog) return lost_names_.Add({});
    objects_ = copier_.ReadCatalog(*origin_.catalog);
    report_.losses = copier_.TakeLosses();
    for (const Fault& fault : report_.losses) lost_names_.Add(fault.keys);

    WriteTxn txn = target_.BeginWrite();
    for (const StoredObject& object : objects_) {
      Destination to(txn, object.entry, [&] { return object.name; });
      std::vector<Fault> gaps = copier_.CopyTree(object, to);
      report_.losses.insert(report_.losses.end(), gaps.begin(), gaps.end());
      if (!gaps.empty()) gaps_.emplace_back(&object, std::move(gaps));
    }
    TxnState::Commit(txn);
  }

  // The log's records are logical, so they apply to the copy as they would have to the original.
  void ReplayLog() {
    const auto failure = btree::DamageFrom([&] {
      const auto txn = target_.pager().BeginWrite();
      const pager::Root root = ReplayRecord(*txn, txn->root(), origin_.records);
      txn->Commit(root, std::nullopt, Durability::kSync);
    });
    if (failure)
      origin_.doubt = std::string("the latest commits cannot be replayed: ") + failure->what();
  }

  void Demote(WriteTxn& txn, UncertainNames& names) {
    report_.losses.insert(report_.losses.begin(),
                          {.message = *origin_.doubt + "; so no row is known to be current"});
    for (const ObjectInfo& info : TxnState::Of(txn).DescribeAll()) {
      const auto listed = std::ranges::lower_bound(objects_, info.name, {}, &StoredObject::name);
      const bool known = listed != objects_.end() && listed->name == info.name;
      const std::string name = names.For(known ? *listed : StoredObject{{info.name, {}}});
      Object::Open(txn, info.name).Apply({Change::kRename, name});
    }
  }

  void RescueOrphans(WriteTxn& txn, UncertainNames& names) {
    OrphanRescue rescue(*origin_.pages, origin_.freed, copier_, txn, names);
    if (!origin_.catalog && rescue.found_nothing()) {
      throw pager::Error(absl::StatusCode::kDataLoss,
                         *origin_.doubt + "; no page of it can be read");
    }
    for (const auto& [object, gaps] : gaps_) rescue.FillGaps(*object, gaps);
    if (!lost_names_.empty()) rescue.RecoverUnlisted(lost_names_, objects_);
  }

  Origin origin_;
  Engine& target_;
  RowCopier copier_;
  std::vector<StoredObject> objects_;
  std::vector<std::pair<const StoredObject*, std::vector<Fault>>> gaps_;
  KeyRanges lost_names_;
  SalvageReport report_;
};

}  // namespace
}  // namespace internal

absl::StatusOr<SalvageReport> Salvage(const std::filesystem::path& path,
                                      const std::filesystem::path& target,
                                      const ProgressCallback& progress) {
  return internal::Guard([&] {
    internal::Origin origin = internal::FindOrigin(path, progress);
    internal::NewFile file(target);
    SalvageReport report = internal::Salvager(std::move(origin), file.database()).Run();
    file.Publish();
    return report;
  });
}

}  // namespace ortet
