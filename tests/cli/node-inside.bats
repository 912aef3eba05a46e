#!/usr/bin/env bats
# The Node.js probe's light mode, its source maps, and what it shares with the program inside V8.
# shellcheck disable=SC2016 # quoted for an inner shell, or for Node.js
load common
load node

light() { SOAK_PATIENCE=${SOAK_PATIENCE:-5} start "$1" -- "${@:2}"; }

@test "light mode reads a loop that never yields, spares a brief command the thread, and knows the heap's limit" {
    needs_node
    cat >blocking.cjs <<'END'
const { readings } = require('readings.cjs');
while (readings() < 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
const table = require('fs').readFileSync(`${process.env.SOAK_PROBES}/${process.pid}.node`);
const limit = table.readDoubleLE(table.indexOf('heap_limit_bytes') + 40);
console.log('limit', limit === require('v8').getHeapStatistics().heap_size_limit, 'slow', process.uptime() > 1.5);
END
    cat >brief.cjs <<'END'
console.log('watched', Symbol.for('soak.agent') in process);
// A second copy of the probe's rule, with a clock that stands still, finds it brief on any machine.
if (process.env.RULE) {
    process.uptime = () => 0;
    require(process.env.RULE).launchUnlessBrief(process.env.SOAK_PROBES, null, () => {});
}
if (process.env.STAY) require('readings.cjs').untilReadings(1);
END
    light blocking sh -c 'node -e 0 && node blocking.cjs'
    SOAK_PATIENCE=50 light brief sh -c 'RULE=$0 node brief.cjs && STAY=1 node brief.cjs && node brief.cjs' \
        "$(dirname "$SOAK")/node/brief.cjs"
    wait
    says blocking.err 'limit true slow true'
    holds '.runs[0].series.live_heap_bytes.peak > 1e6' blocking.json
    [ "$(grep ^watched brief.err | xargs)" = 'watched true watched false watched true' ]
    holds '.runs[0].exit_code == 0' brief.json
}

@test "a folder named node on the PATH does not keep the probe out" {
    needs_node
    mkdir -p tools/node
    PATH=$WORK/tools:$PATH light shadowed node -p '"watched " + (Symbol.for("soak.agent") in process)'
    wait
    says shadowed.err 'watched true'
}

@test "light mode forces nothing on a large heap: it takes the program's own collections, or says why not" {
    needs_node
    # With such patience, the heap of an empty program is too large.
    SOAK_PATIENCE=0.01 light idle node --no-memory-reducer -e 'const file = `${process.env.SOAK_PROBES}/${process.pid}.node`;
        setInterval(() => fs.readFileSync(file).includes("too large") && process.exit(), 100)'
    SOAK_PATIENCE=0.01 light own node --expose-gc -e 'let i = 0; require("readings.cjs").untilReadings(3, () => ++i % 10 || gc())'
    wait
    holds '.runs[0].warnings | add | contains("too large to collect in a short pause")' idle.json
    holds '.runs[0] | .exit_code == 0 and .series.live_heap_bytes.peak > 1e6' own.json
    lacks idle.json 'soak forced'
    lacks own.json 'soak forced'
}

@test "a pause that was spent waiting for a CPU does not end the readings" {
    needs_node
    SOAK_PATIENCE=1 start starved --heap -- node -e 'let naps = [1100];
        vm.runInNewContext = () => () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, naps.pop() ?? 0);
        setTimeout(process.exit, 15000, 1); require("readings.cjs").untilReadings(2)'
    wait
    holds '.runs[0].exit_code == 0' starved.json
    lacks starved.json 'forced no more'
}

