// Orders with two indexes, which the table keeps right through updates and deletes.
#include <ortet/ortet.h>

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

namespace {

using ortet::Eq;
using ortet::Key;

enum class Stage { kOpen, kPaid, kShipped };

struct Order {
  std::string customer;
  Stage stage = Stage::kOpen;
  int64_t cents = 0;
};

using OrderRecord = ortet::Record<&Order::customer, &Order::stage, &Order::cents>;

constexpr ortet::Index<Key<std::string>> kByCustomer("orders_by_customer");
constexpr ortet::Index<Key<Stage>> kByStage("orders_by_stage");
constexpr ortet::IndexedTable kOrders(ortet::Table<Key<uint64_t>, OrderRecord>("orders"),
                                      ortet::IndexedBy(kByCustomer, &Order::customer),
                                      ortet::IndexedBy(kByStage, &Order::stage));

absl::Status Place(ortet::WriteTxn& txn, const Order& order) {
  ORTET_ASSIGN_OR_RETURN(auto orders, kOrders.Open(txn));
  ORTET_ASSIGN_OR_RETURN(const uint64_t id, txn.NextInSequence("order_ids"));
  return orders.Put(id, order);
}

absl::Status Advance(ortet::WriteTxn& txn, uint64_t id, Stage stage) {
  ORTET_ASSIGN_OR_RETURN(auto orders, kOrders.Open(txn));
  ORTET_ASSIGN_OR_RETURN(std::optional<Order> order, orders.Get(id));
  if (!order) return absl::NotFoundError("no such order");
  order->stage = stage;
  return orders.Put(id, *order);
}

absl::Status Cancel(ortet::WriteTxn& txn, uint64_t id) {
  ORTET_ASSIGN_OR_RETURN(auto orders, kOrders.Open(txn));
  return orders.Erase(id).status();
}

absl::Status PrintUnshipped(const ortet::Database& db, const std::string& customer) {
  ORTET_ASSIGN_OR_RETURN(const auto snapshot, db.BeginRead());
  ORTET_ASSIGN_OR_RETURN(const auto orders, kOrders.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto by_customer, kByCustomer.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto by_stage, kByStage.Open(snapshot));

  const auto unshipped =
      ortet::Intersect(by_stage.Ids(ortet::Lt(Stage::kShipped)), by_customer.Ids(Eq(customer)));
  ORTET_ASSIGN_OR_RETURN(const std::string plan, unshipped.Explain());
  std::cout << plan;

  ORTET_ASSIGN_OR_RETURN(const auto ids, unshipped.ToVector());
  return orders.Where(ortet::In(ids)).ForEach([](const auto& row) {
    std::cout << "order " << row.key << ": " << row.value.cents << " cents\n";
  });
}

absl::Status Run() {
  ORTET_ASSIGN_OR_RETURN(auto db, ortet::Database::OpenInMemory());
  ORTET_RETURN_IF_ERROR(db.Write([](ortet::WriteTxn& txn) {
    int64_t cents = 0;
    for (const char* customer : {"ada", "bo", "ada", "cy", "ada", "bo"}) {
      ORTET_RETURN_IF_ERROR(Place(txn, {customer, Stage::kOpen, cents += 250}));
    }
    return absl::OkStatus();
  }));
  ORTET_RETURN_IF_ERROR(PrintUnshipped(db, "ada"));

  ORTET_RETURN_IF_ERROR(db.Write([](ortet::WriteTxn& txn) {
    ORTET_RETURN_IF_ERROR(Advance(txn, 1, Stage::kShipped));
    ORTET_RETURN_IF_ERROR(Advance(txn, 3, Stage::kPaid));
    return Cancel(txn, 5);
  }));
  return PrintUnshipped(db, "ada");
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
