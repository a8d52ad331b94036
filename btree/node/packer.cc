#include "btree/node/packer.h"

#include <algorithm>

#include "btree/node/mutable_node.h"

namespace ortet::btree {
namespace {

// Fills a page's heap downwards, in whole blocks: the bytes below the last cell become rubbish.
class HeapWriter {
 public:
  HeapWriter(Page& page, uint64_t* slots) : page_(reinterpret_cast<char*>(&page)), slots_(slots) {}

  size_t offset() const { return offset_; }

  // `rest` is the key after the prefix.
  void Add(std::string_view rest, std::string_view value, size_t value_code) {
    const Slot slot(LeadingBytes(rest), rest.size(), value_code, 0);
    Push(slot);
    Copy(page_ + offset_, rest.substr(rest.size() - slot.suffix_size()));
    Copy(page_ + offset_ + slot.suffix_size(), value);
  }

  // These add entries of a node whose prefix is that of the new one, shorter, or longer.
  void AddAlike(std::span<const uint64_t> slots, const char* base) {
    for (const uint64_t bits : slots) Move(Slot(bits), base, Slot(bits));
  }

  void AddShortened(std::span<const uint64_t> slots, const char* base, size_t cut) {
    for (const uint64_t bits : slots) {
      const Slot old(bits);
      const char* const cell = base + old.offset();
      const size_t rest_size = old.rest_size() - cut;
      const uint64_t word = cut < kHeadSize
                                ? (uint64_t{old.head()} << 32 | HeadAt(cell)) << 8 * cut >> 32
                                : HeadAt(cell + cut - kHeadSize);
      const uint64_t mask = UINT64_MAX << (32 - 8 * std::min(rest_size, kHeadSize));
      Move(old, base, Slot(word & mask, rest_size, old.value_code(), 0));
    }
  }

  void AddLengthened(std::span<const uint64_t> slots, const char* base, std::string_view lead) {
    const uint32_t lead_head = LeadingBytes(lead);
    const size_t shift = 8 * std::min(lead.size(), kHeadSize);
    for (const uint64_t bits : slots) {
      const Slot old(bits);
      char* const old_cell = page_ + offset_ - old.cell_size();
      CopyDown(page_ + offset_, base + old.offset() + old.cell_size(), old.cell_size());
      const size_t in_head = std::min(old.rest_size(), kHeadSize);
      Store(old_cell - kHeadSize,
            std::byteswap<uint32_t>(uint64_t{old.head()} >> (32 - 8 * in_head)));
      CopyDown(old_cell - in_head, lead.data() + lead.size(), lead.size());
      Push(Slot(lead_head | uint64_t{old.head()} >> shift, old.rest_size() + lead.size(),
                old.value_code(), 0));
    }
  }

 private:
  static constexpr size_t kBlock = 16;

  static uint32_t HeadAt(const char* bytes) { return std::byteswap(Load<uint32_t>(bytes)); }

  static void CopyDown(char* to_end, const char* from_end, size_t size) {
    size_t done = 0;
    do {
      done += kBlock;
      std::memcpy(to_end - done, from_end - done, kBlock);
    } while (done < size);
  }

  void Push(Slot slot) {
    offset_ -= slot.cell_size();
    *slots_++ = slot.At(offset_).bits();
  }

  // The new cell is the end of the old one.
  void Move(Slot old, const char* base, Slot slot) {
    CopyDown(page_ + offset_, base + old.offset() + old.cell_size(), slot.cell_size());
    Push(slot);
  }

