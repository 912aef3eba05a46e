#!/usr/bin/env bats
# The Node.js probe, in the `node` that is on the path.
# shellcheck disable=SC2016 # quoted for an inner shell, or for Node.js
load common
load node

@test "the script's offsets are the header's" {
    needs_node
    node "$SCRIPTS/layout.cjs" "$(dirname "$SOAK")/node/table.cjs" >layout.c
    says layout.c 'offsetof(TableHeader, forcing) == '
    cc -I"$ROOT" -fsyntax-only layout.c
}

@test "a leak's function and rate are found after an exit, after SIGKILL in a blocking loop, in a worker and in a child" {
    needs_node
    for place in timers worker cluster; do start $place --sites -- node "$SCRIPTS/leak.cjs" leaky $place 16; done
    start blocking --sites -- node "$SCRIPTS/leak.cjs" leaky blocking 16 kill
    start fixed --sites -- node "$SCRIPTS/leak.cjs" fixed timers 16
    start heap --heap -- node "$SCRIPTS/leak.cjs" leaky worker 16
    wait
    line=$(grep -n '^function remember' "$SCRIPTS/leak.cjs" | cut -d: -f1)
    for place in timers blocking worker cluster; do
        holds '.runs[0].sites[0] | .per_step | near(60000; 0.3)' $place.json
        holds ".runs[0].sites[0] | .frames[.lead] | .function == \"remember\" and .line == $line and
            .file == \"$(realpath "$SCRIPTS/leak.cjs")\" and .language == \"javascript\"" $place.json
    done
    holds '.runs[0] | .sites == [] and .exit_code == 0 and .series.live_heap_bytes.verdict != "growth"' fixed.json
    holds '.runs[0] | .sites == [] and (.series.live_heap_bytes.per_step | near(60000; 0.3))' heap.json
    holds '.runs[0].remarks | add | contains("soak forced")' heap.json
}

