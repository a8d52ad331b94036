// Stops an older compiler with one clear message.
#pragma once

#include <version>

#if _GLIBCXX_RELEASE < 16 || __cplusplus < 202002L
#error "Ortet needs GCC 16 or later, or clang with its standard library, and -std=c++23"
#endif
