// Instantiates every workload for one store.
#pragma once

#include "bench/command_workloads.h"
#include "bench/commit_workloads.h"
#include "bench/index_workloads.h"
#include "bench/open_workloads.h"
#include "bench/query_workloads.h"
#include "bench/read_workloads.h"
#include "bench/upkeep_workloads.h"
#include "bench/write_workloads.h"

namespace ortet::bench {

template <typename Store>
Suite MakeSuite() {
  Suite suite;
  AddReadWorkloads<Store>(suite);
  AddOpenWorkloads<Store>(suite);
  AddWriteWorkloads<Store>(suite);
  AddCommitWorkloads<Store>(suite);
  AddIndexWorkloads<Store>(suite);
  AddQueryWorkloads<Store>(suite);
  AddUpkeepWorkloads<Store>(suite);
  AddCommandWorkloads<Store>(suite);
  return suite;
}

}  // namespace ortet::bench
