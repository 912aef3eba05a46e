// Sets the probe up in the main thread. Timers never fire in a loop that does not yield, so the
// clock is kept by a thread of the probe's own, the watcher.
'use strict';

const inspector = require('inspector');
const path = require('path');
const { Worker } = require('worker_threads');
const agent = require('./agent.cjs');
const { Gate } = require('./gate.cjs');
const { openNative } = require('./table.cjs');

/** @param {import('./types').WatcherData} workerData */
function startWatcher(workerData) {
    const { nextTick } = process;
    process.nextTick = () => {}; // by which the program would get a 'worker' event
    try {
        return new Worker(path.join(__dirname, 'watcher.cjs'), {
            workerData,
            env: {}, // these two keep out the program's own preloads, and this one
            execArgv: [],
            stdout: true,
            stderr: true,
            trackUnmanagedFds: false,
            resourceLimits: { maxYoungGenerationSizeMb: 1, codeRangeSizeMb: 16 },
        });
    } finally {
        process.nextTick = nextTick;
    }
}

/**
 * @param {import('./types').ProbeOptions} settings
 * @param {InstanceType<typeof import('./table.cjs').Table>} table
 */
function launch(settings, table) {
    if (inspector.url()) {
        table.setTrouble('it is open to a debugger. Leave out --inspect');
        return;
    }
    const gate = new Gate();
    const nativeFd = openNative(settings.folder);
    const watcher = startWatcher({ settings, tableFd: table.fd, nativeFd, gateCells: gate.cells });
    watcher.unref();
    watcher.on('error', error => {
        gate.leave();
        try {
            table.setTrouble(`the Node.js probe failed (${error})`);
        } catch (unwritable) {
            // Throwing here would end the program.
        }
    });
    gate.guardEndings(() => watcher.postMessage('leave'));
    agent.install(settings);
}

module.exports = { launch };
