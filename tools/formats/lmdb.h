// The text that mdb_dump writes and mdb_load reads. Each database is a header of "name=value"
// lines up to HEADER=END, then a line for each key and each value up to DATA=END; such a line is a
// space and then hex. docs/lmdb.md says what becomes of each kind of database.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ortet/transaction.h"
#include "tools/formats/load_format.h"
#include "tools/formats/loader.h"
#include "tools/frame/output.h"

namespace ortet::tools {

struct LmdbImport {
  // For a database whose header gives none.
  std::optional<std::string> name;

  // If set, duplicates that are not `integerdup` are 8-byte integers in this byte order.
  std::optional<std::endian> id_order;
};

std::unique_ptr<LoadFormat> NewLmdbReader(Loader& loader, LmdbImport options);

// Throws Failure before it writes anything if LMDB cannot hold a row. Returns what the text cannot
// express, in words. Unless `named`, the one object becomes LMDB's main database.
std::vector<std::string> DumpLmdb(const ReadTxn& txn, std::span<const ObjectInfo> objects,
                                  bool named, Output& out, Progress& progress);

}  // namespace ortet::tools
