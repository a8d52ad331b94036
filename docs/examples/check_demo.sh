#!/usr/bin/env bash
# Compares what the demo says with what other tools find in the same input.
set -euo pipefail
output=$("$(dirname "$0")/demo.sh" "$1")
count() { awk -F ';' "$1 { ++n } END { print n }" /usr/share/unicode/UnicodeData.txt; }
expect() { grep -qx -- "$1" <<<"$output" || { echo "missing \"$1\" in: $output" && false; }; }

expect "Loaded $(count 1) characters.*"
expect '  U+2603 SNOWMAN'
expect "$(count '$2 == "<control>"') characters share.*"
expect "$(count '$3 == "Lo"') ids are under.*"
expect "$(count '$3 == "Lo"')"
expect "$(count '$3 == "Nd" && $5 == "R"')"
