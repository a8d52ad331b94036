#!/usr/bin/env bash
# Prints the bytes of file that each of a million ids takes, in several forms of storing them.
# usage: id_sizes.sh BUILD_DIRECTORY
set -euo pipefail
ortet=${1:?usage: id_sizes.sh BUILD_DIRECTORY}/tools/ortet
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# measure TITLE CREATE_LINE ROW_FORMAT ROW_ARGUMENTS: awk's i counts rows; r(n) is random below n.
measure() {
  rm -f "$scratch/db"
  awk -v create="$2" -v row="$3\n" "function r(n) { return int(rand() * n) }
    BEGIN { srand(1); print create; for (i = 0; i < 1e6; ++i) printf row, $4 }" |
    "$ortet" load "$scratch/db" 2>/dev/null
  "$ortet" compact "$scratch/db" &>/dev/null
  awk -v title="$1" -v size="$(stat -c %s "$scratch/db")" 'BEGIN { printf "%6.2f  %s\n", size / 1e6, title }'
}

index='{"create":"index","name":"t","key":["int"]}'
bytes='{"create":"index","name":"t","key":["int"],"id":"bytes"}'
table='{"create":"table","name":"t","key":["int","int"]}'
wide='1 + r(9e8), r(1e9)'

measure 'index, sequence, 2 keys' "$index" '{"index":"t","key":[%d],"id":%d}' 'r(2), i'
measure 'index, sequence, 16 keys' "$index" '{"index":"t","key":[%d],"id":%d}' 'r(16), i'
measure 'index, 18 digits' "$index" '{"index":"t","key":[%d],"id":%d%09d}' "r(16), $wide"
measure 'index, 18 digits as text' "$bytes" '{"index":"t","key":[%d],"id":"%d%09d"}' "r(16), $wide"
measure 'rows, sequence' "$table" '{"table":"t","key":[%d,%d],"value":""}' 'r(16), i'
measure 'rows, 18 digits' "$table" '{"table":"t","key":[%d,%d%09d],"value":""}' "r(16), $wide"
