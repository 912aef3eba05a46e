# shellcheck shell=bash
# handle-wrap beside the plain OpenBLAS loop: one core, one BLAS kernel, alternating runs.
epochs=20000
for _ in 1 2 3 4 5 6 7; do
    plain=$(taskset -c 0 "$BUILD/plain_loop" $epochs | cut -d' ' -f1)
    taskset -c 0 "$BUILD/soak" run handle-wrap --variant fixed --epochs $epochs --json >run.json 2>/dev/null
    ours=$(jq '.runs[0] | .steps / .cpu_seconds' run.json)
    echo "$plain" >>plain.txt
    echo "$ours" >>ours.txt
    calc "$ours / $plain" >>ratios.txt
done
figure "BLAS kernel" "$(jq -r '.runs[0].notes.kernel' run.json)"
figure "plain loop, epochs per CPU-second" "$(median <plain.txt)"
figure "soak, epochs per CPU-second" "$(median <ours.txt | cut -d. -f1)"
goal "soak / plain loop" "$(median <ratios.txt)" ">=" 1.15

# An epoch has eight products of 50 x 100 x 100, over its two batches.
figure "share of the measured FMA peak" "$(calc "$(median <ours.txt) * 8e6 / $(taskset -c 0 "$BUILD/fma")")"
python=${JAX_PYTHON:-python3}
if "$python" -c 'import jax' 2>/dev/null; then
    figure "soak / JAX" "$(calc "$(median <ours.txt) / $(taskset -c 0 "$python" "$BENCH/jax_loop.py" $epochs 2>/dev/null | cut -d' ' -f1)")"
fi
