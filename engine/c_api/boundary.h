// What every function of the C API does at its edge: arguments in; results and errors out.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "engine/base/errors.h"
#include "ortet/column.h"
#include "ortet/cursor.h"
#include "ortet/ortet_c.h"

namespace ortet::c_api {

int CodeOf(const absl::Status& status);

// Both keep the message for ortet_last_error, and return the code. The second is for a catch block.
[[gnu::cold]] int Report(int code, std::string_view message) noexcept;
[[gnu::cold]] int ReportException() noexcept;

// For the calls that have only a public form: those of a Database, and of the codec.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw internal::Error(status.code(), std::string(status.message()));
}

template <typename T>
T Must(absl::StatusOr<T>&& result) {
  Must(result.status());
  return *std::move(result);
}

// Runs `action`, which returns nothing, or whether it found what was asked for.
template <typename Action>
int Call(Action action) noexcept {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
      action();
      return ORTET_OK;
    } else {
      return action() ? ORTET_OK : ORTET_ABSENT;
    }
  } catch (...) {
    return ReportException();
  }
}

// Apart, so that Given is small enough to be inlined.
[[noreturn, gnu::cold, gnu::noinline]] inline void RefuseNull() {
  internal::Refuse("a required argument is NULL");
}

template <typename T>
T* Given(T* pointer) {
  if (pointer == nullptr) RefuseNull();
  return pointer;
}

// Sets `*handle` to a new one that holds what `make` returns, or to null on failure.
template <typename Handle, typename Make>
int Create(Handle** handle, Make make) {
  return Call([&] {
    *Given(handle) = nullptr;
    *handle = new Handle{make()};
  });
}

inline std::string_view View(ortet_bytes bytes) {
  return {bytes.size == 0 ? "" : Given(bytes.data), bytes.size};
}

inline ortet_bytes ToC(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

KeyRange RangeOf(const ortet_range* range);

inline Direction DirectionOf(bool backward) {
  return backward ? Direction::kBackward : Direction::kForward;
}

// Null is no columns.
Columns ColumnsOf(const char* types);

}  // namespace ortet::c_api
