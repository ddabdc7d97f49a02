#!/usr/bin/env bash
# Runs a suite once on each node of the job, and leaves their JSON files in metrikos-JOBID/.
#
# usage: sbatch [--gpus-per-node=1] [--nodes=N] benchmark.sbatch BENCHMARK [quick|full] [OPTIONS...]
#
#SBATCH --job-name=metrikos
#SBATCH --output=metrikos-%j.log
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=00:30:00
set -euo pipefail

if ! benchmark=$(command -v "${1:-}"); then
  echo "benchmark.sbatch: give the path of metrikos_benchmark first; cannot run '${1:-}'" >&2
  exit 2
fi
benchmark=$(realpath "$benchmark")
shift
suite=quick
if [[ $# -gt 0 && $1 != -* ]]; then
  suite=$1
  shift
fi

# One thread on each core, where it stays. Slurm counts hardware threads as CPUs.
cores=$(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l)
cpus=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:?submit this script with sbatch}}
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$((cores < cpus ? cores : cpus))}
export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-cores}

mkdir -p "metrikos-$SLURM_JOB_ID"
cd "metrikos-$SLURM_JOB_ID"
# A node on which a case fails must not stop the others.
srun --cpus-per-task="$cpus" --kill-on-bad-exit=0 --wait=0 --label "$benchmark" --suite="$suite" "$@"
