# shellcheck shell=bash
# A JVM's CPU time as ratios to a run under --no-heap: medians of alternating runs.
if ! command -v javac >/dev/null || [ ! -f "$BUILD/soak-jvm.so" ]; then
    echo "  skipped: it needs a JDK"
    return 0
fi
javac -d . "$BENCH/Allocate.java"
cpu_of() {
    "$BUILD/soak" watch --json --max-memory 2GiB "$@" -- java -Xmx256m Allocate 80000000 2>/dev/null |
        jq '.runs[0].cpu_seconds'
}

for _ in $(seq "${ROUNDS:-7}"); do
    plain=$(cpu_of --no-heap)
    calc "$(cpu_of) / $plain" >>light.ratios
    calc "$(cpu_of --heap) / $plain" >>heap.ratios
    calc "$(cpu_of --sites) / $plain" >>sites.ratios
done
figure "an allocation-bound program, CPU seconds" "$plain"
goal "  with no flag" "$(cat light.ratios)" "<=" 1.03
goal "  with --heap" "$(cat heap.ratios)" "<=" 1.05
goal "  with --sites" "$(cat sites.ratios)" "<=" 1.15
