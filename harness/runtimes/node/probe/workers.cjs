// Where the worker threads that are still running were started.
'use strict';

const channels = require('diagnostics_channel');
const { callersOf, frameOf } = require('./callers.cjs');
const { LAYOUT } = require('./table.cjs');

const MOST_FRAMES = 32;

function followWorkers() {
    /** @type {Set<import('./types').Stack>} */
    const running = new Set();

    /** @param {any} message */
    function onStart({ worker }) {
        const entry = {
            kind: LAYOUT.TABLE_THREADS,
            frames: callersOf(onStart, MOST_FRAMES)
                .map(frameOf)
                .filter(({ url }) => url !== 'node:diagnostics_channel'),
            bytes: (worker.resourceLimits.stackSizeMb ?? 4) * 2 ** 20,
            variance: 0,
            samples: 1,
        };
        running.add(entry);
        worker.once('exit', () => running.delete(entry));
    }

    const channel = channels.channel('worker_threads');
    channel.subscribe(onStart);
    return { list: () => [...running], stop: () => channel.unsubscribe(onStart) };
}

module.exports = { followWorkers };
