#include "tools/frame/failure.h"

#include <cerrno>
#include <cstring>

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

}  // namespace ortet::tools
