#include "tests/pager/bank.h"

#include "tests/engine/model.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

constexpr uint64_t kAccounts = 500;
constexpr uint64_t kOpeningBalance = 1'000'000'000;

// The padding spreads the accounts over many pages, and fills the log sooner.
std::string Encode(uint64_t balance) {
  return BigEndian(balance) + std::string(balance % 700, '.');
}
uint64_t Decode(std::string_view value) { return FromBigEndian(value.substr(0, 8)); }

}  // namespace

void OpenAccounts(WriteTxn& txn) {
  WriteTable accounts = Must(txn.OpenTable("accounts"));
  WriteIndex by_balance = Must(txn.OpenIndex("by_balance"));
  for (uint64_t account = 0; account < kAccounts; ++account) {
    Must(accounts.Put(BigEndian(account), Encode(kOpeningBalance)));
    Must(by_balance.Add(BigEndian(kOpeningBalance), account));
  }
  Must(txn.SetSequence("transfers", 1));
}

uint64_t Transfer(WriteTxn& txn, std::mt19937_64& random) {
  WriteTable accounts = Must(txn.OpenTable("accounts"));
  WriteIndex by_balance = Must(txn.OpenIndex("by_balance"));
  const uint64_t amount = random() % 1000;
  for (const uint64_t change : {-amount, amount}) {
    const uint64_t account = random() % kAccounts;
    const uint64_t balance = Decode(Must(accounts.Get(BigEndian(account))).value());
    Must(accounts.Put(BigEndian(account), Encode(balance + change)));
    Agree(Must(by_balance.Remove(BigEndian(balance), account)));
    Must(by_balance.Add(BigEndian(balance + change), account));
  }
  if (random() % 200 == 0) {
    Must(Must(txn.OpenTable("statement")).Put("", std::string(200'000, 's')));
  }
  return Must(txn.NextInSequence("transfers"));
}

uint64_t Audit(const ReadTxn& txn) {
  const ReadIndex by_balance = Must(txn.OpenIndex("by_balance"));
  uint64_t total = 0;
  auto rows = Must(txn.OpenTable("accounts")).Scan();
  while (rows.Next()) {
    total += Decode(rows.value());
    Agree(Must(by_balance.Contains(rows.value().substr(0, 8), FromBigEndian(rows.key()))));
  }
  Must(rows.status());
  Agree(total == kAccounts * kOpeningBalance);
  return Must(txn.Describe("transfers")).next - 1;
}

}  // namespace ortet::test
