#include "ortet/tuple.h"
#include "tools/formats/lmdb.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// LMDB's limit as it is built by default. It holds for duplicates too.
constexpr size_t kLongestKey = 511;

// The map takes address space but no disk, so it is generous: LMDB's pages may be a third full, a
// large value is rounded up to pages, and mdb_load's commits leave freed pages behind.
constexpr uint64_t kMapBytesPerByte = 8;
constexpr uint64_t kRowOverhead = 16;
constexpr uint64_t kMebibyte = uint64_t{1} << 20;
constexpr uint64_t kSpareMapBytes = 64 * kMebibyte;

using IntegerKey = Key<uint64_t>;

// What the header of one database needs, which only reading it tells.
struct Survey {
  const ObjectInfo& info;
  bool integer_keys = info.key == Columns{{ColumnType::kInt}};
  uint64_t bytes = info.rows * kRowOverhead;
};

std::string_view BytesOf(const uint64_t& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

// Calls `visit` with each key, and with its value or id as LMDB is to hold it.
template <typename Visit>
void ForEachRow(const ReadTxn& txn, const ObjectInfo& info, const Visit& visit) {
  if (info.kind == ObjectKind::kTable) {
    RowCursor rows = Must(txn.OpenTable(info.name)).Scan();
    while (rows.Next()) visit(rows.key(), rows.value());
    return Must(rows.status());
  }
  PairCursor pairs = Must(txn.OpenIndex(info.name)).Scan();
  while (pairs.Next()) {
    visit(pairs.key(), info.id == IdType::kInteger ? BytesOf(pairs.id()) : pairs.id_bytes());
  }
  Must(pairs.status());
}

void CheckSize(std::string_view bytes, const char* what, const ObjectInfo& info) {
  if (!bytes.empty() && bytes.size() <= kLongestKey) [[likely]]
    return;
  throw BadInput("LMDB holds " + std::string(what) + "s of 1 to " + std::to_string(kLongestKey) +
                 " bytes, but " + Quoted(info.name) + " has one of " +
                 std::to_string(bytes.size()) + ": " + Quoted(bytes));
}

Survey SurveyOf(const ReadTxn& txn, const ObjectInfo& info) {
  if (info.name.find_first_of(std::string_view("\0\n\r", 3)) != std::string::npos) {
    throw BadInput("mdb_load cannot read the name " + Quoted(info.name));
  }
  Survey survey{info};
  ForEachRow(txn, info, [&](std::string_view key, std::string_view value) {
    CheckSize(key, "key", info);
    if (info.kind == ObjectKind::kIndex) CheckSize(value, "id", info);
    survey.integer_keys = survey.integer_keys && IntegerKey::Decode(key).ok();
    survey.bytes += key.size() + value.size();
  });
  return survey;
}

void WriteHeader(const Survey& survey, bool named, uint64_t map_size, Output& out) {
  out.Line("VERSION=3\nformat=bytevalue");
  if (named) out.Line("database=" + survey.info.name);
  out.Line("type=btree\nmapsize=" + std::to_string(map_size));
  if (survey.integer_keys) out.Line("integerkey=1");
  if (survey.info.kind == ObjectKind::kIndex) {
    out.Line("dupsort=1");
    if (survey.info.id == IdType::kInteger) out.Line("dupfixed=1\nintegerdup=1");
  }
  out.Line("HEADER=END");
}

void WriteRows(const ReadTxn& txn, const Survey& survey, Output& out, Progress& progress) {
  ForEachRow(txn, survey.info, [&](std::string_view key, std::string_view value) {
    out.Write(' ');
    if (survey.integer_keys) {
      out.WriteHex(BytesOf(Must(IntegerKey::Decode(key))));
    } else {
      out.WriteHex(key);
    }
    out.Write("\n ");
    out.WriteHex(value);
    out.EndLine();
    progress.Add(1);
  });
  out.Line("DATA=END");
}

}  // namespace

std::vector<std::string> DumpLmdb(const ReadTxn& txn, std::span<const ObjectInfo> objects,
                                  bool named, Output& out, Progress& progress) {
  std::vector<std::string> remarks;
  std::vector<Survey> surveys;
  uint64_t map_size = kSpareMapBytes;
  for (const ObjectInfo& info : objects) {
    if (info.kind == ObjectKind::kSequence) {
      remarks.push_back("LMDB has no sequences, so " + Quoted(info.name) + " is left out");
      continue;
    }
    const Survey& survey = surveys.emplace_back(SurveyOf(txn, info));
    map_size += (survey.bytes * kMapBytesPerByte / kMebibyte + 1) * kMebibyte;
    if (!info.value.empty() || (!info.key.empty() && !survey.integer_keys)) {
      remarks.push_back("LMDB has no columns, so " + Quoted(info.name) +
                        " is written as encoded tuples");
    }
  }
  for (const Survey& survey : surveys) {
    WriteHeader(survey, named, map_size, out);
    WriteRows(txn, survey, out, progress);
  }
  return remarks;
}

}  // namespace ortet::tools
