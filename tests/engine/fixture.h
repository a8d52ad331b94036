#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "ortet/database.h"
#include "tests/engine/must.h"

namespace ortet::test {

// A fresh directory, removed with all that is in it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

testing::AssertionResult Contains(std::string_view text, std::string_view part);

// Fails the test unless Check finds nothing wrong.
void ExpectSound(const Database& database);

// A database in a file of its own, opened on first use and checked when the test ends.
class DatabaseTest : public testing::Test {
 protected:
  Database& db();
  std::filesystem::path path() const { return directory_ / "test.ortet"; }

  // The next use of db() opens the file again, with options_.
  void Close() { db_.reset(); }

  ReadTxn BeginRead() { return Must(db().BeginRead()); }
  WriteTxn BeginWrite() { return Must(db().BeginWrite()); }

  void TearDown() override { ExpectSound(db()); }

  TemporaryDirectory directory_;
  Options options_;

 private:
  std::optional<Database> db_;
};

}  // namespace ortet::test
