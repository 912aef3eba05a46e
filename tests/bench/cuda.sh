# shellcheck shell=bash
# handle-wrap on the GPU beside one CPU core, by the clock. Start-up is left out.
if ! "$BUILD/soak-worker" probe cuda >gpu.txt 2>/dev/null; then
    figure "skipped: no GPU" ""
    return
fi

# pace DEVICE UNITS: epochs a second, from the first sample that has a step to the last.
pace() {
    "$BUILD/soak" run handle-wrap --variant fixed --device "$1" --set "units=$2" --duration 6s >/dev/null 2>&1 || true
    "$BUILD/soak" export | awk -F, '$2 + 0 > 0 { if (!began) { began = $1; first = $2 } ended = $1; last = $2 }
        END { printf "%.0f\n", (last - first) / (ended - began) }'
}

echo "  $(cat gpu.txt)"
for units in 100 2000; do
    gpu=$(pace cuda $units)
    figure "$units units, epochs a second" "$gpu"
    figure "$units units, GPU / one CPU core" "$(calc "$gpu / $(pace cpu $units)")"
done
