#include "btree/walk/walker.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "btree/ids/byte_set.h"
#include "btree/ids/id_block.h"
#include "btree/ids/integer_set.h"

namespace ortet::btree {
namespace {

// Names the page in an error from code that did not know it.
Damage Blame(PageNumber page, pager::Error error) {
  error.BlamePage(page);
  return {page, error.what()};
}

// Runs `step`. If it throws DataLoss, returns that as damage to `page`.
template <typename Step>
std::optional<Damage> Attempt(PageNumber page, Step step) {
  return DamageFrom(step).transform([&](const pager::Error& error) { return Blame(page, error); });
}

[[noreturn]] void ThrowShared(PageNumber page) {
  pager::ThrowDamage(page, "two references lead to it");
}

// Reads a node's adjacent children with one call.
class Children {
 public:
  Children(const PageReader& reader, Node parent) : reader_(reader), parent_(parent) {}

  // Null if the child is best read by itself.
  const Page* Get(int i) {
    if (i >= end_) Load(i);
    return loaded_ ? &pages_[i - begin_] : nullptr;
  }

 private:
  static constexpr int kBatch = 16;

  uint64_t NumberOf(int i) const { return Number(parent_.Child(i).ref.page); }

  void Load(int i) {
    begin_ = i;
    end_ = i + 1;
    const int limit = std::min(parent_.count(), i + kBatch);
    while (end_ < limit && NumberOf(end_) == NumberOf(end_ - 1) + 1) ++end_;
    loaded_ = end_ - begin_ > 1;
    if (!loaded_) return;
    if (!pages_) pages_ = std::make_unique_for_overwrite<Page[]>(kBatch);
    const PageNumber first = parent_.Child(i).ref.page;
    loaded_ = !Attempt(first, [&] { reader_.Read(first, std::span(pages_.get(), end_ - begin_)); });
  }

