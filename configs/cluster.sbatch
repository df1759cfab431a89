#!/bin/sh
# One learner (task 0) and three workers. Flags on the command line replace the defaults below.
#
#     sbatch --array=0-8 --gpus=1 configs/cluster.sbatch s3://bucket/kalah gpu --seconds 3600
#
# The first argument is the run's store, and the rest go to `mancala learn`. MANCALA names the binary.
# A task that is pre-empted gets SIGTERM, saves, and goes on from there when Slurm starts it again.
# So does one that meets its --time, if you submit it again. A worker frees its node once it has seen no
# learner for MANCALA_PATIENCE seconds.
#
#SBATCH --job-name=mancala
#SBATCH --array=0-3
#SBATCH --cpus-per-task=8
#SBATCH --time=2:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=mancala-%A-%a.log
set -eu
run=${1:?"give the run's store: a shared folder, or s3://BUCKET/PREFIX"}
shift

if [ "$SLURM_ARRAY_TASK_ID" = 0 ]; then
    set -- learn "$@"
else
    set -- selfplay --patience "${MANCALA_PATIENCE:-300}"
fi
# In place of this shell, so that Slurm's signals reach it.
exec "${MANCALA:-mancala}" "$@" --run "$run" --threads "${SLURM_CPUS_PER_TASK:-1}"
