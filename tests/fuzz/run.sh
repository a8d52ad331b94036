#!/usr/bin/env bash
# run.sh FUZZER NAME [LIBFUZZER_OPTION...]: fuzzes from NAME's seeds, and leaves them as they are.
# An input that fails is saved in the current directory.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
fuzzer=$1 name=$2
shift 2

corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
options=(-timeout=60 "-artifact_prefix=$name-" "$corpus")
[[ -d $here/seeds/$name ]] && options+=("$here/seeds/$name")
[[ -f $here/$name.dict ]] && options+=("-dict=$here/$name.dict")
"$fuzzer" "${options[@]}" "$@"
