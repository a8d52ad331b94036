// A typed table, against the raw handle of the same table given bytes that are already encoded.
// Each row's value is its number.
#include <vector>

#include "bench/ortet_store.h"
#include "bench/trial.h"
#include "benchmark/benchmark.h"
#include "ortet/typed.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

using RowNumber = Value<uint32_t>;

struct IntegerColumn {
  using Codec = Key<uint64_t>;
  static uint64_t Plain(std::string_view key) { return IntegerOf(key); }
};

struct EventColumns {
  using Codec = Key<int64_t, std::string, int64_t>;
  static Codec::Decoded Plain(std::string_view key) { return Must(Codec::Decode(key)); }
};

uint32_t TouchEncoded(std::string_view number) { return static_cast<uint8_t>(number.back()); }

template <typename Columns, bool kTyped>
class Workloads {
 public:
  static Sample Insert(const Trial& trial) {
    const ScratchDirectory directory(trial.directory);
    return Load(trial, directory.path());
  }

  static Sample Get(const Trial& trial) {
    const Rows rows(trial.Probes());
    return TimeReads(trial, rows, [&](const auto& table, Digest& digest) {
      for (size_t i = 0; i < rows.keys.size(); ++i) {
        if constexpr (kTyped) {
          digest.Add(Must(table.Get(rows.plain_keys[i])).value());
        } else {
          digest.Add(TouchEncoded(Must(table.raw().Get(rows.keys[i].key)).value()));
        }
      }
    });
  }

  static Sample Scan(const Trial& trial) {
    return TimeReads(trial, Rows(trial.data.sorted()), [](const auto& table, Digest& digest) {
      if constexpr (kTyped) {
        Check(table.All().ForEach([&](const auto& row) {
          benchmark::DoNotOptimize(row.key);
          digest.Add(row.value);
        }));
      } else {
        RowCursor cursor = table.raw().Scan();
        while (cursor.Next()) digest.Add(TouchEncoded(cursor.value()));
        Check(cursor.status());
      }
    });
  }

 private:
  using Codec = typename Columns::Codec;

  static constexpr Table<Codec, RowNumber> kTable{kTableName};

  // The same rows as plain values and as bytes.
  struct Rows {
    explicit Rows(const KeyList& entries) {
      for (size_t i = 0; i < entries.size(); ++i) {
        const uint32_t row = entries[i].row;
        keys.Add({Codec::Encode(plain_keys.emplace_back(Columns::Plain(entries[i].key))), row});
        values.Add({RowNumber::Encode(row), row});
        digest.Add(kTyped ? row : TouchEncoded(values[i].key));
      }
    }

    std::vector<typename Codec::Decoded> plain_keys;
    KeyList keys;
    KeyList values;
    Digest digest;
  };

  static Sample Load(const Trial& trial, const fs::path& directory) {
    const Rows rows(trial.data.Shuffled(trial.data.rows()));
    Database db = Must(Database::Open(OrtetFile(directory)));
    return TimeOnce(rows.keys.size(), [&] {
      WriteTxn txn = Must(db.BeginWrite());
      auto table = Must(kTable.Open(txn));
      for (size_t i = 0; i < rows.keys.size(); ++i) {
        if constexpr (kTyped) {
          Check(table.Put(rows.plain_keys[i], rows.keys[i].row));
        } else {
          Check(table.raw().Put(rows.keys[i].key, rows.values[i].key));
        }
      }
      Require(Must(table.raw().Count()) == rows.keys.size(), "a row is missing");
      Check(txn.Commit());
    });
  }

  // Both interfaces read one file, so that where its pages lie in memory favours neither.
  template <typename Read>
  static Sample TimeReads(const Trial& trial, const Rows& rows, Read read) {
    const fs::path directory = trial.fixture.directory.path() / "typed";
    if (fs::create_directory(directory)) Load(trial, directory);
    const Database db = Must(Database::Open(OrtetFile(directory)));
    const ReadTxn txn = Must(db.BeginRead());
    const auto table = Must(kTable.Open(txn));
    const auto pass = [&] {
      Digest digest;
      read(table, digest);
      Require(digest == rows.digest, "a read gave a wrong value");
    };
    pass();
    return TimePasses(trial, rows.keys.size(), pass);
  }
};

template <bool kTyped>
void AddWorkloads(Suite& suite) {
  using Integers = Workloads<IntegerColumn, kTyped>;
  using Events = Workloads<EventColumns, kTyped>;
  const auto by_shape = [](auto* integers, auto* events) {
    return [=](const Trial& trial) {
      return IsInteger(trial.data.spec().shape) ? integers(trial) : events(trial);
    };
  };
  suite["typed_insert"] = by_shape(Integers::Insert, Events::Insert);
  suite["typed_get"] = by_shape(Integers::Get, Events::Get);
  suite["typed_scan"] = by_shape(Integers::Scan, Events::Scan);
}

}  // namespace

void AddTypedWorkloads(Suite& ortet, Suite& baseline) {
  AddWorkloads<true>(ortet);
  AddWorkloads<false>(baseline);
}

}  // namespace ortet::bench
