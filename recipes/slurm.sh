#!/bin/bash
# Runs a suite as a Slurm job array, then merges the shards and writes one report.
#
#   slurm.sh SHARDS FOLDER SOAK_RUN_ARGUMENTS...      as in: slurm.sh 4 ~/soak --all
#
# FOLDER, this script and soak must be visible on every node. Add options for sbatch through its
# variables, such as SBATCH_PARTITION. The merge job's exit code is the suite's.
set -eu

case ${1:-} in
--shard) # SQLite's WAL is unsafe on a shared file system, so each task works on local disk.
    night=$2 local=$(mktemp -d) code=0
    shift 2
    soak run "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --db "$local/soak.db" || code=$?
    cp "$local/soak.db" "$night/shard-$SLURM_ARRAY_TASK_ID.db"
    rm -r "$local"
    exit $code
    ;;
--merge) # Slurm reports an array's highest code, where 125 hides 1, so the runs are checked again.
    night=$2 shards=("$2"/shard-*.db)
    export SOAK_DB=$night/../soak.db
    soak merge "${shards[@]}"
    soak report --out "$night/report"
    [ ${#shards[@]} = "$3" ] || { echo "only ${#shards[@]} of $3 shards finished" >&2 && exit 4; }
    soak check
    ;;
[1-9]*)
    count=$1 night=$(realpath -m "$2")/$(date +%F-%H%M%S)
    shift 2
    mkdir -p "$night"
    array=$(sbatch --parsable --array="1-$count" -o "$night/shard-%a.log" "$0" --shard "$night" "$@")
    sbatch --dependency="afterany:${array%%;*}" -o "$night/merge.log" "$0" --merge "$night" "$count"
    echo "The report will be in $night/report"
    ;;
*)
    echo "usage: $0 SHARDS FOLDER SOAK_RUN_ARGUMENTS..." >&2
    exit 2
    ;;
esac
