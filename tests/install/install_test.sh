#!/usr/bin/env bash
# install_test.sh BUILD PREFIX LIBDIR: installs that build, and uses what was installed.
source "$(dirname "$0")/common.sh"
build=$1
meson install -C "$build" --no-rebuild --quiet --destdir "$work/root"
prefix=$work/root$2
libdir=$prefix/$3
flags() { PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --define-variable=prefix="$prefix" "$@" ortet; }

# The public headers include only each other, Abseil's and the standard library's.
[[ -z $(grep -rh '^#include' "$prefix/include" |
  grep -vE '<[a-z_]+>|<std(bool|def|int)\.h>|"(ortet|absl)/') ]]

# Nothing is exported but the C API and what a public header names.
nm -DC --defined-only "$libdir/libortet.so" | cut -c20- >exported
[[ -z $(grep -vE '^ortet(_\w+$|::(internal::)?[A-Z]\w*[:(<[])' exported) ]]
[[ -z $(grep -F '>::Walk::' exported) ]]
for name in $(sed -nE 's/^ortet(::internal)?::(\w+).*/\2/p' exported | sort -u); do
  grep -rqw "$name" "$prefix/include"
done

# Each public header compiles on its own.
for header in "$prefix"/include/ortet/*.h; do
  c++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only $(flags --cflags) -x c++ - \
    <<<"#include <ortet/${header##*/}>"
done

c++ -std=c++23 -Wall -Wextra -Werror service.cc $(flags --cflags --libs) -o with_pkg_config
LD_LIBRARY_PATH=$libdir works ./with_pkg_config

# A program may include Abseil first, and may still be built as the 0.1.0 manual says.
c++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only -include absl/status/status.h service.cc \
  $(flags --cflags)
cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only service.c $(flags --cflags)

# An older standard library is told what is needed.
mkdir older
echo '#define _GLIBCXX_RELEASE 15' >older/version
[[ $(c++ -E -Iolder service.cc $(flags --cflags) 2>&1 >/dev/null) == *'Ortet needs GCC 16'* ]]

cc -std=c23 -Wall -Wextra -Wpedantic -Werror service.c $(flags --cflags --libs) -o in_c
LD_LIBRARY_PATH=$libdir works ./in_c

cc service.c $(flags --cflags --libs --static | sed 's/-lortet/-l:libortet.a/') -o static
works ./static

cc late_loader.c -o late_loader
./late_loader "$libdir/libortet.so"

cmake -S . -B with_cmake -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
cmake --build with_cmake
works with_cmake/service

[[ $("$prefix/bin/ortet" get app.ortet users ada) == Lovelace ]]
[[ -s $prefix/share/man/man1/ortet.1 ]]
