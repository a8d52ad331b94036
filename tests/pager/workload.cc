#include "tests/pager/workload.h"

#include <algorithm>

#include "ortet/check.h"
#include "tests/engine/must.h"
#include "tests/engine/random_writes.h"

namespace ortet::test {
namespace {

constexpr DataProfile kProfile{.keys = 60, .longest_run = 30, .longest_value = 5000};

const Model& Examine(const Database& database, const std::deque<Model>& allowed, bool verify) {
  if (verify) Must(Verify(database));
  const Model model = ReadModel(Must(database.BeginRead()));
  const auto match = std::find(allowed.rbegin(), allowed.rend(), model);
  if (match == allowed.rend()) {
    throw Disagreement("no commit since the last acknowledged one matches: " +
                       Difference(allowed.front(), model));
  }
  return *match;
}

}  // namespace

Workload::Workload(SimulatedDisk& disk, uint64_t seed, std::function<Fate(const Event&)> inject)
    : disk_(disk),
      inject_(std::move(inject)),
      data_(seed, kProfile),
      clients_{{{Durability::kSync, Options().memory_budget},
                {seed % 3 == 0 ? Durability::kSync : Durability::kDeferred, 0}}} {
  disk.fate = [this](const Event& event) { return OnCall(event); };
}

Workload::~Workload() {
  disk_.fate = [](const Event&) { return Fate::kKillsProcess; };
}

Fate Workload::OnCall(const Event& event) {
  if (in_background_ != nullptr && event.process == in_background_->process) {
    if (event.call == Call::kFlush && event.flush == FlushOf::kPages) ++background_checkpoints_;
    // The other handle goes on committing between the steps of a background task.
    Client& other = clients_[in_background_ == clients_.data() ? 1 : 0];
    while (other.database && data_.Percent(25)) Tolerate(other, [&] { Transact(other); });
  }
  const Fate fate = inject_(event);
  const bool fails = fate == Fate::kFails || fate == Fate::kFindsDiskFull;
  faulted_ |= fails || fate == Fate::kKillsProcess;
  poisoned_ |= fails && event.call == Call::kFlush;
  return fate;
}

void Workload::Tolerate(Client& client, const std::function<void()>& action) {
  try {
    action();
  } catch (const StatusError& error) {
    const bool would_wait = in_background_ != nullptr && error.code() == absl::StatusCode::kAborted;
    const bool refused = poisoned_ && error.code() == absl::StatusCode::kFailedPrecondition;
    if (!(faulted_ || would_wait || refused) || error.code() == absl::StatusCode::kDataLoss) throw;
    if (refused) Close(client);
  }
  if (client.database && disk_.killed(client.process)) Close(client);
}

void Workload::Step() {
  faulted_ = false;
  Client& client = clients_[data_.Below(2)];
  Tolerate(client, [&] {
    if (!client.database) return Open(client);
    Act(client);
  });
}

void Workload::Act(Client& client) {
  const uint64_t choice = data_.Below(100);
  if (choice < 66) {
    Transact(client);
  } else if (choice < 82) {
    in_background_ = &client;
    disk_.RunTasks(client.process);
    in_background_ = nullptr;
  } else if (choice < 90) {
    Read(client);
  } else if (choice < 93) {
    Must(client.database->Sync());
    Acknowledge();
  } else if (choice < 94) {
    Must(client.database->Compact());
  } else if (choice < 96) {
    ReadWithNewHandle();
  } else {
    if (choice < 98) disk_.Kill(client.process);
    Close(client);
  }
}

void Workload::Open(Client& client) {
  client.database =
      Must(disk_.Open({.durability = client.durability, .memory_budget = client.memory_budget}));
  client.process = disk_.last_process();
}

void Workload::Close(Client& client) {
  client.snapshots.clear();
  client.database.reset();
}

void Workload::CloseAll() {
  for (Client& client : clients_) Close(client);
}

void Workload::Transact(Client& client) {
  WriteTxn txn = Must(client.database->BeginWrite());
  if (last_in_doubt_) Resolve(ReadModel(txn));
  Model model = allowed_.back();
  Change(txn, model);
  if (data_.Percent(5)) return;
  allowed_.push_back(std::move(model));
  last_in_doubt_ = true;
  Must(txn.Commit());
  last_in_doubt_ = false;
  if (client.durability == Durability::kSync) Acknowledge();
}

void Workload::Change(WriteTxn& txn, Model& model) {
  WriteAtRandom(data_, txn, model, 1 + data_.Skewed(12));
  // A long value fills the log, a longer one commits by checkpoint, and erasing the longest makes
  // the file shrink.
  const uint64_t choice = data_.Below(200);
  Must(txn.Drop("long"));
  model.erase("long");
  if (choice >= 80) return;
  const size_t size = choice == 0 ? 600'000 : choice < 4 ? 140'000 : data_.Below(40'000);
  const std::string value(size, static_cast<char>(choice));
  WriteTable table = Must(txn.OpenTable("long"));
  Must(table.Put("", value));
  if (choice % 4 != 0) {
    Must(table.Erase(""));
    model["long"] = {};
  } else {
    model["long"].entries = {{"", value}};
  }
}

void Workload::CommitForSure() {
  CloseAll();
  Client& client = clients_[0];
  Open(client);
  const uint64_t commits = Must(client.database->Stats()).commits;
  while (Must(client.database->Stats()).commits == commits) Transact(client);
}

void Workload::Read(Client& client) {
  if (client.snapshots.size() > data_.Below(3)) {
    const auto& [snapshot, model] = client.snapshots.front();
    Agree(ReadModel(snapshot) == model);
    return client.snapshots.pop_front();
  }
  ReadTxn snapshot = Must(client.database->BeginRead());
  Model model = ReadModel(snapshot);
  Agree(model == allowed_.back() || (last_in_doubt_ && model == allowed_.end()[-2]));
  client.snapshots.emplace_back(std::move(snapshot), std::move(model));
}

void Workload::ReadWithNewHandle() {
  const std::deque<Model> latest(allowed_.end() - (last_in_doubt_ ? 2 : 1), allowed_.end());
  Examine(Must(disk_.Open({.read_only = true})), latest, false);
}

// A writer sees for good whether the last commit took effect.
void Workload::Resolve(const Model& seen) {
  last_in_doubt_ = false;
  if (seen != allowed_.back()) allowed_.pop_back();
  Agree(seen == allowed_.back());
}

void Workload::Acknowledge() {
  allowed_.erase(allowed_.begin(), allowed_.end() - (last_in_doubt_ ? 2 : 1));
}

std::string FindLoss(const Image& image, const std::deque<Model>& allowed, std::mt19937_64& random,
                     uint64_t& images) {
  try {
    SimulatedDisk disk(image);
    ++images;
    const Model* read_only_view = nullptr;
    if (image && random() % 16 == 0) {
      // A header may be damaged, which Verify reports and only a writable handle repairs.
      const bool headers_agree = image->compare(0, 512, *image, 4096, 512) == 0;
      read_only_view = &Examine(Must(disk.Open({.read_only = true})), allowed, headers_agree);
    }
    std::vector<Image> second_cuts;
    disk.may_harm_headers = false;
    if (random() % 16 == 0) {
      disk.fate = [&](const Event& event) {
        if (event.call == Call::kFlush) second_cuts.push_back(disk.CutPower(random));
        return Fate::kSucceeds;
      };
    }
    const Database database = Must(disk.Open());
    disk.fate = [](const Event&) { return Fate::kSucceeds; };
    const Model& recovered = Examine(database, allowed, true);
    Agree(read_only_view == nullptr || read_only_view == &recovered);
    for (const Image& second : second_cuts) {
      ++images;
      Agree(&Examine(Must(SimulatedDisk(second).Open()), allowed, true) == &recovered);
    }
    return "";
  } catch (const StatusError& error) {
    return error.what();
  } catch (const Disagreement& error) {
    return error.what();
  }
}

}  // namespace ortet::test
