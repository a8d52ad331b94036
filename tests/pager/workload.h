// Two writing handles and their readers at random work on a simulated disk, with the states that a
// power cut may leave.
#pragma once

#include <array>
#include <deque>
#include <optional>

#include "tests/engine/model.h"
#include "tests/engine/random_data.h"
#include "tests/pager/simulated_disk.h"

namespace ortet::test {

class Workload {
 public:
  // It takes over the disk's `fate`; `inject` is asked instead.
  Workload(SimulatedDisk& disk, uint64_t seed, std::function<Fate(const Event&)> inject);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  // One random action. Throws Disagreement if a handle sees what it should not, and StatusError
  // for an error that no injected fault explains.
  void Step();

  // Commits a change, which has to succeed once faults have stopped.
  void CommitForSure();

  void CloseAll();

  // From the last commit known to be durable to the one under way.
  const std::deque<Model>& allowed() const { return allowed_; }

  uint64_t background_checkpoints() const { return background_checkpoints_; }

 private:
  struct Client {
    Durability durability;
    size_t memory_budget;
    int process = -1;
    std::optional<Database> database = {};
    std::deque<std::pair<ReadTxn, Model>> snapshots = {};
  };

  Fate OnCall(const Event& event);
  void Tolerate(Client& client, const std::function<void()>& action);
  void Act(Client& client);
  void Open(Client& client);
  void Close(Client& client);
  void Transact(Client& client);
  void Change(WriteTxn& txn, Model& model);
  void Read(Client& client);
  void ReadWithNewHandle();
  void Resolve(const Model& seen);
  void Acknowledge();

  SimulatedDisk& disk_;
  const std::function<Fate(const Event&)> inject_;
  RandomData data_;
  std::array<Client, 2> clients_;
  std::deque<Model> allowed_ = {Model()};
  bool last_in_doubt_ = false;  // Its commit has not returned, or has failed.
  bool faulted_ = false;        // During this step.
  bool poisoned_ = false;
  Client* in_background_ = nullptr;
  uint64_t background_checkpoints_ = 0;
};

// Opens an image in several ways, and returns what is wrong with it, if anything. A share of the
// recoveries have the power cut again; `images` counts every image opened.
std::string FindLoss(const Image& image, const std::deque<Model>& allowed, std::mt19937_64& random,
                     uint64_t& images);

}  // namespace ortet::test
