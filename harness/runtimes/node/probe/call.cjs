// Calls one function again and again for `soak call`, and reports the heap after each round.
// Usage: call.cjs FILE_OR_MODULE FUNCTION. python/probe/call.py explains the pace.
// The usual probe's visits would blur the readings, so this takes its place, and does that work only
// once a leak is proved.
'use strict';

const fs = require('fs');
const { createRequire } = require('module');
const { devNull } = require('os');
const path = require('path');
const { setImmediate: turn, setTimeout: sleep } = require('timers/promises');
const { pathToFileURL } = require('url');
const v8 = require('v8');
const vm = require('vm');
const { Mailbox } = require('./snapshots.cjs');
const { Table } = require('./table.cjs');

const GROWTH = 0.125;
const LONGEST_ROUND = 250;
const SHORTEST_SECONDS = 0.02;
const SAMPLING_BYTES = 512;

// Taken now, before the function can replace them with fakes.
const { uptime } = process;
const { read, writeSync } = fs;

/** @returns {() => void} V8's `gc`, which the function does not get */
function findCollector() {
    v8.setFlagsFromString('--expose-gc');
    const collect = vm.runInNewContext('gc');
    v8.setFlagsFromString('--no-expose-gc');
    return collect;
}

/** @returns {() => number} malloc's live bytes, from the tracker, which is also an add-on; or NaN */
function findNativeReader() {
    const tracker = { exports: () => NaN };
    const file = path.join(process.env.SOAK_PROBES ?? '', '..', 'soak-sites.so');
    if (fs.existsSync(file)) process.dlopen(tracker, file);
    return tracker.exports;
}

class Driver {
    /** @param {() => any} work */
    constructor(work) {
        const folder = process.env.SOAK_PROBES ?? '';
        this.work = new Proxy(work, {}); // or V8 would inline it, and its sites would be this file's
        this.calls = 0;
        this.collect = findCollector();
        this.nativeBytes = findNativeReader();
        this.progress = fs.openSync(process.env.SOAK_PROGRESS ?? '', 'w');
        this.acknowledgements = fs.openSync(process.env.SOAK_ACK ?? '', 'r');
        this.table = Table.create(folder, 'node');
        this.mailbox = new Mailbox(folder, 'node');
        this.hasSampled = false;
        this.table.publish({});
    }

    /** @returns {Promise<number>} how many calls it made */
    async round() {
        const began = uptime();
        const wanted = this.calls < 64 ? 1 + this.calls / 2 : GROWTH * this.calls;
        const count = Math.min(Math.ceil(wanted), LONGEST_ROUND);
        for (let made = 0; made < count; made++) {
            const result = this.work();
            if (typeof result?.then === 'function') await result;
        }
        this.calls += count;
        await sleep(Math.max(1000 * (began + SHORTEST_SECONDS - uptime()), 1));
        this.collect();
        await turn(); // for finalizers
        return count;
    }

    /** As the collection left it: later figures count a page that is in use as full. Code is left out. */
    liveBytes() {
        const log = new v8.GCProfiler();
        log.start();
        this.collect();
        const after = log.stop().statistics.pop()?.afterGC;
        let bytes = v8.getHeapStatistics().external_memory;
        for (const { spaceName, spaceUsedSize } of after?.heapSpaceStatistics ?? [])
            if (!spaceName.includes('code') && !spaceName.includes('trusted')) bytes += spaceUsedSize;
        return bytes;
    }

    /** What one round keeps stands for all the calls so far. */
    async publishSites() {
        const session = new (require('inspector').Session)();
        session.connect();
        session.post('HeapProfiler.startSampling', { samplingInterval: SAMPLING_BYTES });
        const scale = await this.round().then(count => this.calls / count);
        session.post('HeapProfiler.stopSampling', (_, result) => {
            const stacks = [...require('./stacks.cjs').stacksOf(result?.profile.head, [], frame => frame)];
            for (const stack of stacks) {
                stack.variance = scale * scale * stack.bytes * SAMPLING_BYTES;
                stack.bytes *= scale;
            }
            this.table.publish({}, stacks);
        });
        session.disconnect();
    }

    snapshot() {
        this.mailbox.takeRequest();
        const began = uptime();
        v8.writeHeapSnapshot(this.mailbox.dumpPath);
        this.mailbox.answer(uptime() - began);
    }

    async run() {
        const byte = Buffer.alloc(1);
        for (;;) {
            await this.round();
            const heaps = `live_heap_bytes=${this.liveBytes()} malloc_bytes=${this.nativeBytes()}`;
            writeSync(this.progress, `step=${this.calls} ${heaps} phase=round\n`);
            await new Promise(resolve => read(this.acknowledgements, byte, 0, 1, null, resolve));
            if (!this.mailbox.isAsked()) continue;
            if (!this.hasSampled) {
                await this.publishSites();
                v8.writeHeapSnapshot(devNull); // the first makes Node.js load more of itself
            }
            this.hasSampled = true;
            this.snapshot();
        }
    }
}

/**
 * @param {string} place
 * @param {string} name
 * @returns {Promise<() => any>}
 */
async function load(place, name) {
    const file = fs.existsSync(place) && fs.statSync(place).isFile()
        ? path.resolve(place)
        : createRequire(path.resolve('here.js')).resolve(place);
    const exported = await import(pathToFileURL(file).href);
    const parts = name.split('.');
    let owner = parts[0] in exported ? exported : exported.default; // as CommonJS has them
    for (const part of parts.slice(0, -1)) owner = owner?.[part];
    const found = owner?.[parts[parts.length - 1]];
    if (typeof found !== 'function') throw `soak call: ${place} exports no function named ${name}.`;
    if (found.constructor.name.includes('Generator'))
        throw 'soak call: that is a generator, which does nothing when it is only called.';
    return found.bind(owner);
}

if (parseInt(process.versions.node, 10) < 20 || process.versions.bun || process.versions.deno) {
    console.error('soak call needs Node.js 20 or later. Name one in SOAK_NODE.');
    process.exit(1);
}
process.on('exit', code => {
    if (code) return;
    console.error('soak call: the function ended its process, or its promise never settled.');
    process.exitCode = 1;
});
const [place, name] = process.argv.splice(2);
load(place, name)
    .then(work => new Driver(work).run())
    .catch(error => {
        console.error(error);
        process.exit(1);
    });
