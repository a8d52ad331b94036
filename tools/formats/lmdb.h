// The text that mdb_dump writes and mdb_load reads. Each database is a header of "name=value"
// lines up to HEADER=END, then a line for each key and each value up to DATA=END; such a line is a
// space and then hex. docs/lmdb.md says what becomes of each kind of database.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ortet/transaction.h"
#include "tools/formats/line_reader.h"
#include "tools/formats/lmdb_print.h"
#include "tools/formats/loader.h"
#include "tools/frame/output.h"

namespace ortet::tools {

enum class LmdbIds {
  kAsFlagged,     // Integers where `integerdup` is set.
  kLittleEndian,  // Elsewhere too, in 8 bytes.
  kBigEndian,
  kBytes,  // Never integers.
};

struct LmdbImport {
  std::optional<std::string> name = {};  // For a database whose header gives none.
  LmdbIds ids = LmdbIds::kAsFlagged;
  std::optional<Backslashes> backslashes = {};
};

// Throws Failure on bad input.
void LoadLmdb(LineReader& lines, Loader& loader, const LmdbImport& options);

// Which object becomes LMDB's main database, the one without a name.
enum class LmdbMain { kNone, kAsImported, kTheOnlyOne };

// Throws Failure before it writes anything if LMDB cannot hold a row. Returns what the text cannot
// express, in words.
std::vector<std::string> DumpLmdb(const ReadTxn& txn, std::span<const ObjectInfo> objects,
                                  LmdbMain main, Output& out, Progress& progress);

}  // namespace ortet::tools
