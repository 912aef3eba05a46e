#!/bin/bash
# Runs a suite as a Slurm job array, then merges the shards and writes one report.
#
#   slurm.sh SHARDS FOLDER SOAK_RUN_ARGUMENTS...      as in: slurm.sh 4 ~/soak --all
#
# FOLDER, this script and soak must be visible on every node. Add options for sbatch through its
# variables, such as SBATCH_PARTITION. The merge job's exit code is the suite's, and is 1 if a run
# is worse than on the earlier nights in FOLDER. With SOAK_WEBHOOK_URL set, it posts there too.
#
# At its time limit, a shard has Slurm's KillWait, usually 30 s, to save what it has. For more, set
# SBATCH_SIGNAL=B:TERM@300.
set -eu
shopt -s nullglob

# SQLite's WAL is unsafe on a shared file system, so each task works on local disk.
run_shard() {
    local night=$1 work code=0 pid='' stopped=''
    work=$(mktemp -d)
    shift
    # Bash runs a trap during `wait`, but not during a command in the foreground.
    trap 'stopped=yes; kill "$pid" 2>/dev/null || true' TERM
    set -m # or a command in the background would ignore SIGINT
    soak run "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --db "$work/soak.db" &
    pid=$!
    set +m
    while kill -0 $pid 2>/dev/null; do wait $pid || true; done
    trap '' TERM
    wait $pid || code=$?
    local shard=$night/shard-$SLURM_ARRAY_TASK_ID db=$work/soak.db
    if [ -s "$db-wal" ]; then # a soak that was killed leaves its latest runs there
        soak merge "$db" --db "$work/whole.db"
        db=$work/whole.db
    fi
    cp "$db" "$shard.part"
    mv "$shard.part" "$shard.db"
    [ -n "$stopped" ] || [ $code -gt 128 ] || touch "$shard.finished"
    rm -r "$work"
    exit $code
}

# Slurm reports an array's highest code, where 125 hides 1, so the runs are checked again. Only
# here do they have a history to be compared with.
merge_shards() {
    local night=$1 count=$2 shards=("$1"/shard-*.db) finished=("$1"/shard-*.finished) compared=0 checked=0
    export SOAK_DB=$night/../soak.db
    if [ ${#shards[@]} -gt 0 ]; then
        soak merge "${shards[@]}"
        soak report --compare --out "$night/report" || compared=$?
        soak check || checked=$?
        [ -z "${SOAK_WEBHOOK_URL:-}" ] || soak upload --to webhook
    fi
    [ ${#finished[@]} = "$count" ] || { echo "only ${#finished[@]} of $count shards finished" >&2 && exit 4; }
    [ "$checked" = 0 ] || [ "$compared" != 125 ] || compared=0 # a missing scenario hides no failure
    exit $((compared && checked != 4 ? compared : checked))
}

submit() {
    local count=$1 night array
    night=$(realpath -m "$2")/$(date +%F-%H%M%S)
    shift 2
    mkdir -p "$night"
    array=$(sbatch --parsable --array="1-$count" -o "$night/shard-%a.log" "$0" --shard "$night" "$@")
    sbatch --dependency="afterany:${array%%;*}" -o "$night/merge.log" "$0" --merge "$night" "$count"
    echo "The report will be in $night/report"
}

case ${1:-} in
--shard) run_shard "${@:2}" ;;
--merge) merge_shards "${@:2}" ;;
[1-9]*) submit "$@" ;;
*)
    echo "usage: $0 SHARDS FOLDER SOAK_RUN_ARGUMENTS..." >&2
    exit 2
    ;;
esac
