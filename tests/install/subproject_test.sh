#!/usr/bin/env bash
# Uses the working tree as a Meson subproject, from a git URL and from a `meson dist` archive.
# It compiles the library again, so it is a job of its own: `tools/dev subproject`.
source "$(dirname "$0")/common.sh"

mkdir "$work/ortet"
tar -C "$source_root" --anchored --exclude='./build*' --exclude=./.git -c . | tar -C "$work/ortet" -x
git -C "$work/ortet" init -q
git -C "$work/ortet" add .
git -C "$work/ortet" -c user.name=test -c user.email=test@localhost commit -qm snapshot
meson setup "$work/dist" "$work/ortet" -Dtools=disabled
meson dist -C "$work/dist" --no-tests --formats gztar
archive=$(echo "$work"/dist/meson-dist/ortet-*.tar.gz)
unpacked=$(basename "$archive" .tar.gz)

mkdir subprojects
cat >subprojects/ortet.wrap <<END
[wrap-file]
directory = $unpacked
source_url = file://$archive
source_filename = $unpacked.tar.gz
source_hash = $(sha256sum <"$archive" | cut -c-64)

[provide]
dependency_names = ortet
END
meson setup from_archive --force-fallback-for=ortet

cat >subprojects/ortet.wrap <<END
[wrap-git]
url = file://$work/ortet
revision = head

[provide]
dependency_names = ortet
END
meson setup from_git --force-fallback-for=ortet -Ddebug=false -Dunity=on -Dunity_size=100
[[ -z $(meson introspect from_git --dependencies | grep -iE 'gtest|benchmark|cli11|simdjson') ]]

# The sources are the same, so building one builds both.
diff -r --exclude=.git --exclude='.meson-*' subprojects/ortet "subprojects/$unpacked"
meson compile -C from_git
works from_git/service
