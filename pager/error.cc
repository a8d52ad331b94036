#include "pager/error.h"

#include <cerrno>
#include <new>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace ortet::pager {

std::string DamageMessage(PageNumber page, std::string_view what) {
  return absl::StrCat("page ", Number(page), " is damaged: ", std::string(what));
}

void ThrowDamage(PageNumber page, std::string_view what) {
  throw Error(absl::StatusCode::kDataLoss, DamageMessage(page, what));
}

absl::Status CaughtStatus() {
  try {
    throw;
  } catch (const Error& error) {
    return error.status();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

void ThrowErrno(std::string_view action, const std::filesystem::path& path) {
  const int number = errno;
  const absl::StatusCode code =
      number == EFBIG ? absl::StatusCode::kResourceExhausted : absl::ErrnoToStatusCode(number);
  throw Error(code, absl::StrCat("cannot ", std::string(action), " ", path.string(), ": ",
                                 std::generic_category().message(number)));
}

}  // namespace ortet::pager
