#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "btree/base/bytes.h"
#include "ortet/cursor.h"
#include "pager/os/chunks.h"

namespace ortet::internal {

// Copies of the rows and pairs that a transaction has been given but has not yet put in their
// trees. Applied in key order, they touch each leaf once, however they arrived.
class Backlog {
 public:
  // The low half is where the row lies, so it rises with the order of arrival. The high half is
  // for sorting.
  using Ticket = uint64_t;
  using Tickets = std::vector<Ticket>;

  static bool Takes(std::string_view key, std::string_view value) {
    return (key.size() | value.size()) <= UINT16_MAX;
  }

  // The backlog is not full.
  [[gnu::always_inline]] void Add(Tickets& tickets, std::string_view key, std::string_view value) {
    const size_t size = sizeof(Header) + key.size() + value.size();
    if (size > room_) StartChunk();
    tickets.push_back(end_);
    char* const row = Address(end_);
    btree::Store(row,
                 Header{static_cast<uint16_t>(key.size()), static_cast<uint16_t>(value.size())});
    btree::Copy(row + sizeof(Header), key);
    btree::Copy(row + sizeof(Header) + key.size(), value);
    end_ += size;
    room_ -= size;
    bytes_ += size + 2 * sizeof(Ticket);  // A vector that grows is there twice.
    ++waiting_;
  }

  Row At(Ticket ticket) const {
    const char* const row = Address(ticket);
    const auto header = btree::Load<Header>(row);
    const char* const key = row + sizeof(Header);
    return {{key, header.key_size}, {key + header.key_size, header.value_size}};
  }

  // The same for tickets[i], in a pass that goes on to those after it.
  Row At(std::span<const Ticket> tickets, size_t i) const {
    if (i + kLookAhead < tickets.size()) {
      const char* const coming = Address(tickets[i + kLookAhead]);
      for (size_t at = 0; at <= prefetch_bytes_; at += kCacheLine) __builtin_prefetch(coming + at);
    }
    return At(tickets[i]);
  }

  // Orders tickets by one field of their rows, as bytes. Equal ones keep their order of arrival.
  void Sort(std::span<Ticket> tickets, std::string_view Row::* field);

  // After a sort by key: whether a later row has the same key as tickets[i].
  bool IsSuperseded(std::span<const Ticket> tickets, size_t i) const {
    return i + 1 < tickets.size() && Tie(tickets[i], tickets[i + 1]) &&
           At(tickets[i]).key == At(tickets[i + 1]).key;
  }

  // Says that so many rows are no longer needed. The memory comes back once none is.
  void Retire(size_t count);

  size_t bytes() const { return bytes_; }
  bool full() const { return bytes_ > kMaxBytes; }

 private:
  struct Header {
    uint16_t key_size;
    uint16_t value_size;
  };

  // With the ends of chunks that go unused, this keeps a row's place within 32 bits.
  static constexpr size_t kMaxBytes = size_t{3} << 30;
  static constexpr size_t kLookAhead = 12;
  static constexpr size_t kCacheLine = btree::kCacheLine;

  static bool Tie(Ticket a, Ticket b) { return (a ^ b) >> 32 == 0; }

  char* Address(Ticket ticket) const {
    const auto place = static_cast<uint32_t>(ticket);
    return reinterpret_cast<char*>(chunks_.list()[place / pager::Chunks::kBytes]) +
           place % pager::Chunks::kBytes;
  }

  void StartChunk();
  size_t SharedPrefix(std::span<const Ticket> tickets, std::string_view Row::* field,
                      size_t known) const;

  pager::Chunks chunks_;
  size_t end_ = 0;
  size_t room_ = 0;  // In the last chunk.
  size_t bytes_ = 0;
  size_t waiting_ = 0;
  size_t prefetch_bytes_ = 0;
};

}  // namespace ortet::internal
