#!/usr/bin/env bash
# Runs `suitecut compare` as a Slurm job array, with a shard for each task, and then merges the shards.
#
#   job=$(sbatch --parsable --array=1-8 scripts/compare.sbatch shards --manifest datasets.csv)
#   sbatch --dependency="afterok:$job" --wrap 'suitecut compare --merge shards/*.csv -o results.csv'
#
# The first argument is a folder that all nodes share, and the rest go to `compare`. A task that is
# requeued or submitted again resumes its shard.
#SBATCH --job-name=suitecut
#SBATCH --requeue
set -euo pipefail
folder=${1:?name a folder for the shards}
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
mkdir -p "$folder"
exec suitecut compare "$@" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" -o "$folder/$shard.csv"
