#!/usr/bin/env bats
# The Windows build of Node.js, and its probe.
load common

SCRIPTS=$ROOT/tests/programs/node

# start NAME ARGUMENTS...: watches in the background, into NAME.json. `wait` for it. With such
# patience, the long pauses of a busy machine neither thin the readings nor end them.
start() {
    SOAK_PATIENCE=50 background "$SOAK" watch --db "$1.db" --json --duration 90s --max-memory 1GiB --interval 0.2s \
        "${@:2}" </dev/null >"$1.json" 2>"$1.err"
}

# snippet LANGUAGE: the one with which the manual writes a progress line.
snippet() { sed -n "/^## Progress lines/,\$p" "$ROOT/docs/watching.md" | sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/\`\`\`/!p}"; }

@test "--heap tells a leak from garbage, and --sites names its line in a worker" {
    leak=$(windows_path "$SCRIPTS/leak.cjs")
    start leaky --heap -- node "$leak" leaky timers 24
    start fixed --heap -- node "$leak" fixed timers 24
    start worker --sites -- node "$leak" leaky worker 24
    wait
    holds '.runs[0] | .verdict == "growth" and (.series.live_heap_bytes.per_step | near(60000; 0.3))' leaky.json
    holds '.runs[0] | .exit_code == 0 and .verdict != "growth" and .series.live_heap_bytes.peak > 1e6' fixed.json
    line=$(grep -n '^function remember' "$SCRIPTS/leak.cjs" | cut -d: -f1)
    holds ".runs[0].sites[0] | .frames[.lead] | .function == \"remember\" and .line == $line and .file == \"$leak\"" worker.json
    lacks worker.json 'only into Node.js'
}

@test "an ES module under npm leads its package's frames, in awkward folders, and Linux reads the same" {
    app="my app für 内存" temporary="$PWD/Zoë's temp #1"
    mkdir -p "$app/node_modules/shelf" "$temporary"
    echo '{"name": "shelf", "version": "1.2.3"}' >"$app/node_modules/shelf/package.json"
    echo 'const kept = []; exports.keep = function keep() { kept.push(new Array(7500).fill(1)); };' >"$app/node_modules/shelf/index.js"
    echo '{"scripts": {"serve": "node main.mjs"}}' >"$app/package.json"
    cp "$SCRIPTS/readings.cjs" "$app"
    cat >"$app/main.mjs" <<'END'
import { keep } from 'shelf';
import { untilReadings } from './readings.cjs';
function order() { keep(); }
console.log(process.env.SOAK_PROBES, 'limit', Error.stackTraceLimit);
untilReadings(48, order);
END
    # Wine does not take TMP from outside.
    printf '@set TMP=%%FOLDER%%\r\n@"%%PROGRAM%%" %%*\r\n' >in_tmp.cmd
    program=$(windows_path "$SOAK_EXE")
    FOLDER=$(windows_path "$temporary") PROGRAM=${program//\//\\} NODE_OPTIONS=--stack-trace-limit=77 SOAK_PATIENCE=50 \
        wine cmd /c in_tmp.cmd watch --db npm.db --json --sites --duration 90s --max-memory 1GiB --interval 0.2s \
        -- node "$RUNTIMES/node_modules/npm/bin/npm-cli.js" --prefix "$app" --no-update-notifier run serve </dev/null >npm.json 2>npm.err || true
    says npm.err "Zoë's temp #1"
    says npm.err 'limit 77'
    main=$(windows_path "$app/main.mjs")
    holds ".runs[0].sites[0] | .frames[.lead] | .function == \"order\" and .line == 3 and .file == \"$main\"" npm.json
    holds '.runs[0].sites[0] | .frames[.lead - 1].file | endswith("/node_modules/shelf/index.js")' npm.json
    holds '.runs[0].environment | to_entries | any((.key | endswith("shelf")) and .value == "1.2.3")' npm.json
    [ -z "$(ls -A "$temporary")" ]
    "$LINUX_SOAK" show --db npm.db >shown || true
    says shown "$main:3"
}

@test "snapshots of the heap name what holds a function's leak" {
    echo 'const kept = []; exports.leak = () => { kept.push(new Array(200).fill(1)); };' >leak.cjs
    SOAK_PATIENCE=50 exits 1 soak call --json leak.cjs:leak </dev/null
    holds '.runs[0].holders[0].path[-1] == "kept"'
}

@test "without a probe, a leak grows and a healthy program does not" {
    cat >hold.cjs <<'END'
const kept = [];
let steps = 0;
setInterval(() => {
    if (process.argv[2] === 'leaky') kept.push(Buffer.alloc(2 ** 20, 1));
    if (++steps === 300) process.exit();
}, 25);
END
    start leaky -- node hold.cjs leaky
    start fixed -- node hold.cjs fixed
    wait
    holds '.runs[0].verdict == "growth"' leaky.json
    holds '.runs[0] | .exit_code == 0 and .verdict != "growth"' fixed.json
}

@test "the manual's progress lines arrive, and --sites says once that it cannot see into Python" {
    snippet js >progress.cjs
    snippet python >progress.py
    start node -- node progress.cjs
    start python --sites -- python progress.py
    wait
    holds '.runs[0] | .exit_code == 0 and .series.queue_bytes.last == 4096' node.json
    holds '.runs[0] | .exit_code == 0 and .series.queue_bytes.last == 4096 and .sites == []' python.json
    soak show --db python.db >shown || true
    [ "$(cat python.err shown | grep -c 'On Windows, --heap')" = 1 ]
    lacks shown 'No probe reported'
}
