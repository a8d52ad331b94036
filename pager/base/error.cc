#include "pager/base/error.h"

#include <cerrno>
#include <format>
#include <new>
#include <system_error>

namespace ortet::pager {

Error Error::Refusal(absl::StatusCode code, std::string message) {
  Error error(code, std::move(message));
  error.is_refusal_ = true;
  return error;
}

Error Error::Damage(std::optional<PageNumber> page, std::string_view cause) {
  const std::string place = page ? std::format("page {}", Number(*page)) : "the file";
  Error error(absl::StatusCode::kDataLoss, std::format("{} is damaged: {}", place, cause));
  error.page_ = page;
  error.cause_ = cause;
  return error;
}

void Error::BlamePage(PageNumber page) {
  if (!page_ && !cause_.empty() && object_.empty()) *this = Damage(page, cause_);
}

void Error::BlameObject(std::string quoted_name) {
  if (!object_.empty()) return;
  object_ = std::move(quoted_name);
  message_.insert(0, object_ + ": ");
}

void ThrowDamage(PageNumber page, std::string_view cause) { throw Error::Damage(page, cause); }

Error CaughtError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {absl::StatusCode::kResourceExhausted, "out of memory"};
  }
}

void ThrowErrno(std::string_view action, const std::filesystem::path& path) {
  const int number = errno;
  const absl::StatusCode code =
      number == EFBIG ? absl::StatusCode::kResourceExhausted : absl::ErrnoToStatusCode(number);
  throw Error(code, std::format("cannot {} {}: {}", action, path.string(),
                                std::generic_category().message(number)));
}

}  // namespace ortet::pager