  char* page_;
  uint64_t* slots_;
  size_t offset_ = SlottedPage::kHeapEnd;
};

}  // namespace

void Packer::Add(Node source, int begin, int end) {
  assert(UnlessDamaged(begin <= end && end - begin <= room() && source.level() == level_));
  if (begin == end) return;
  const SlottedPage node(source.page());
  const int first = size_;
  const int last = size_ += end - begin;
  const int prefix_size = static_cast<int>(node.prefix().size());
  std::memcpy(&slots_[first], node.slots() + begin * sizeof(Slot), (end - begin) * sizeof(Slot));
  for (int i = first; i < last; ++i) {
    const Slot slot(static_cast<uint32_t>(slots_[i]));
    const auto code = static_cast<int16_t>(slot.value_code());
    key_sizes_[i] = prefix_size + static_cast<int16_t>(slot.rest_size());
    value_sizes_[i] = code == Slot::kInExtent ? int16_t{sizeof(ExtentRef)} : code;
  }
  NewRun() = {size_, static_cast<uint16_t>(prefix_size), false, node.prefix().data(), node.bytes()};
}

void Packer::AddNode(Node node, std::string_view separator, int index,
                     std::span<const Entry> inserted) {
  const int begin = level_ > 0 && size_ > 0 ? 1 : 0;
  if (begin != 0) Add({separator, node.StoredValue(0)});
  index = std::max(index, begin);
  Add(node, begin, index);
  for (const Entry& entry : inserted) Add(entry);
  Add(node, index, node.count());
}

const Packer::Run& Packer::RunOf(int i) const {
  assert(i >= 0 && i < size_);
  return *std::ranges::upper_bound(runs_, runs_ + run_count_, i, {}, &Run::end);
}

std::string_view Packer::StoredKey(int i, KeyBuffer& buffer) const {
  const Run& run = RunOf(i);
  const Slot slot(slots_[i]);
  Copy(buffer.data(), run.prefix());
  if (!run.is_new) slot.CopyRest(buffer.data() + run.prefix_size, run.base + slot.offset());
  return {buffer.data(), static_cast<size_t>(key_sizes_[i])};
}

size_t Packer::SizeUnder(int begin, int end, size_t prefix_size) const {
  const auto elsewhere = static_cast<int16_t>(prefix_size + kHeadSize);
  int size = 0;
  for (int i = begin; i < end; ++i) {
    size += static_cast<int16_t>(std::max(key_sizes_[i], elsewhere) - elsewhere + value_sizes_[i]);
  }
  return size + (end - begin) * sizeof(Slot);
}

size_t Packer::PrefixSize(int begin, int end) const {
  begin = FirstKeyed(begin);
  if (begin >= end) return 0;
  int16_t shortest = kMaxPrefix;
  int16_t longest = kHeadSize;
  for (int i = begin; i < end; ++i) {
    const int16_t size = key_sizes_[i];
    shortest = std::min(shortest, size);
    longest = std::max(longest, size);
  }
  KeyBuffer first;
  KeyBuffer last;
  // Once every key fits in its slot, a longer prefix saves nothing and must change sooner.
  return std::min({SharedPrefixSize(StoredKey(begin, first), StoredKey(end - 1, last)),
                   static_cast<size_t>(shortest), longest - kHeadSize});
}

size_t Packer::NodeSize(int begin, int end) const {
  const size_t prefix_size = PrefixSize(begin, end);
  return SlottedPage::SlotsOffset(prefix_size) + SizeUnder(begin, FirstKeyed(begin), kLongKeySize) +
         SizeUnder(FirstKeyed(begin), end, prefix_size);
}

Packer::Cuts Packer::CutFull(int guess) const {
  Cuts cuts;
  assert(size_ > 0);
  for (int begin = 0; begin < size_; begin = cuts.back()) {
    int fits = begin + 1;
    int too_many = size_ + 1;
    // The guess is most often right or one out, so the search widens from there.
    int end = std::min(begin + guess, size_);
    for (int step = 1; fits + 1 < too_many; step *= 2) {
      if (end <= fits || end >= too_many) end = (fits + too_many) / 2;
      const bool fitted = NodeSize(begin, end) <= kNodeCapacity;
      (fitted ? fits : too_many) = end;
      end += fitted ? step : -step;
    }
    cuts.push_back(fits);
    guess = fits - begin;
  }
  return cuts;
}

std::optional<int> Packer::Middle(int begin) const {
  if (size_ - begin < 2) return std::nullopt;
  int middle = (begin + size_) / 2;
  // The halves may share longer prefixes than the whole; these are close to what they will.
  const size_t left_prefix = PrefixSize(begin, middle);
  const size_t right_prefix = PrefixSize(middle, size_);
  auto excess = static_cast<int64_t>(SizeUnder(begin, middle, left_prefix) -
                                     SizeUnder(middle, size_, right_prefix));
  // Entries change sides for as long as that brings the sizes closer.
  const int step = excess > 0 ? -1 : 1;
  const size_t moved_prefix = std::min(left_prefix, right_prefix);
  for (excess = std::abs(excess); middle + step > begin && middle + step < size_; middle += step) {
    const int moved = std::min(middle, middle + step);
    const auto size = static_cast<int64_t>(SizeUnder(moved, moved + 1, moved_prefix));
    if (size >= excess) break;
    excess -= 2 * size;
  }
  if (NodeSize(begin, middle) > kNodeCapacity || NodeSize(middle, size_) > kNodeCapacity)
    return std::nullopt;
  return middle;
}

Packer::Cuts Packer::CutInHalf() const {
  const std::optional<int> middle = Middle(0);
  return middle ? Cuts{*middle, size_} : CutFull();
}

void Packer::EvenOutLastTwo(Cuts& cuts) const {
  if (cuts.size() < 2) return;
  int& cut = cuts[cuts.size() - 2];
  cut = Middle(cuts.size() == 2 ? 0 : cuts[cuts.size() - 3]).value_or(cut);
}

void Packer::Build(int begin, int end, Page& page) const {
  assert(begin < end && end <= size_);
  assert(UnlessDamaged(NodeSize(begin, end) <= kNodeCapacity));
  const size_t prefix_size = PrefixSize(begin, end);
  std::array<uint64_t, pager::kPageSize / sizeof(Slot)> slots;
  HeapWriter heap(page, slots.data());
  const Run* next_run = &RunOf(begin);
  for (int i = begin; i < end;) {
    if (i == next_run->end) ++next_run;
    const Run& run = *next_run;
    if (const bool keyed = i >= FirstKeyed(begin); run.is_new || !keyed) {
      const Slot slot(slots_[i++]);
      heap.Add(keyed ? run.prefix().substr(prefix_size) : std::string_view(),
               {run.base + slot.offset() + slot.suffix_size(), slot.value_size()},
               slot.value_code());
      continue;
    }
    const std::span taken(&slots_[i], std::min(run.end, end) - i);
    if (run.prefix_size == prefix_size) {
      heap.AddAlike(taken, run.base);
    } else if (run.prefix_size < prefix_size) {
      heap.AddShortened(taken, run.base, prefix_size - run.prefix_size);
    } else {
      heap.AddLengthened(taken, run.base, run.prefix().substr(prefix_size));
    }
    i += static_cast<int>(taken.size());
  }
  KeyBuffer key;
  MutableNode::Format(page, kind_, level_, tree_, StoredKey(end - 1, key).substr(0, prefix_size),
                      std::span(slots).first(end - begin), heap.offset());
}

}  // namespace ortet::btree
