# shellcheck shell=bash
# Node.js's CPU time under the probe, as ratios to a run under --no-heap: medians of alternating runs.
command -v node >/dev/null || { echo "  node is not installed" && return; }
cpu_of() { "$BUILD/soak" watch --json "$@" 2>/dev/null | jq '.runs[0].cpu_seconds'; }

# slowdown FLAG COMMAND...: the flag may be empty.
slowdown() {
    for _ in $(seq "${ROUNDS:-5}"); do calc "$(cpu_of ${1:+"$1"} -- "${@:2}") / $(cpu_of --no-heap -- "${@:2}")"; done
}

CHURN=(node "$BENCH/../programs/node/churn.cjs" 3000000)
goal "an allocation-bound loop, with no flag" "$(slowdown "" "${CHURN[@]}")" "<=" 1.03
goal "an allocation-bound loop, under --heap" "$(slowdown --heap "${CHURN[@]}")" "<=" 1.05
goal "an allocation-bound loop, under --sites" "$(slowdown --sites "${CHURN[@]}")" "<=" 1.3

EMPTY=(sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do node -e 0; done')
goal "ten empty programs, with no flag" "$(slowdown "" "${EMPTY[@]}")" "<=" 1.1
figure "ten empty programs, under --heap" "$(slowdown --heap "${EMPTY[@]}" | median)"
figure "ten empty programs, under --sites" "$(slowdown --sites "${EMPTY[@]}" | median)"
