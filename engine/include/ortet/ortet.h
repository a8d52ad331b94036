// Everything a program needs to use Ortet. Start reading at database.h.
// Tools include inspect.h, salvage.h and tuple_text.h besides. What is in detail/, and in namespace
// ortet::internal, is not for programs to use, and may change in any release.
#pragma once

// First, so that an older compiler prints its message before any other error.
#include "ortet/detail/toolchain.h"
// The rest, in any order.
#include "ortet/check.h"
#include "ortet/condition.h"
#include "ortet/cursor.h"
#include "ortet/database.h"
#include "ortet/index.h"
#include "ortet/indexed_table.h"
#include "ortet/query.h"
#include "ortet/schema.h"
#include "ortet/status_macros.h"
#include "ortet/table.h"
#include "ortet/transaction.h"
#include "ortet/tuple.h"
#include "ortet/typed.h"
