#include "tests/engine/random_writes.h"

#include <array>
#include <string>
#include <vector>

#include "engine/object/object.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

using internal::Change;

// Makes one change to the database and to the model, which must agree on what it erased.
void Apply(const internal::Object& target, ModelObject& object, const Change& change) {
  const uint64_t erased = Must(internal::Guard([&] { return target.Apply(change); }));
  Agree(erased == object.Apply(change));
}

// Neighbours half of the time, so that whole nodes and sets empty.
std::vector<Entry> EntriesToErase(RandomData& data, const ModelObject& object) {
  std::vector<Entry> entries = {data.EntryFor(object)};
  const bool neighbours = data.Percent(50);
  for (uint64_t count = data.RunLength(); entries.size() < count;) {
    const auto next = object.entries.upper_bound(entries.back());
    entries.push_back(neighbours && next != object.entries.end() ? *next : data.EntryFor(object));
  }
  return entries;
}

std::vector<Entry> NewEntries(RandomData& data, const ModelObject& object) {
  std::vector<Entry> entries(data.BatchLength());
  for (Entry& entry : entries) entry = data.NewEntryFor(object);
  return entries;
}

// A little above `bytes`, and no longer unless it must be.
std::string Above(RandomData& data, std::string bytes) {
  for (size_t i = bytes.size(); i-- > 0;) {
    const uint64_t sum = static_cast<uint8_t>(bytes[i]) + 1 + data.Skewed(6);
    bytes[i] = static_cast<char>(sum);
    if (sum < 256) return bytes;
  }
  return std::string(bytes.size(), '\xff').append(3, '\0');
}

// Whole ranges go seldom, or nothing would grow.
KeyRange RangeToErase(RandomData& data, const ModelObject& object) {
  if (data.Percent(10)) return data.Range();
  const std::vector<Entry> entries = EntriesToErase(data, object);
  return KeyRange::Between(entries.front().first,
                           entries[std::min<size_t>(entries.size() - 1, data.Skewed(2000))].first)
      .Intersect(KeyRange::Prefix(entries.front().first.substr(0, 7)));
}

void MustRefuse(const absl::Status& status) {
  Agree(!status.ok());
  if (!absl::IsInvalidArgument(status)) Must(status);
}

void WriteRows(RandomData& data, WriteTable table, ModelObject& object) {
  const auto apply = [&](const Change& change) { Apply(internal::Object(table), object, change); };
  const auto put = [&](const Entry& row) { object.Apply(Change::Put(row.first, row.second)); };
  const uint64_t choice = data.Below(100);
  if (choice < 50) {
    const Entry row = data.NewEntryFor(object);
    apply(Change::Put(row.first, row.second));
  } else if (choice < 55) {  // A view into the tree, passed to the write that invalidates it.
    const Entry source = data.EntryFor(object);
    const auto view = Must(table.Get(source.first));
    if (!view) return;
    const Entry row(data.Percent(30) ? source.first : data.Key(), *view);
    Must(table.Put(row.first, *view));
    put(row);
  } else if (choice < 75) {
    apply(Change::Erase(data.EntryFor(object).first));
  } else if (choice < 87) {
    const std::vector<Entry> entries = NewEntries(data, object);
    std::vector<Row> rows;
    for (const Entry& entry : entries) {
      rows.push_back({entry.first, entry.second});
      put(entry);
    }
    Must(table.PutMany(rows));
  } else if (choice < 92) {
    std::string key = object.entries.empty() ? "" : object.entries.rbegin()->first;
    if (!object.entries.empty()) MustRefuse(table.Append(key, "not above the last"));
    for (uint64_t left = data.RunLength(); left > 0; --left) {
      const Entry row(key = Above(data, key), data.Value());
      Must(table.Append(row.first, row.second));
      put(row);
    }
  } else if (choice < 97) {
    const std::vector<Entry> entries = EntriesToErase(data, object);
    std::vector<std::string_view> keys;
    uint64_t erased = 0;
    for (const Entry& entry : entries)
      erased += object.Erase(KeyRange::Only(keys.emplace_back(entry.first)));
    Agree(Must(table.EraseMany(keys)) == erased);
  } else {
    apply(Change::EraseRange(RangeToErase(data, object)));
  }
}

template <typename Item>
Item AsPair(const Entry& entry) {
  if constexpr (std::is_same_v<Item, Pair>) {
    return {entry.first, FromBigEndian(entry.second)};
  } else {
    return {entry.first, entry.second};
  }
}

template <typename Item>
void AppendPairs(RandomData& data, WriteIndex index, ModelObject& object) {
  Entry entry = object.entries.empty() ? data.NewEntryFor(object) : *object.entries.rbegin();
  if (!object.entries.empty()) MustRefuse(index.Append(entry.first, AsPair<Item>(entry).id));
  for (uint64_t left = 4 * data.RunLength(); left > 0; --left) {
    entry.second = Above(data, entry.second);
    if (entry.second.starts_with("\xff\xff") || data.Below(300) == 0) {
      entry = {Above(data, entry.first), BigEndian(data.Below(1000))};
    }
    Must(index.Append(entry.first, AsPair<Item>(entry).id));
    object.entries.insert(entry);
  }
}

