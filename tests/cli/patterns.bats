#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for an inner shell
load common

# printer FORMAT: a flat program that prints 80 numbered lines.
printer() { echo "i=0; while [ \$i -lt 80 ]; do i=\$((i + 1)); echo \"$1\"; sleep 0.02; done"; }

@test "a printed number is shown, and is judged once it has a tolerance" {
    printer 'step $i numTensors $((1000 + 3 * i))' >p.sh
    set -- --json --ignore processes --pattern 'step (?<step>\d+) numTensors (?<tensors>\d+)' --tolerance 1GiB/s
    soak watch "$@" -- sh p.sh >out || true
    holds '.runs[0] | .steps == 80 and .series.tensors.last == 1240 and .series.tensors.verdict == null'
    exits 1 soak check --json --tolerance tensors=1/step
    holds '.runs[0].series.tensors | .verdict == "growth" and (.per_step | near(3; 0.1))'
    exits 1 soak watch "$@" --tolerance tensors=1/step -- sh p.sh
    exits 0 soak show
    says out "tensors grew"
}

@test "a group that ends in _bytes is judged, in the unit that follows or that a group gives" {
    printer 'heap $i.5 MB, pool 1,024 of them in KiB' >p.sh
    exits 1 soak watch --json --step-regex 'heap (\d+)' --pattern 'heap (?<heap_bytes>[\d.]+)' \
        --pattern 'pool (?<pool_bytes>\S+) .* in (?<unit>\w+)' -- sh p.sh
    holds '.runs[0].series | .heap_bytes.verdict == "growth" and .heap_bytes.last == 80.5 * 1048576 and .pool_bytes.last == 1048576'
}

@test "a run whose pattern never matches, or no longer does, is not stable" {
    exits 125 soak watch --pattern 'heap (?<heap_bytes>\d+)' --duration 1s -- sleep 60
    says out "heap_bytes was never reported"
    exits 0 soak show
    says out "heap_bytes was never reported"
    exits 125 soak watch --ready heap --pattern 'heap (?<heap_bytes>\d+)' -- python3 -c '
import time
start = time.time()
for _ in range(60): print("heap 5"), time.sleep(0.02)
time.sleep(2 * (time.time() - start))'
    says out "stopped being reported"
    exits 125 soak watch --tolerance tensors=1/s --duration 1s -- sleep 60
}

@test "a pattern that can give nothing is refused" {
    exits 2 soak watch --pattern 'heap (\d+)' -- true
    says err "name the group"
    exits 2 soak watch --pattern 'rss (?<rss>\d+)' -- true
    says err printed_rss_bytes
    exits 2 soak watch --pattern 'n (?<n>\d+)' --pid $$
    exits 2 soak watch --tolerance fd=1/s -- true
    says err "Did you mean 'fds'?"
}

@test "--save writes a scenario that gets the same words, folder and settings" {
    echo 'for word; do echo "<$word>"; done >words' >p.sh
    printer 'epoch $i cache $i MB' >>p.sh
    exits 0 soak watch --save suite/case.lua --expect growth --step-regex 'epoch (\d+)' --duration 1m --ignore maps \
        --pattern 'cache (?<cache_bytes>[0-9]+)' --tolerance fds=5/s --warmup 2steps --max-memory 1G --no-heap \
        -- sh p.sh "$AWKWARD" $'a\tb\nc' 'x[y[0]]\z'
    soak show --json >watched.json
    mv words expected
    exits 0 soak run suite --json
    cmp words expected
    holds ".runs[0] | .steps == 80 and .series.cache_bytes.verdict == \"growth\" and .settings == $(jq '.runs[0].settings' watched.json)"
    [ ! -e ran ]
}

@test "--save overwrites nothing, keeps no secret, and saves no failure" {
    echo mine >case.lua
    exits 2 soak watch --save case.lua -- touch started
    says case.lua mine
    [ ! -e started ]
    exits 3 soak watch --save failed.lua -- false
    [ ! -e failed.lua ]
    soak watch --save secret.lua -- true --token hunter2hunter2 >out 2>err || true
    lacks secret.lua hunter2
    says err os.getenv
}
