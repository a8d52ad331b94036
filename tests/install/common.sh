# Leaves a test in a temporary copy of consumer/, outside the checkout.
set -euxo pipefail
source_root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source_root/tests/install/consumer" "$work"
cd "$work/consumer"

# works PROGRAM: it writes a row to a new database and reads it back.
works() {
  rm -f app.ortet
  [[ $("$1") == Lovelace ]]
}
