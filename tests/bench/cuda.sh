# shellcheck shell=bash
# handle-wrap on the GPU, by the clock and with start-up left out, in alternating runs beside
# PyTorch with CUDA graphs, if $TORCH_PYTHON or python3 has it.
if ! "$BUILD/soak-worker" probe cuda >gpu.txt 2>/dev/null; then
    figure "skipped: no GPU" ""
    return
fi

# pace BUILD DEVICE UNITS: epochs a second, from the first sample that has a step to the last.
pace() {
    rm -f pace.db*
    "$1/soak" run handle-wrap --variant fixed --device "$2" --set "units=$3" --duration 4s --db pace.db >/dev/null 2>&1 || true
    "$1/soak" export --db pace.db | awk -F, '$2 + 0 > 0 { if (!began) { began = $1; first = $2 } ended = $1; last = $2 }
        END { if (ended == began) exit 1; printf "%.0f\n", (last - first) / (ended - began) }'
}

python=${TORCH_PYTHON:-python3}
torch_pace() { "$python" "$BENCH/torch_loop.py" "$1" 2 | awk '{ print $1 } END { exit !NR }'; }
"$python" -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null || python=

# against FILE NAME [COMPARISON BOUND]: a baseline's pace, and the median of our ratios to it.
against() {
    if [ ! -s "$1" ]; then
        figure "$units units, $2" skipped
        return
    fi
    figure "$units units, $2, epochs a second" "$(median <"$1")"
    local ratios
    ratios=$(paste ours.txt "$1" | awk '{ printf "%.4g\n", $1 / $2 }')
    if [ $# -gt 2 ]; then
        goal "$units units, soak / $2" "$ratios" "$3" "$4"
    else
        figure "$units units, soak / $2" "$(median <<<"$ratios")"
    fi
}

measure() {
    rm -f ours.txt torch.txt
    for _ in 1 2 3; do
        pace "$BUILD" cuda "$units" >>ours.txt
        [ -z "$python" ] || torch_pace "$units" >>torch.txt
    done
    figure "$units units, epochs a second" "$(median <ours.txt)"
    figure "$units units, soak / one CPU core" "$(calc "$(median <ours.txt) / $(pace "$BUILD" cpu "$units")")"
}

echo "  $(cat gpu.txt)"
units=100
measure
against torch.txt "PyTorch with CUDA graphs" ">" 1
units=2000
measure
against torch.txt "PyTorch with CUDA graphs"
