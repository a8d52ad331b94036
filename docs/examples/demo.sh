#!/usr/bin/env bash
# Runs the example service, then shows its file through the ortet command.
# usage: demo.sh BUILD_DIRECTORY
set -euo pipefail
build=$(realpath "${1:?usage: demo.sh BUILD_DIRECTORY}")
PATH=$build/docs/examples:$build/tools:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

show() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

show 'unicode_service /usr/share/unicode/UnicodeData.txt unicode.ortet'
show 'ortet stat unicode.ortet'
show 'ortet scan unicode.ortet names --from SNOWMAN --limit 3'
show 'ortet scan unicode.ortet by_category --prefix Lo --count'
show 'ortet query unicode.ortet --where by_category eq Nd --where by_direction eq R --count'
show 'ortet check unicode.ortet'
