#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "btree/node/node.h"

namespace ortet::btree {

// Fills a page's heap downwards, in whole blocks: the bytes below the last cell become rubbish.
class HeapWriter {
 public:
  HeapWriter(Page& page, uint64_t* slots) : page_(reinterpret_cast<char*>(&page)), slots_(slots) {}

  size_t offset() const { return offset_; }

  void Add(std::string_view rest, std::string_view value, size_t value_code) {
    const Slot slot(Slot::HeadOf(rest), rest.size(), value_code, 0);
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
    const uint32_t lead_head = Slot::HeadOf(lead);
    const size_t shift = 8 * std::min(lead.size(), kHeadSize);
    for (const uint64_t bits : slots) {
      const Slot old(bits);
      char* const old_cell = page_ + offset_ - old.cell_size();
      CopyDown(page_ + offset_, base + old.offset() + old.cell_size(), old.cell_size());
      const size_t in_head = std::min(old.rest_size(), kHeadSize);
      Store(old_cell - kHeadSize, __builtin_bswap32(uint64_t{old.head()} >> (32 - 8 * in_head)));
      CopyDown(old_cell - in_head, lead.data() + lead.size(), lead.size());
      Push(Slot(lead_head | uint64_t{old.head()} >> shift, old.rest_size() + lead.size(),
                old.value_code(), 0));
    }
  }

 private:
  static constexpr size_t kBlock = 16;

  static uint32_t HeadAt(const char* bytes) { return __builtin_bswap32(Load<uint32_t>(bytes)); }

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
  size_t offset_ = kHeapEnd;
};

}  // namespace ortet::btree
