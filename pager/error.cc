#include "pager/error.h"

#include "absl/strings/str_cat.h"

namespace ortet::pager {

void ThrowDamage(PageNumber page, std::string_view what) {
  throw Error(absl::StatusCode::kDataLoss, absl::StrCat("page ", static_cast<uint32_t>(page),
                                                        " is damaged: ", std::string(what)));
}

}  // namespace ortet::pager
