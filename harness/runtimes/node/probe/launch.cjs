// Sets the probe up in the main thread. Timers never fire in a loop that does not yield, so the
// clock is kept by a thread of the probe's own, the watcher.
'use strict';

const fs = require('fs');
const inspector = require('inspector');
const path = require('path');
const { Worker } = require('worker_threads');
const agent = require('./agent.cjs');
const { Gate } = require('./gate.cjs');
const { openNative } = require('./table.cjs');

// The watcher takes some of each. V8 aborts the process if it cannot reserve address space.
const LEAST_LIMITS = [
    { name: 'Max address space', least: 2 * 2 ** 30, option: '-v' },
    { name: 'Max data size', least: 2 ** 29, option: '-d' },
    { name: 'Max open files', least: 64, option: '-n' },
];

/** @returns {string} Linux's table of the process's limits, or '' */
function readLimits() {
    try {
        return process.platform === 'linux' ? fs.readFileSync('/proc/self/limits', 'utf8') : '';
    } catch (absent) {
        return '';
    }
}

/**
 * @param {import('./types').ProbeOptions} settings
 * @returns {string} why this process must have no watcher, or ''
 */
function obstacle(settings) {
    if (!settings.visit && inspector.url()) return 'it is open to a debugger. Leave out --inspect';
    const limits = readLimits();
    const tight = LEAST_LIMITS.find(({ name, least }) => parseInt(limits.split(name)[1]) < least);
    return tight ? `its 'ulimit ${tight.option}' leaves no room for the probe. Raise it` : '';
}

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
    const reason = obstacle(settings);
    if (reason) {
        table.setTrouble(reason);
        fs.closeSync(table.fd);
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
    if (settings.sites && !settings.visit) {
        const mailbox = new (require('./snapshots.cjs').Mailbox)(settings.folder, 'node');
        process.on('exit', () => {
            try {
                mailbox.waitAtExit();
            } catch (unwritable) {
                // Throwing here would change how the program ends.
            }
        });
    }
    gate.guardEndings(() => watcher.postMessage('leave'));
    agent.install(settings);
}

module.exports = { launch };
