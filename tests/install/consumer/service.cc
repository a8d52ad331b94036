#include <ortet/ortet.h>

#include <cstdio>

int main() {
  auto db = ortet::Database::Open("app.ortet");
  if (!db.ok()) return 1;
  const absl::Status written = db->Write([](ortet::WriteTxn& txn) {
    auto users = txn.OpenTable("users");
    return users.ok() ? users->Put("ada", "Lovelace") : users.status();
  });
  if (!written.ok()) return 1;

  auto snapshot = db->BeginRead();
  auto users = snapshot->OpenTable("users");
  for (const auto& row : ortet::Select(*users).Where(ortet::Like("a%"))) {
    std::puts(std::string(row->value).c_str());
  }
}
