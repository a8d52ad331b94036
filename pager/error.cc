#include "pager/error.h"

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace ortet::pager {

void ThrowDamage(PageNumber page, std::string_view what) {
  throw Error(absl::StatusCode::kDataLoss, absl::StrCat("page ", static_cast<uint32_t>(page),
                                                        " is damaged: ", std::string(what)));
}

void ThrowErrno(std::string_view action, const std::filesystem::path& path) {
  const int number = errno;
  const absl::StatusCode code =
      number == EFBIG ? absl::StatusCode::kResourceExhausted : absl::ErrnoToStatusCode(number);
  throw Error(code, absl::StrCat("cannot ", std::string(action), " ", path.string(), ": ",
                                 std::generic_category().message(number)));
}

}  // namespace ortet::pager