@test "under --sites, cached code, coverage and the program's own heap sampler work as they do alone" {
    needs_node
    cat >cache.cjs <<'END'
const fs = require('fs'), vm = require('vm'), threads = require('worker_threads');
const script = new vm.Script('6 * 7').createCachedData();
const body = vm.compileFunction('return 1', [], { produceCachedData: true }).cachedData;
if (!fs.existsSync('script.bin')) fs.writeFileSync('script.bin', script), fs.writeFileSync('body.bin', body);
fs.writeSync(1, [vm.runInThisContext('     ', { cachedData: fs.readFileSync('script.bin') }),
    vm.compileFunction('        ', [], { cachedData: fs.readFileSync('body.bin') })(),
    script.subarray(0, 16).toString('hex'), require('v8').cachedDataVersionTag(), '\n'].join(' '));
if (threads.isMainThread) new threads.Worker(__filename);
END
    same_under_sites node cache.cjs
    says plain.txt '42 1 '

    cat >inspect.cjs <<'END'
const { readings } = require('readings.cjs');
const session = new (require('inspector').Session)();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
globalThis.kept = require('./covered.cjs')(false);
while (process.env.SOAK_PROBES && !readings()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
session.post('Profiler.takePreciseCoverage', (_, { result }) =>
    console.log(JSON.stringify(result.find(script => script.url.endsWith('covered.cjs')).functions)));
session.post('HeapProfiler.startSampling', { samplingInterval: 1e9 });
session.post('HeapProfiler.stopSampling', (_, { profile }) => console.log(JSON.stringify(profile).includes('covered')));
END
    echo 'module.exports = is => { if (is) { return 0; } return new Array(1e5).fill(0); };' >covered.cjs
    same_under_sites node inspect.cjs
    says plain.txt '"count":0'
}

@test "a site has its source's name and line by a map in a file or inline, and no line in changed code without one" {
    needs_node
    cat >load.cjs <<'END'
const fs = require('fs');
const CODE = 'var k=[];function a(){debugger;k.push(new Array(4e3).fill(0))}module.exports=a\n';
// Column 18, where `a` is, comes from line 7 and has the name.
const map = source => JSON.stringify({ version: 3, sources: [source], names: ['remember'], mappings: 'AAAA,kBAMSA' });
function transformed(name, code) {
    fs.writeFileSync(name, '// Not what runs.\n'.repeat(9));
    const loaded = new module.constructor(name);
    loaded._compile(code, `${__dirname}/${name}`);
    return loaded.exports;
}
fs.writeFileSync('bundle.cjs', `${CODE}//# sourceMappingURL=bundle.map`);
fs.writeFileSync('bundle.map', map('src/bundled.ts'));
const leaks = [
    require('./bundle.cjs'),
    transformed('inline.ts', `${CODE}//# sourceMappingURL=data:application/json;base64,${btoa(map('inline.ts'))}`),
    transformed('unmapped.ts', `\n\n${CODE}`),
];
require('readings.cjs').untilReadings(16, () => leaks.forEach(leak => leak()));
END
    start maps --sites -- node load.cjs
    wait
    holds "[.runs[0].sites[] | select(.kind == \"objects\") | .frames[.lead] | [(.file | ltrimstr(\"$(pwd -P)/\")), .function, .line]] | sort ==
        [[\"inline.ts\", \"remember\", 7], [\"src/bundled.ts\", \"remember\", 7], [\"unmapped.ts\", \"a\", null]]" maps.json
}

@test "soak asks for a last reading, and a probe whose next is far off takes it" {
    needs_node
    soak watch --duration 4s -- node -e 'const request = `${process.env.SOAK_PROBES}/.read-now`;
        process.on("SIGTERM", () => process.exit(console.log("asked", fs.existsSync(request)))); setInterval(() => {}, 99)' >out || true
    says out 'asked true'
    cat >asked.cjs <<'END'
const { Rounds } = require(process.argv[2]);
const rounds = new Rounds({ settings: { folder: '.', light: true }, gateCells: new Int32Array(4) });
Object.assign(rounds, { dueAt: 3600, visiting: async () => false, collectOwnGarbage() {} });
setTimeout(() => require('fs').writeFileSync('.read-now', ''), 1200);
rounds.round().then(() => console.log('woke', process.uptime() > 1.2));
END
    timeout 20 node asked.cjs "$(dirname "$SOAK")/node/rounds.cjs" >out
    says out 'woke true'
}

@test "objects keep their stack once the script that made them has been collected" {
    needs_node
    cat >outlive.cjs <<'END'
const { Rounds } = require(process.argv[2]);
const rounds = new Rounds({ settings: { folder: '.' }, gateCells: new Int32Array(4) });
const session = new (require('inspector').Session)();
session.connect();
session.post('HeapProfiler.startSampling');
globalThis.fill = require('vm').runInThisContext('(function fill() { return new Array(1e6).fill(0); })', '/plugin.js');
globalThis.kept = fill();
(async () => {
    for (let round = 0, isNamed = true; isNamed && round < 50; round++) {
        let root;
        session.post('HeapProfiler.getSamplingProfile', (_, { profile }) => (root = profile.head));
        isNamed = JSON.stringify(root).includes('/plugin.js');
        const stacks = [...(await rounds.stacksOf({ call: async () => false }, '0', root, []))];
        console.log(`V8 names it: ${isNamed}; file: ${stacks.find(stack => stack.bytes > 3e6).frames[0].url}`);
        globalThis.fill = null;
    }
})();
END
    node --no-compilation-cache outlive.cjs "$(dirname "$SOAK")/node/rounds.cjs" >out
    says out 'V8 names it: false; file: /plugin.js'
}

@test "buffers that wait for a forced collection count in the heap's size, and those that are kept do not" {
    needs_node
    cat >buffers.cjs <<'END'
const { KEY, install } = require(process.argv[2]);
install({ heap: true });
const agent = process[Symbol.for(KEY)];
globalThis.kept = Buffer.alloc(2e8);
globalThis.garbage = Buffer.alloc(1e8);
agent.status(), agent.begin();
globalThis.garbage = null;
console.log(JSON.stringify(agent.finish().gauges));
END
    node buffers.cjs "$(dirname "$SOAK")/node/agent.cjs" >out
    holds '(.heap_size_bytes | near(1e8; 0.2)) and (.external_bytes | near(2e8; 0.1))'
}
