#include "bench/ortet_store.h"

#include "bench/suite.h"

namespace ortet::bench {

Suite OrtetSuite() { return MakeSuite<OrtetStore>(); }

}  // namespace ortet::bench
