#include "tests/engine/random_reads.h"

#include <functional>
#include <iterator>
#include <optional>
#include <vector>

#include "tests/engine/must.h"
#include "tests/engine/random_writes.h"

namespace ortet::test {
namespace {

// Every kind of cursor, seen as one over entries.
struct AnyCursor {
  bool by_key;  // It yields each key once, and seeks by key alone.
  std::function<std::optional<Entry>()> next;
  std::function<void(uint64_t)> skip;
  std::function<void(const Entry&)> seek;
};

// Where a cursor stands in the model: at or beyond an entry, or at the near end of its range.
class ModelCursor {
 public:
  ModelCursor(const ModelObject& object, KeyRange range, Direction direction, bool by_key)
      : object_(object),
        range_(std::move(range)),
        forward_(direction == Direction::kForward),
        by_key_(by_key) {}

  void Seek(const Entry& entry, bool included) {
    gap_ = by_key_ ? Entry(entry.first, {}) : entry;
    if (included != forward_) (by_key_ ? gap_->first : gap_->second) += '\0';
  }

  std::optional<Entry> Next() {
    auto [begin, end] = object_.Find(range_);
    if (begin == end) return std::nullopt;
    if (gap_ && (forward_ ? *gap_ > *std::prev(end) : *gap_ <= *begin)) return std::nullopt;
    if (gap_ && forward_ && *gap_ > *begin) begin = object_.entries.lower_bound(*gap_);
    if (gap_ && !forward_ && *gap_ <= *std::prev(end)) end = object_.entries.lower_bound(*gap_);
    const Entry& entry = forward_ ? *begin : *std::prev(end);
    Seek(entry, false);
    return entry;
  }

