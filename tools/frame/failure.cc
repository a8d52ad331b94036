#include "tools/frame/failure.h"

#include <cerrno>
#include <cstring>

#include "engine/base/errors.h"

namespace ortet::tools {
namespace {

ExitStatus ExitStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kOutOfRange:
      return ExitStatus::kBadInput;
    case absl::StatusCode::kDataLoss:
    case absl::StatusCode::kUnimplemented:  // A newer format.
      return ExitStatus::kDamaged;
    default:
      return ExitStatus::kSystem;
  }
}

}  // namespace

Failure Failure::At(std::string_view place) const {
  return {status_, std::string(place) + ": " + message_};
}

Failure BadInput(std::string message) { return {ExitStatus::kBadInput, std::move(message)}; }

Failure SystemFailure(std::string_view action) {
  return Failure(ExitStatus::kSystem, std::strerror(errno)).At(action);
}

Failure FailureOf(const absl::Status& status) {
  return {ExitStatusOf(status.code()), std::string(status.message())};
}

Failure CaughtFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const internal::Error& error) {
    return {ExitStatusOf(error.code()), error.what()};
  } catch (const std::exception& error) {
    return {ExitStatus::kSystem, error.what()};
  }
}

}  // namespace ortet::tools