template <typename Item>
void WritePairs(RandomData& data, WriteIndex index, ModelObject& object) {
  const uint64_t choice = data.Below(100);
  const auto apply = [&](const Change& change) { Apply(internal::Object(index), object, change); };
  std::vector<Item> pairs;
  if (choice < 45) {
    const Entry entry = data.NewEntryFor(object);
    apply(Change::Add(entry.first, AsPair<Item>(entry).id));
  } else if (choice < 65) {
    const Entry entry = data.EntryFor(object);
    apply(Change::Remove(entry.first, AsPair<Item>(entry).id));
  } else if (choice < 85) {
    const std::vector<Entry> entries = NewEntries(data, object);
    for (const Entry& entry : entries) pairs.push_back(AsPair<Item>(entry));
    Must(index.AddMany(pairs));
    object.entries.insert(entries.begin(), entries.end());
  } else if (choice < 88) {
    AppendPairs<Item>(data, index, object);
  } else if (choice < 98) {
    const std::vector<Entry> entries = EntriesToErase(data, object);
    uint64_t removed = 0;
    for (const Entry& entry : entries) {
      pairs.push_back(AsPair<Item>(entry));
      removed += object.entries.erase(entry);
    }
    Agree(Must(index.RemoveMany(pairs)) == removed);
  } else if (choice < 99) {
    const std::string key = data.Percent(20) ? data.EntryFor(object).first : data.Key();
    Agree(Must(index.Erase(key)) == object.Erase(KeyRange::Only(key)));
  } else {
    apply(Change::EraseRange(RangeToErase(data, object)));
  }
}

// A few names get most of the writes. There are more than a transaction finds by a short search.
std::string AnyName(RandomData& data) {
  return std::string("object").append(std::to_string(data.Below(data.Percent(90) ? 3 : 14)));
}

// The first three names start as one of each kind that holds entries.
ModelObject Create(RandomData& data, WriteTxn& txn, const std::string& name) {
  const uint64_t kind = name < "object3" && name.size() == 7 ? name.back() - '0' : data.Below(4);
  if (kind == 0) {
    Must(txn.OpenTable(name));
    return {ObjectKind::kTable};
  }
  if (kind == 3) {
    Agree(Must(txn.NextInSequence(name)) == 1);
    return {.kind = ObjectKind::kSequence, .next = 2};
  }
  const IdType id = kind == 1 ? IdType::kInteger : IdType::kBytes;
  Must(txn.OpenIndex(name, {.id = id}));
  return {ObjectKind::kIndex, id};
}

void WriteToAnyName(RandomData& data, WriteTxn& txn, Model& model) {
  const std::string name = AnyName(data);
  const auto found = model.find(name);
  const uint64_t choice = data.Below(name < "object3" && name.size() == 7 ? 1000 : 20);
  if (choice == 0) {
    Agree(Must(txn.Drop(name)) == (model.erase(name) != 0));
  } else if (found == model.end()) {
    model[name] = Create(data, txn, name);
  } else if (const std::string to = AnyName(data); choice < 4 && !model.contains(to)) {
    Must(txn.Rename(name, to));
    auto object = model.extract(found);
    object.key() = to;
    model.insert(std::move(object));
  } else if (found->second.kind != ObjectKind::kSequence) {
    WriteAtRandom(data, txn, name, found->second);
  } else if (data.Percent(20)) {
    Must(txn.SetSequence(name, found->second.next = data.Below(1000)));
  } else {
    Agree(Must(txn.NextInSequence(name)) == found->second.next++);
  }
}

}  // namespace

void WriteAtRandom(RandomData& data, WriteTxn& txn, const std::string& name, ModelObject& object) {
  if (object.kind == ObjectKind::kTable) return WriteRows(data, Must(txn.OpenTable(name)), object);
  const WriteIndex index = Must(txn.OpenIndex(name));
  object.id == IdType::kInteger ? WritePairs<Pair>(data, index, object)
                                : WritePairs<BytesPair>(data, index, object);
}

void WriteAtRandom(RandomData& data, WriteTxn& txn, Model& model, uint64_t count) {
  std::vector<std::pair<Savepoint, Model>> saved;
  const bool uses_savepoints = data.Percent(30);
  for (uint64_t done = 0; done < count; ++done) {
    WriteToAnyName(data, txn, model);
    if (!uses_savepoints || data.Below(count) >= 6) continue;
    if (saved.empty() || data.Percent(40)) {
      saved.emplace_back(Must(txn.SetSavepoint()), model);
      continue;
    }
    auto savepoint = saved.begin() + static_cast<ptrdiff_t>(data.Below(saved.size()));
    if (data.Percent(40)) {
      Must(txn.Release(savepoint->first));
    } else {
      Must(txn.RollBackTo(savepoint->first));
      model = (savepoint++)->second;
    }
    saved.erase(savepoint, saved.end());
  }
}

}  // namespace ortet::test
