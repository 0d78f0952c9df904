#!/usr/bin/env bash
# Runs one search of plica as a Slurm job array, with a shard for each task:
#
#   sbatch --array=0-3 --cpus-per-task=8 shards.sbatch parts regions net.onnx --box -1:1
#   plica merge parts/*.json
#
# Each task keeps its checkpoint, which is also its result, in the folder. If any task is stopped,
# submit the same command again: finished tasks end at once, and the others carry on.
# PLICA names the binary if it is not on the PATH.
#
#SBATCH --job-name=plica
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 2)) || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
	echo "usage: sbatch --array=0-LAST shards.sbatch FOLDER COMMAND ARGUMENT..." >&2
	exit 2
fi
folder=$1
shift
mkdir -p "$folder"

# With exec, plica itself gets the signal at the time limit, and saves the checkpoint.
exec "${PLICA:-plica}" "$@" \
	--threads "${SLURM_CPUS_PER_TASK:-1}" \
	--shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
	--checkpoint "$folder/$SLURM_ARRAY_TASK_ID.json" >/dev/null
