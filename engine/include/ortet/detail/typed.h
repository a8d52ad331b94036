// What Table, Index and IndexedTable stand on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/transaction.h"
#include "ortet/tuple.h"

namespace ortet::internal {

// A name, and what is to be stored under it. It allocates nothing, so that it can be constexpr.
class DeclaredObject {
 public:
  constexpr DeclaredObject(std::string_view name, ObjectKind kind, std::span<const Column> key,
                           std::span<const Column> value, IdType id = IdType::kInteger)
      : key_(key), value_(value), name_size_(name.size()), kind_(kind), id_(id) {
    name.copy(name_, kMaxNameSize);
  }

  // Both set `handle`. The second creates the object if it is absent.
  absl::Status Open(const ReadTxn& txn, ObjectHandle& handle) const;
  absl::Status Open(WriteTxn& txn, ObjectHandle& handle) const;

 private:
  absl::Status OpenWith(auto open, const auto& txn, ObjectHandle& handle) const;

  std::span<const Column> key_;
  std::span<const Column> value_;
  size_t name_size_;  // As given, so that Open can refuse a name that did not fit.
  char name_[kMaxNameSize] = {};
  ObjectKind kind_;
  IdType id_;
};

// An encoding for the length of one call, on the stack unless it is long.
template <typename Codec>
class Encoded {
 public:
  explicit Encoded(const typename Codec::Args& args) : size_(Codec::EncodeTo(short_, args)) {
    if (size_ > short_.size()) EncodeLong(args);
  }

  std::string_view view() const { return {long_ ? long_.get() : short_.data(), size_}; }

 private:
  [[gnu::noinline]] void EncodeLong(const typename Codec::Args& args) {
    long_ = std::make_unique_for_overwrite<char[]>(size_);
    Codec::EncodeTo({long_.get(), size_}, args);
  }

  std::array<char, 256> short_;
  std::unique_ptr<char[]> long_;
  size_t size_;
};

template <>
class Encoded<Raw> {
 public:
  explicit Encoded(std::string_view bytes) : bytes_(bytes) {}

  std::string_view view() const { return bytes_; }

 private:
  std::string_view bytes_;
};

template <typename K, typename V>
absl::StatusOr<std::vector<std::optional<typename V::Decoded>>> GetMany(const ReadTable& table,
                                                                        const auto& keys) {
  std::vector<std::string> encoded;
  encoded.reserve(std::size(keys));
  for (const auto& key : keys) encoded.push_back(K::Encode(key));
  const std::vector<std::string_view> views(encoded.begin(), encoded.end());
  std::vector<std::optional<std::string_view>> found(views.size());
  ORTET_RETURN_IF_ERROR(table.GetMany(views, found));
  std::vector<std::optional<typename V::Decoded>> values(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i]) ORTET_RETURN_IF_ERROR(V::DecodeTo(*found[i], values[i].emplace()));
  }
  return values;
}

// The part of an IndexedTable that knows no types. A row's keys are one for each index, in order;
// an absent row has none.
class IndexKeeper {
 public:
  using Keys = std::vector<std::string>;

  // Returns whether the index is empty although the table is not. FailedPrecondition if it is out
  // of step in another way.
  absl::StatusOr<bool> Attach(const WriteIndex& index, const ReadTable& table);

  // InvalidArgument if an index would refuse its key; FailedPrecondition if one has been dropped.
  absl::Status Check(const Keys& keys) const;

  // Moves a row's id from its keys `before` a write to those `after` it.
  absl::Status Replace(uint64_t id, const Keys& before, const Keys& after);

 private:
  std::vector<ObjectHandle> indexes_;
};

}  // namespace ortet::internal
