#!/usr/bin/env bash
# Runs `suitecut compare` in shards with GNU parallel, and merges them. Run it again to resume.
#
#   scripts/compare-parallel.sh 8 results.csv --manifest datasets.csv
#
# For other machines that share this folder: PARALLEL='--sshloginfile hosts --workdir .'
set -euo pipefail
shards=${1:?give the number of shards} results=${2:?name the results file}
shift 2
folder="$results.$shards-shards"
mkdir -p "$folder"
seq "$shards" | parallel --quote suitecut compare "$@" --threads 1 --shard "{}/$shards" -o "$folder/{}.csv" >/dev/null
suitecut compare --merge "$folder"/*.csv -o "$results"
