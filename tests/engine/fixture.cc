#include "tests/engine/fixture.h"

#include <cstdlib>
#include <system_error>

#include "ortet/check.h"

namespace ortet::test {

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "ortet-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

testing::AssertionResult Contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << part << "\" is not in: " << text.substr(0, 2000);
}

void ExpectSound(const Database& database) { EXPECT_EQ(Verify(database), absl::OkStatus()); }

Database& DatabaseTest::db() {
  if (!db_) db_ = Must(Database::Open(path(), options_));
  return *db_;
}

}  // namespace ortet::test
