// Early returns, for functions that return absl::Status or absl::StatusOr.
//
//   ORTET_ASSIGN_OR_RETURN(auto users, txn.OpenTable("users"));
//   ORTET_RETURN_IF_ERROR(users.Put("ada", "Lovelace"));
#pragma once

#include "ortet/detail/early_return.h"

// Takes a Status, or a StatusOr whose value is not wanted.
#define ORTET_RETURN_IF_ERROR(...)                                                                \
  do {                                                                                            \
    if (absl::Status ortet_status = ::ortet::internal::StatusOf(__VA_ARGS__); !ortet_status.ok()) \
      return ortet_status;                                                                        \
  } while (false)

// Expands to several statements, so that `target` may be a declaration.
#define ORTET_ASSIGN_OR_RETURN(target, ...) \
  ORTET_INTERNAL_ASSIGN(ORTET_INTERNAL_NAME(__COUNTER__), target, __VA_ARGS__)
