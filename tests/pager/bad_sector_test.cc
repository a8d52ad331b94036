#include <gtest/gtest.h>

#include "ortet/check.h"
#include "ortet/inspect.h"
#include "tests/engine/model.h"
#include "tests/engine/must.h"
#include "tests/pager/simulated_disk.h"

namespace ortet::test {
namespace {

TEST(BadSectorTest, CostsTheCheckOneLeafAndNotItsNeighbours) {
  SimulatedDisk disk;
  Database database = Must(disk.Open());
  Must(database.Write([](WriteTxn& txn) {
    WriteTable table = Must(txn.OpenTable("rows"));
    for (uint64_t i = 0; i < 1000; ++i) Must(table.Put(BigEndian(i), std::string(100, 'v')));
    return absl::OkStatus();
  }));
  std::vector<NodeInfo> leaves;
  Must(Outline(database, "rows", UINT64_MAX, [&](const OutlineNode& node) {
    if (node.level == 0) leaves.push_back(node);
  }));
  const NodeInfo bad = leaves.at(5);
  const uint64_t sector = uint64_t{bad.page} * kPageBytes + SimulatedDisk::kSectorSize;
  disk.fate = [sector](const Event& event) {
    const bool hits = event.range.offset <= sector && sector < event.range.end();
    return event.call == Call::kRead && hits ? Fate::kFails : Fate::kSucceeds;
  };

  const CheckReport report = Must(Check(database));
  ASSERT_EQ(report.faults.size(), 1);
  EXPECT_EQ(report.faults[0].page, bad.page);
  EXPECT_EQ(report.faults[0].rows, bad.rows);
}

}  // namespace
}  // namespace ortet::test
