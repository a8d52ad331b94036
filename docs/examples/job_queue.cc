// A priority queue of jobs: the most urgent first, and the oldest among equals.
#include <ortet/ortet.h>

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

namespace {

enum class Priority { kIdle, kNormal, kUrgent };

struct Job {
  std::string task;
  int attempts = 0;
};

// The second column is a ticket, in order of arrival.
constexpr ortet::Table<ortet::Key<ortet::Desc<Priority>, uint64_t>,
                       ortet::Record<&Job::task, &Job::attempts>>
    kQueue("queue");

absl::Status Push(ortet::WriteTxn& txn, Priority priority, const Job& job) {
  ORTET_ASSIGN_OR_RETURN(auto queue, kQueue.Open(txn));
  ORTET_ASSIGN_OR_RETURN(const uint64_t ticket, txn.NextInSequence("tickets"));
  return queue.Put({priority, ticket}, job);
}

// Stands for real work. The printer jams the first time.
bool Attempt(const Job& job) { return job.task != "print labels" || job.attempts > 0; }

// Takes the first job of at least this priority, and returns whether there was one. A job that
// fails goes to the back in the same transaction, so no crash can lose it.
absl::StatusOr<bool> RunNext(ortet::Database& db, Priority least) {
  ORTET_ASSIGN_OR_RETURN(auto txn, db.BeginWrite());
  ORTET_ASSIGN_OR_RETURN(auto queue, kQueue.Open(txn));
  ORTET_ASSIGN_OR_RETURN(const auto next, queue.Where(ortet::Ge(least)).First());
  if (!next) return false;

  const Job& job = next->value;
  const bool done = Attempt(job);
  ORTET_RETURN_IF_ERROR(queue.Erase(next->key));
  if (!done) {
    ORTET_RETURN_IF_ERROR(Push(txn, std::get<Priority>(next->key), {job.task, job.attempts + 1}));
  }
  ORTET_RETURN_IF_ERROR(txn.Commit());
  std::cout << (done ? "done: " : "failed: ") << job.task << '\n';
  return true;
}

absl::Status Run() {
  ORTET_ASSIGN_OR_RETURN(auto db, ortet::Database::OpenInMemory());
  ORTET_RETURN_IF_ERROR(db.Write([](ortet::WriteTxn& txn) {
    ORTET_RETURN_IF_ERROR(Push(txn, Priority::kIdle, {"rotate logs"}));
    ORTET_RETURN_IF_ERROR(Push(txn, Priority::kNormal, {"print labels"}));
    ORTET_RETURN_IF_ERROR(Push(txn, Priority::kNormal, {"send receipts"}));
    ORTET_RETURN_IF_ERROR(Push(txn, Priority::kIdle, {"resize photos"}));
    return Push(txn, Priority::kUrgent, {"renew certificate"});
  }));

  for (bool ran = true; ran;) {
    ORTET_ASSIGN_OR_RETURN(ran, RunNext(db, Priority::kNormal));
  }

  return db.Write([](ortet::WriteTxn& txn) {
    ORTET_ASSIGN_OR_RETURN(auto queue, kQueue.Open(txn));
    ORTET_ASSIGN_OR_RETURN(const uint64_t shed, queue.EraseWhere(ortet::Eq(Priority::kIdle)));
    std::cout << "idle jobs cancelled: " << shed << '\n';
    return absl::OkStatus();
  });
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
