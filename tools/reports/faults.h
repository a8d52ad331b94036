#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ortet/check.h"
#include "tools/formats/json_writer.h"
#include "tools/frame/failure.h"
#include "tools/frame/output.h"

namespace ortet::tools {

// `table "users", keys after "ada" and before "grace": 57 rows cannot be read`.
std::string AffectedText(const Fault& fault);

// `page 12 is damaged: its checksum is wrong (and 3 more pages)`.
std::string CauseText(const Fault& fault);

// Two lines for each of the first hundred.
void WriteFaults(Output& out, std::span<const Fault> faults);

// All of them, as an array.
void WriteFaults(JsonWriter& json, std::span<const Fault> faults);

// For a command that met faults on its way: says so, and returns its exit status.
ExitStatus NoteFaults(std::span<const Fault> faults, std::string_view path);

}  // namespace ortet::tools