 private:
  const ModelObject& object_;
  KeyRange range_;
  bool forward_;
  bool by_key_;
  std::optional<Entry> gap_;  // Just below this.
};

uint64_t CountIn(const ModelObject& object, const KeyRange& range) {
  const auto [begin, end] = object.Find(range);
  return std::distance(begin, end);
}

uint64_t CountKeysIn(const ModelObject& object, const KeyRange& range) {
  uint64_t keys = 0;
  for (ModelCursor cursor(object, range, Direction::kForward, true); cursor.Next();) ++keys;
  return keys;
}

template <typename Cursor, typename Read, typename Seek>
AnyCursor Adapt(Cursor opened, bool by_key, const Read& read, const Seek& seek) {
  const auto cursor = std::make_shared<Cursor>(std::move(opened));
  const auto next = [=]() -> std::optional<Entry> {
    if (cursor->Next()) return read(*cursor);
    Must(cursor->status());
    return std::nullopt;
  };
  return {by_key, next, [=](uint64_t count) { cursor->Skip(count); },
          [=](const Entry& entry) { seek(*cursor, entry); }};
}

// May narrow the range to what the chosen kind of cursor can cover.
AnyCursor OpenCursor(RandomData& data, const ReadTxn& txn, const std::string& name,
                     const ModelObject& object, KeyRange& range, Direction direction) {
  const auto seek_key = [](auto& cursor, const Entry& entry) { cursor.Seek(entry.first); };
  if (object.kind == ObjectKind::kTable) {
    return Adapt(
        Must(txn.OpenTable(name)).Scan(range, direction), true,
        [](RowCursor& rows) { return Entry(rows.key(), rows.value()); }, seek_key);
  }
  const ReadIndex index = Must(txn.OpenIndex(name));
  if (data.Percent(25)) {
    return Adapt(
        index.Keys(range, direction), true, [](KeyCursor& keys) { return Entry(keys.key(), ""); },
        seek_key);
  }
  if (object.id == IdType::kBytes) {
    return Adapt(
        index.Scan(range, direction), false,
        [](PairCursor& pairs) { return Entry(pairs.key(), pairs.id_bytes()); },
        [](PairCursor& pairs, const Entry& to) { pairs.Seek(to.first, to.second); });
  }
  if (data.Percent(50)) {
    return Adapt(
        index.Scan(range, direction), false,
        [](PairCursor& pairs) { return Entry(pairs.key(), BigEndian(pairs.id())); },
        [](PairCursor& pairs, const Entry& to) { pairs.Seek(to.first, FromBigEndian(to.second)); });
  }
  const std::string key = data.EntryFor(object).first;
  range = KeyRange::Only(key);
  return Adapt(
      index.Ids(key, direction), false,
      [key](IdCursor& ids) { return Entry(key, BigEndian(ids.id())); },
      [](IdCursor& ids, const Entry& to) { ids.Seek(FromBigEndian(to.second)); });
}

void MoveCursor(RandomData& data, const ReadTxn& txn, const std::string& name,
                const ModelObject& object, const std::function<void()>& write) {
  KeyRange range = data.Range();
  const Direction direction = data.AnyDirection();
  const AnyCursor cursor = OpenCursor(data, txn, name, object, range, direction);
  ModelCursor expected(object, range, direction, cursor.by_key);
  for (int round = 0; round < 8; ++round) {
    const uint64_t choice = data.Below(4);
    if (choice == 0) {
      Entry target = data.EntryFor(object);
      if (range == KeyRange::Only(range.begin)) target.first = range.begin;
      cursor.seek(target);
      expected.Seek(target, true);
    } else if (choice == 1) {
      // A skip that ran off the end could be anywhere beyond the last item, so stop at that.
      uint64_t count = 0;
      for (const uint64_t most = data.Skewed(1000); count < most && expected.Next();) ++count;
      cursor.skip(count);
    }
    if (write && data.Percent(50)) write();
    for (uint64_t left = data.Skewed(200) + 1; left > 0; --left) {
      std::optional<Entry> wanted = expected.Next();
      if (wanted && cursor.by_key && object.kind == ObjectKind::kIndex) wanted->second.clear();
      Agree(cursor.next() == wanted);
      if (!wanted) break;
    }
  }
}

void ReadRows(RandomData& data, const ReadTable& table, const ModelObject& object) {
  std::vector<std::string> keys(data.Skewed(150));
  for (std::string& key : keys) key = data.EntryFor(object).first;
  const std::vector<std::string_view> views(keys.begin(), keys.end());
  std::vector<std::optional<std::string_view>> values(keys.size(), "stale");
  Must(table.GetMany(views, values));
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto [row, end] = object.Find(KeyRange::Only(keys[i]));
    Agree(row == end ? !values[i] : values[i] == row->second);
    Agree(Must(table.Get(keys[i])) == values[i]);
  }
  const KeyRange range = data.Range();
  Agree(Must(table.Count(range)) == CountIn(object, range));
  Agree(Must(table.Rank(range.begin)) == CountIn(object, KeyRange::Before(range.begin)));
}

void ReadIdsInBulk(RandomData& data, const ReadIndex& index, const ModelObject& object,
                   const Entry& from) {
  const uint64_t first = FromBigEndian(from.second);
  std::vector<uint64_t> bits(1 + data.Skewed(200));
  std::vector<uint64_t> wanted_bits(bits.size());
  std::vector<uint64_t> wanted_rest;
  for (auto [entry, end] = object.Find(KeyRange::Only(from.first)); entry != end; ++entry) {
    const uint64_t id = FromBigEndian(entry->second);
    if (id < first) continue;
    if (id - first < 64 * bits.size()) {
      wanted_bits[(id - first) / 64] |= uint64_t{1} << (id - first) % 64;
    } else {
      wanted_rest.push_back(id);
    }
  }
  IdCursor ids = index.Ids(from.first);
  ids.MarkWindow(first, bits);
  std::vector<uint64_t> rest;
  for (auto batch = ids.NextBatch(); !batch.empty(); batch = ids.NextBatch()) {
    rest.insert(rest.end(), batch.begin(), batch.end());
  }
  Must(ids.status());
  Agree(bits == wanted_bits && rest == wanted_rest);
}

void ReadPairs(RandomData& data, const ReadIndex& index, const ModelObject& object) {
  const Entry entry = data.EntryFor(object);
  const auto& [key, id] = entry;
  const bool bytes = object.id == IdType::kBytes;
  Agree(Must(bytes ? index.Contains(key, id) : index.Contains(key, FromBigEndian(id))) ==
        object.entries.contains(entry));
  const uint64_t rank = std::distance(object.entries.begin(), object.entries.lower_bound(entry));
  Agree(Must(bytes ? index.Rank(key, id) : index.Rank(key, FromBigEndian(id))) == rank);
  Agree(Must(index.Rank(key)) == CountKeysIn(object, KeyRange::Before(key)));
  Agree(Must(index.Count(key)) == CountIn(object, KeyRange::Only(key)));
  if (!bytes) ReadIdsInBulk(data, index, object, entry);

  const KeyRange range = data.Range();
  Agree(Must(index.CountPairs(range)) == CountIn(object, range));
  Agree(Must(index.CountKeys(range)) == CountKeysIn(object, range));
  KeyCursor keys = index.Keys(range);
  if (keys.Next()) Agree(keys.count() == CountIn(object, KeyRange::Only(keys.key())));
  Must(keys.status());
}

}  // namespace

void ReadAtRandom(RandomData& data, const ReadTxn& txn, const Model& model) {
  for (const auto& [name, object] : model) {
    if (object.kind == ObjectKind::kSequence) {
      Agree(Must(txn.Describe(name)).next == object.next);
      continue;
    }
    object.kind == ObjectKind::kTable ? ReadRows(data, Must(txn.OpenTable(name)), object)
                                      : ReadPairs(data, Must(txn.OpenIndex(name)), object);
    MoveCursor(data, txn, name, object, nullptr);
  }
}

void ScanWhileWriting(RandomData& data, WriteTxn& txn, Model& model) {
  for (auto& named : model) {
    if (named.second.kind == ObjectKind::kSequence) continue;
    MoveCursor(data, txn, named.first, named.second,
               [&] { WriteAtRandom(data, txn, named.first, named.second); });
  }
}

}  // namespace ortet::test
