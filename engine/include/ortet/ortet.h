// Everything a program needs to use Ortet. Start reading at database.h.
#pragma once

#include "ortet/cursor.h"
#include "ortet/database.h"
#include "ortet/index.h"
#include "ortet/key_range.h"
#include "ortet/options.h"
#include "ortet/schema.h"
#include "ortet/table.h"
#include "ortet/transaction.h"
