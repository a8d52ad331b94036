#include "engine/c_api/boundary.h"

#include <exception>
#include <string>

namespace ortet::c_api {
namespace {

// A pointer, since exit handlers run after a thread's objects are destroyed and may still fail.
thread_local std::string* last_error = nullptr;

struct LastErrorOwner {
  ~LastErrorOwner() { delete std::exchange(last_error, nullptr); }
};

}  // namespace

int CodeOf(const absl::Status& status) {
  using enum absl::StatusCode;
  constexpr std::pair<absl::StatusCode, int> kCodes[] = {
      {kInvalidArgument, ORTET_INVALID_ARGUMENT},
      {kNotFound, ORTET_NOT_FOUND},
      {kAlreadyExists, ORTET_ALREADY_EXISTS},
      {kFailedPrecondition, ORTET_FAILED_PRECONDITION},
      {kDeadlineExceeded, ORTET_DEADLINE_EXCEEDED},
      {kPermissionDenied, ORTET_PERMISSION_DENIED},
      {kResourceExhausted, ORTET_RESOURCE_EXHAUSTED},
      {kDataLoss, ORTET_DATA_LOSS},
      {kUnimplemented, ORTET_UNIMPLEMENTED}};
  for (const auto& [inside, in_c] : kCodes) {
    if (status.code() == inside) return in_c;
  }
  return ORTET_SYSTEM_ERROR;
}

int Report(int code, std::string_view message) noexcept {
  thread_local const LastErrorOwner owner;
  try {
    if (last_error == nullptr) last_error = new std::string;
    *last_error = message;
  } catch (const std::bad_alloc&) {
    if (last_error != nullptr) *last_error = "out of memory";  // Short enough to need none.
  }
  return code;
}

int ReportException() noexcept {
  try {
    throw;
  } catch (const pager::Error& error) {
    return Report(CodeOf({error.code(), ""}), error.what());
  } catch (const std::bad_alloc&) {
    return Report(ORTET_RESOURCE_EXHAUSTED, "out of memory");
  } catch (const std::exception& error) {
    return Report(ORTET_SYSTEM_ERROR, error.what());
  } catch (...) {
    return Report(ORTET_SYSTEM_ERROR, "a callback threw an exception");
  }
}

KeyRange RangeOf(const ortet_range* range) {
  if (range == nullptr) return {};
  const std::string_view key = View(range->key);
  switch (range->kind) {
    case ORTET_RANGE_FROM:
      return KeyRange::From(key);
    case ORTET_RANGE_BETWEEN:
      return KeyRange::Between(key, View(range->end));
    case ORTET_RANGE_ONLY:
      return KeyRange::Only(key);
    case ORTET_RANGE_PREFIX:
      return KeyRange::Prefix(key);
    case ORTET_RANGE_TUPLE_PREFIX:
      return KeyRange::TuplePrefix(key);
    default:
      internal::Refuse("no range has the kind " + std::to_string(range->kind));
  }
}

Columns ColumnsOf(const char* types) {
  return types == nullptr ? Columns() : Must(ParseColumnList(types));
}

}  // namespace ortet::c_api

const char* ortet_last_error() {
  using ortet::c_api::last_error;
  return last_error != nullptr ? last_error->c_str() : "";
}

const char* ortet_version() { return ORTET_VERSION; }

ortet_bytes ortet_text(const char* text) { return ortet::c_api::ToC(text == nullptr ? "" : text); }
