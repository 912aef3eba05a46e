# shellcheck shell=bash
# The engine on one core with one BLAS kernel, in alternating runs beside the plain OpenBLAS loop,
# and beside JAX if $JAX_PYTHON or python3 has it.

# pace SCENARIO EPOCHS: epochs per CPU-second
pace() {
    rm -f soak.db*
    taskset -c 0 "$BUILD/soak" run "$1" --variant fixed --epochs "$2" --json >run.json 2>/dev/null || true
    jq --argjson epochs "$2" '.runs[0] | if .steps == $epochs then .steps / .cpu_seconds | floor else null end' run.json
}

epochs=20000
for _ in $(seq "${ROUNDS:-11}"); do
    plain=$(taskset -c 0 "$BUILD/plain_loop" $epochs | cut -d' ' -f1)
    ours=$(pace handle-wrap $epochs)
    echo "$plain" >>plain.txt
    echo "$ours" >>ours.txt
    calc "$ours / $plain" >>ratios.txt
done
kernel=$(jq -r '.runs[0].notes.kernel' run.json)
figure "BLAS kernel" "$kernel"
figure "plain loop, epochs per CPU-second" "$(median <plain.txt)"
figure "soak, epochs per CPU-second" "$(median <ours.txt)"
# On AVX-512 the plain loop has OpenBLAS's small-matrix kernels too.
goal "soak / plain loop" "$(cat ratios.txt)" ">=" "$([[ $kernel == *AVX2* ]] && echo 1.5 || echo 1.2)"

# An epoch has eight products of 50 x 100 x 100, over its two batches.
figure "share of the measured FMA peak" "$(calc "$(median <ours.txt) * 8e6 / $(taskset -c 0 "$BUILD/fma")")"
python=${JAX_PYTHON:-python3}
if "$python" -c 'import jax' 2>/dev/null; then
    figure "soak / JAX" "$(calc "$(median <ours.txt) / $(taskset -c 0 "$python" "$BENCH/jax_loop.py" $epochs 2>/dev/null | cut -d' ' -f1)")"
fi

figure "lstm-graph, epochs per CPU-second" "$(for _ in 1 2 3; do pace lstm-graph 5000; done | median)"
figure "tidy-churn, epochs per CPU-second" "$(for _ in 1 2 3; do pace tidy-churn 1000000; done | median)"
