#!/usr/bin/env bash
# Installs suitecut from a `cargo package` archive and from a git URL, and runs each outside the checkout.
# Arguments go to `cargo install`; `--debug` makes it quicker.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target}"

(cd "$root" && cargo package --quiet --locked --no-verify --allow-dirty)
cd "$scratch"
tar xf "$CARGO_TARGET_DIR"/package/suitecut-*.crate
cargo install --quiet --locked --root archive --path suitecut-* "$@"
cargo install --quiet --locked --root git --git "file://$root" "$@"
cp suitecut-*/data/ticket-machine/*.csv .
rm -r suitecut-*
for source in archive git; do
    "$source/bin/suitecut" minimize suite.csv --products products.csv --html page.html | grep '^optimal: 9 tests'
done
