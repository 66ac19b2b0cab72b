#!/usr/bin/env bash
# Prints every table of docs/benchmarks.md, in about three hours: benchmarks/all.sh FOLDER
# The folder holds the public inputs. It needs what .ci/run does, SPIN, GNU time and Debian's source packages.
set -euo pipefail
data=$(cd "${1:?name the folder of public inputs}" && pwd)
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo build --quiet --release
cargo install --quiet --locked --root target/tools veripb --version 3.0.2
python3 -m venv target/benchmarks
PATH="$PWD/target/release:$PWD/target/benchmarks/bin:$PWD/target/tools/bin:$PATH"
pip install --quiet -r benchmarks/requirements.txt

python benchmarks/set_cover.py "$data/setcover/orlib"
for part in alone peers threads; do
    python benchmarks/hard_instances.py "$data/setcover" "$part"
done
for sets in setcover product-lines; do
    suitecut compare --manifest "$data/$sets/datasets.csv" --time-limit 5 -o "$scratch/$sets.csv"
done
(echo input,faults; for file in "$data"/setcover/suites/nemo-*-cov*; do echo "$file,${file/-cov./-fault.}"; done) >"$scratch/nemo.csv"
for times in 1 2; do
    suitecut compare --manifest "$scratch/nemo.csv" --format lists --algorithms exact --redundancy "$times" -o - | cut -d, -f1,5,15,16
done
python benchmarks/choosing.py "$data/setcover"
python benchmarks/commands.py
cargo bench --quiet --bench scale
python benchmarks/round_trips.py
python benchmarks/product_lines.py "$data/product-lines"
python benchmarks/feature_models.py "$data/feature-models" analyze products count sample
python benchmarks/behaviour_models.py "$data/behaviour-models/fts"
python benchmarks/state_spaces.py
mkdir "$scratch/projects"
(
    cd "$scratch/projects"
    pip download --quiet --no-deps --no-binary toolz,click,jinja2 toolz==1.0.0 click==8.1.8 jinja2==3.1.6
    for archive in *.tar.gz; do tar xf "$archive"; done
    apt-get source libinih
)
python benchmarks/selection.py "$scratch/edits" "$scratch"/projects/*/
python benchmarks/proofs.py "$data"
