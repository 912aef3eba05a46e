// Calls one function again and again for `soak call`, and reports the heap after each round.
// Usage: call.cjs FILE_OR_MODULE FUNCTION. call.py explains the pace.
'use strict';

const fs = require('fs');
const { createRequire } = require('module');
const path = require('path');
const { setImmediate: turn, setTimeout: sleep } = require('timers/promises');
const { pathToFileURL } = require('url');
const v8 = require('v8');
const vm = require('vm');

const GROWTH = 0.125;
const LONGEST_ROUND = 250;
const SHORTEST_SECONDS = 0.02;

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

/** What the compiler makes is no part of it. */
function liveBytes() {
    let bytes = v8.getHeapStatistics().external_memory;
    for (const space of v8.getHeapSpaceStatistics())
        if (!space.space_name.includes('code') && !space.space_name.includes('trusted'))
            bytes += space.space_used_size;
    return bytes;
}

/** @param {() => any} work */
async function drive(work) {
    const collect = findCollector();
    const nativeBytes = findNativeReader();
    const progress = fs.openSync(process.env.SOAK_PROGRESS ?? '', 'w');
    const acknowledgements = fs.openSync(process.env.SOAK_ACK ?? '', 'r');
    const byte = Buffer.alloc(1);
    for (let calls = 0; ; ) {
        const began = uptime();
        const count = Math.min(Math.ceil(calls < 64 ? 1 + calls / 2 : GROWTH * calls), LONGEST_ROUND);
        for (const end = calls + count; calls < end; calls++) {
            const result = work();
            if (typeof result?.then === 'function') await result;
        }
        await sleep(Math.max(1000 * (began + SHORTEST_SECONDS - uptime()), 1));
        collect();
        await turn(); // for finalizers
        collect();
        collect();
        const live = liveBytes();
        writeSync(progress, `step=${calls} live_heap_bytes=${live} malloc_bytes=${nativeBytes()} phase=round\n`);
        await new Promise(resolve => read(acknowledgements, byte, 0, 1, null, resolve));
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

const [place, name] = process.argv.splice(2);
load(place, name)
    .then(drive)
    .catch(error => {
        console.error(error);
        process.exit(1);
    });