  const PageReader& reader_;
  Node parent_;
  std::unique_ptr<Page[]> pages_;
  int begin_ = 0;
  int end_ = 0;
  bool loaded_ = false;
};

}  // namespace

void Walker::Walk(const Subtree& root) {
  if (root.count != 0) {
    Follow({root, tree_.kind, std::nullopt, {}}, nullptr);
  } else if (root.weight != 0) {
    Report({root.ref.page, "an empty tree counts rows"}, {}, std::nullopt);
  }
  FlushDamage();
}

void Walker::WalkOrphan(Node node, std::string_view key) {
  if (node.kind() != tree_.kind) current_key_ = key;
  last_id_.reset();
  Subtree total;
  if (!Attempt(node.page().number, [&] { total = node.Total(); })) {
    Visit({total, node.kind(), std::nullopt, {}}, node);
  }
  FlushDamage();
  current_key_.reset();
}

void Walker::Follow(const Link& link, const Page* page) {
  const PageRef ref = link.subtree.ref;
  std::unique_ptr<Page> own;
  bool claimed = false;
  std::optional<Damage> damage = Attempt(ref.page, [&] {
    reader_.CheckBounds(ref.page, 1);
    claimed = visitor_.ClaimNode(ref.page);
    if (!claimed) ThrowShared(ref.page);
    if (page == nullptr) {
      own = std::make_unique_for_overwrite<Page>();
      reader_.Read(ref.page, {own.get(), 1});
      page = own.get();
    }
    const Node node = reader_.Verify(ref, *page);
    if (node.kind() != link.kind || node.level() != link.level.value_or(node.level())) {
      ThrowMisplacedNode(ref);
    }
    if (page->tree != tree_.id) pager::ThrowDamage(ref.page, "it belongs to another tree");
  });
  if (!damage) return Visit(link, Node(*page));
  if (claimed) visitor_.OnUnreadable(ref.page, 1);
  damage->weight = link.subtree.weight;
  Report(*std::move(damage), link.place.low, link.place.high);
}

void Walker::Visit(const Link& link, Node node) {
  const PageNumber number = node.page().number;
  NodeKeys keys(node);
  const Unread unread = ReadLongKeys(node, keys);
  Subtree total;
  if (auto damage = Attempt(number, [&] {
        keys.CheckOrder(link.place.low, link.place.high);
        total = node.Total();
      })) {
    visitor_.OnUnreadable(number, 1);
    damage->weight = link.subtree.weight;
    return Report(*std::move(damage), link.place.low, link.place.high);
  }
  if (total.count != link.subtree.count || total.weight != link.subtree.weight) {
    ReportReadable({number, absl::StrCat("page ", Number(number),
                                         " does not hold as much as its parent counts")},
                   link.place);
  }

  KeyBuffer buffer;
  const bool outer_leaf = node.is_leaf() && !current_key_;
  if (outer_leaf && !unread.contains(0)) NoteReadableKey(keys.Get(0, buffer));
  if (visitor_.OnNode(node, link.place)) {
    if (node.is_leaf()) {
      VisitEntries(link, node, keys, unread);
    } else {
      for (const auto& [i, damage] : unread) ReportReadable(damage, link.place);
      VisitChildren(link, node, keys);
    }
  }
  if (outer_leaf) NoteReadableKey(keys.Get(node.count() - 1, buffer));
}

// A separator that cannot be read leaves its two children the wider bounds of their neighbours.
void Walker::VisitChildren(const Link& link, Node node, const NodeKeys& keys) {
  Children children(reader_, node);
  KeyBuffer low_buffer;
  KeyBuffer high_buffer;
  int low_index = 0;
  for (int i = 0; i < node.count(); ++i) {
    NodePlace place{link.place.depth + 1, link.place.low};
    if (i > 0 && keys.Get(i, low_buffer)) low_index = i;
    if (low_index > 0) place.low = *keys.Get(low_index, low_buffer);
    for (int next = i + 1; next < node.count() && !place.high; ++next) {
      place.high = keys.Get(next, high_buffer);
    }
    if (!place.high) place.high = link.place.high;
    Follow({node.Child(i), link.kind, node.level() - 1, place}, children.Get(i));
  }
}

void Walker::VisitEntries(const Link& link, Node leaf, const NodeKeys& keys, const Unread& unread) {
  const bool every_row = link.kind != PageKind::kRows || parts_ != RowParts::kNone;
  const bool outer = !current_key_;
  KeyBuffer buffer;
  for (int i = 0, count = leaf.count(); i < count; ++i) {
    if (!every_row && unread.empty() && !leaf.ValueExtent(i)) continue;
    std::string_view key = leaf.StoredKey(i, buffer);
    if (key.size() == kLongKeySize) [[unlikely]] {
      if (unread.contains(i)) {
        Damage damage = unread.at(i);
        damage.weight = leaf.Total(i, i + 1).weight;
        Report(std::move(damage), key.substr(0, kMaxShortKey), link.place.high);
        continue;
      }
      key = *keys.Get(i, buffer);
    }
    if (outer) {
      if (!unread.empty()) NoteReadableKey(key);
      current_key_.emplace(key);
    }
    if (const auto error = DamageFrom([&] { VisitEntry(link, leaf, i, key); })) [[unlikely]] {
      Damage damage = Blame(leaf.page().number, *error);
      if (const auto extent = leaf.ValueExtent(i)) damage.page = extent->first;
      damage.weight = leaf.Total(i, i + 1).weight;
      Report(std::move(damage), {}, {});
    }
    if (outer) {
      if (pending_) FlushDamage();
      current_key_.reset();
    }
  }
}

void Walker::VisitEntry(const Link& link, Node leaf, int i, std::string_view key) {
  std::string_view value = leaf.StoredValue(i);
  switch (link.kind) {
    case PageKind::kIndex:
      if (visitor_.OnKey(key, WeightOf(link.kind, value))) VisitIds(link, key, value);
      return;
    case PageKind::kIdBlocks:
      return VisitBlock(key, value);
    case PageKind::kByteIds:
      if (!value.empty()) ThrowMalformed("an id has a value");
      return visitor_.OnId(*current_key_, key);
    default:
      if (parts_ != RowParts::kNone && !visitor_.OnKey(key, 1)) return;
      const bool wanted = parts_ == RowParts::kKeysAndValues;
      if (const auto extent = leaf.ValueExtent(i)) value = ReadExtent(*extent, wanted);
      if (wanted) visitor_.OnValue(key, value);
  }
}

void Walker::VisitIds(const Link& link, std::string_view key, std::string_view value) {
  if (NestedTree::Is(value)) {
    if (NestedTree::Kind(value) != tree_.id_kind) ThrowMalformed("a key has the wrong kind of ids");
    last_id_.reset();
    const NodePlace place{.depth = link.place.depth + 1, .ids_of = key};
    Follow({NestedTree::Root(value), tree_.id_kind, std::nullopt, place}, nullptr);
  } else if (tree_.id_kind == PageKind::kIdBlocks) {
    ids_.clear();
    IdBlock(value).AppendTo(ids_);
    visitor_.OnIds(key, ids_);
  } else {
    ReadInlineByteIds(value, byte_ids_);
    for (const std::string_view id : byte_ids_) visitor_.OnId(key, id);
  }
}

void Walker::VisitBlock(std::string_view block_key, std::string_view value) {
  ids_.clear();
  IdBlock(value).AppendTo(ids_);
  if (block_key.size() != sizeof(uint64_t) || BlockKey(ids_.front()).view() < block_key ||
      (last_id_ && BlockKey(*last_id_).view() >= block_key)) {
    ThrowBlocksOutOfOrder();
  }
  last_id_ = ids_.back();
  visitor_.OnIds(*current_key_, ids_);
}

Walker::Unread Walker::ReadLongKeys(Node node, NodeKeys& keys) {
  Unread unread;
  for (int i = keys.first(), count = node.count(); i < count; ++i) {
    const std::optional<ExtentRef> extent = node.KeyExtent(i);
    if (!extent) continue;
    auto damage = Attempt(extent->first, [&] { keys.SetLongKey(i, ReadExtent(*extent, true)); });
    if (damage) unread.emplace(i, *std::move(damage));
  }
  return unread;
}

std::string_view Walker::ReadExtent(const ExtentRef& extent, bool keep) {
  reader_.CheckBounds(extent);
  if (!visitor_.ClaimExtent(extent)) ThrowShared(extent.first);
  try {
    reader_.ReadExtent(extent, keep ? &extent_ : nullptr);
  } catch (const pager::Error&) {
    visitor_.OnUnreadable(extent.first, extent.pages());
    throw;
  }
  return extent_;
}

// Damage under one key is reported as that key's, whatever the bounds.
void Walker::Report(Damage damage, std::string_view low, std::optional<std::string_view> high) {
  if (pending_) {
    pending_->pages += damage.page != pending_->page;
    pending_->weight += damage.weight;
  } else {
    pending_ = std::move(damage);
    pending_->low = current_key_.value_or(low);
    if (!current_key_ && last_key_) {
      pending_->after = last_key_;
      pending_->low = std::max(pending_->low, *last_key_ + '\0');
    }
  }
  pending_->high = high;
  if (current_key_) pending_->high = pending_->low + '\0';
}

// For a fault that leaves the keys in its range readable.
void Walker::ReportReadable(Damage damage, const NodePlace& place) {
  if (current_key_) return Report(std::move(damage), {}, {});
  damage.low = place.low;
  damage.high = place.high;
  visitor_.OnDamage(std::move(damage));
}

void Walker::NoteReadableKey(std::optional<std::string_view> key) {
  if (!key) return;
  if (pending_) {
    pending_->before = key;
    if (!pending_->high || *key < *pending_->high) pending_->high = key;
    FlushDamage();
  }
  last_key_ = key;
}

void Walker::FlushDamage() {
  if (!pending_) return;
  visitor_.OnDamage(*std::move(pending_));
  pending_.reset();
}

}  // namespace ortet::btree