@test "native memory that only forced collections free, and workers that pile up, are named" {
    needs_node
    cc -g -shared -fPIC -o addon.node "$SCRIPTS/addon.c"
    start addon --heap -- node -e 'require("readings.cjs").untilReadings(12, require("./addon.node"))'
    cat >pile.mjs <<END
import { Worker } from 'worker_threads';
import { readings, untilReadings } from '$SCRIPTS/readings.cjs';
let count = 0;
function hire() { new Worker('setInterval(() => {}, 1e6)', { eval: true, env: {} }); }
function borrow() { new Worker('', { eval: true, env: {} }); }
untilReadings(24, () => { if (count < readings()) count++, hire(), count % 4 || borrow(); });
END
    start pile --sites -- node pile.mjs
    wait
    holds '.runs[0].sites[0] | .kind == "uncollected" and .frames[.lead].function == "make_outline"' addon.json
    holds ".runs[0].sites | map(select(.kind == \"threads\")) | length == 1 and
        (.[0] | .frames[.lead] | .function == \"hire\" and .file == \"$(pwd -P)/pile.mjs\" and .line == 4)" pile.json
}

@test "buffers and TensorFlow.js's counters are series, and a worker's table goes when it ends" {
    needs_node
    cat >figures.cjs <<'END'
const { readings, untilReadings } = require('readings.cjs');
const worker = new (require('worker_threads').Worker)('require("readings.cjs").untilReadings(1)', { eval: true });
globalThis.kept = Buffer.alloc(5e7);
globalThis._tfengine = { state: { numTensors: 3, numBytes: 48 } };
worker.on('exit', () => untilReadings(readings() + 3, () => Buffer.alloc(1e7)));
process.on('exit', () => console.log('left', readings('node-' + id)));
const id = worker.threadId;
END
    start figures --heap -- node figures.cjs
    wait
    holds '.runs[0].series | (.external_bytes.peak | near(5.2e7; 0.1)) and .tfjs_tensors.peak == 3 and .tfjs_bytes.peak == 48' figures.json
    says figures.err 'left 0'
}

@test "forcing stops after a long pause, and --no-heap waits for the program's own collections" {
    needs_node
    SOAK_PATIENCE=0.0001 start paused --heap -- node -e 'require("readings.cjs").untilReadings(1)'
    start idle --sites --no-heap -- node --no-memory-reducer -e 'setTimeout(() => console.log("readings", require("readings.cjs").readings()), 2000)'
    start own --sites --no-heap -- node --expose-gc -e 'let i = 0; require("readings.cjs").untilReadings(2, () => ++i % 20 || gc())'
    wait
    holds '.runs[0] | .remarks + .warnings | add | contains("forced 1 collection ") and contains("forced no more")' paused.json
    says idle.err 'readings 0'
    lacks idle.json 'soak forced'
    holds '.runs[0] | .exit_code == 0 and (.series | has("live_heap_bytes") | not)' own.json
}

@test "a heap that was read too seldom is told as that, however often the native sites were read" {
    needs_node
    SOAK_PATIENCE=0.0001 start seldom --sites -- node -e 'const kept = []; setTimeout(process.exit, 5000);
        setInterval(() => kept.push(new Array(1e5).fill(kept.length)), 10)'
    wait
    holds '.runs[0] | .verdict == "growth" and (.unseen | all(.reason | test("paused it")))' seldom.json
    lacks seldom.json '--heap would'
}

@test "a program sees and prints the same, however it ends, and keeps its own NODE_OPTIONS" {
    needs_node
    export NODE_OPTIONS=--title=mine
    observe='node "$0" "$1" >"$2" 2>&1; echo "code $?" >>"$2"'
    for ending in exit throw signal reallyExit idle; do
        background sh -c "$observe" "$SCRIPTS/observe.cjs" $ending $ending.plain
        start $ending --sites -- sh -c "$observe" "$SCRIPTS/observe.cjs" $ending $ending.probed
    done
    wait
    for ending in exit throw signal reallyExit idle; do
        says $ending.probed mine
        diff <(grep -v '^ *at ' $ending.plain) <(grep -v '^ *at ' $ending.probed)
    done
}

@test "it stands aside, saying why, from a debugger, tight limits, the permission model and an old version" {
    needs_node
    stands_aside() {
        soak watch --sites --json -- "${@:2}" -p "6 * 7 + \" ran\"" >out 2>err || true
        says err "42 ran"
        holds ".runs[0] | .exit_code == 0 and (.warnings | add | contains(\"$1\"))"
    }
    stands_aside debugger node --inspect=127.0.0.1:0
    stands_aside "ulimit -v" sh -c 'ulimit -v 2000000 && exec node "$@"' sh
    stands_aside "ulimit -n" sh -c 'ulimit -n 40 && exec node "$@"' sh
    permission=--permission
    node $permission -e 0 2>/dev/null || permission=--experimental-permission
    stands_aside "permission model" node $permission
    : >empty.js
    soak watch --sites --json -- node empty.js $permission >out || true
    lacks out "permission model"
    echo 'Object.defineProperty(process.versions, "node", { value: "18.0.0" })' >old.cjs
    mkdir tables
    SOAK_PROBES=$PWD/tables SOAK_PROBE_HEAP=1 node -r ./old.cjs -r "$(dirname "$SOAK")/node/preload.cjs" -e 0
    says tables/* "Node.js 18.0.0"
}

@test "npm installs the same from a local folder, under a package.json that asks for ES modules" {
    needs_node
    command -v npm >/dev/null || skip "npm is not installed"
    mkdir part app tmp
    echo '{"type": "module"}' >package.json
    echo '{"name": "part", "version": "1.0.0", "scripts": {"install": "node -p 6*7 >answer"}}' >part/package.json
    export TMPDIR=$PWD/tmp npm_config_cache=$PWD/cache npm_config_update_notifier=false
    same_under_sites sh -c 'cd app && rm -rf ./* && echo "{}" >package.json &&
        npm install --silent --offline --no-audit --ignore-scripts=false --install-links ../part &&
        cat node_modules/part/answer package.json package-lock.json'
    says plain.txt 42
    holds '.runs[0].warnings | all(.[], ""; contains("probe") | not)'
}
