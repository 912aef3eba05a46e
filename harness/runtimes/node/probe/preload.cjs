// Loaded by --require into each thread of each Node.js process. This file and table.cjs must also
// parse in a version that is too old for the rest, so that the probe can say why it is off.
'use strict';

const OLDEST_VERSION = 20;

/** @returns {string} why the probe must stay out of this process, or '' */
function obstacle() {
    const { node, deno, electron } = process.versions;
    if (deno || electron) return 'it is Deno or Electron, and not Node.js itself';
    if (parseInt(node, 10) < OLDEST_VERSION)
        return `it is Node.js ${node}, and the probe needs ${OLDEST_VERSION} or later`;
    if (Reflect.has(process, 'permission')) return "it runs under Node.js's permission model";
    if (!process.features.inspector) return 'its Node.js was built without the inspector';
    if (process.execArgv.includes('--test'))
        return "it is Node.js's test runner, which has no inspector";
    if (process.execArgv.some(option => option.startsWith('--build-snapshot')))
        return 'it builds a start-up snapshot';
    return '';
}

function isMainThread() {
    // A worker has neither method. Loading worker_threads to ask would slow a brief process.
    if ('_debugProcess' in process && !('disabled' in process.abort)) return true;
    try {
        return require('worker_threads').isMainThread;
    } catch (tooOld) {
        return true;
    }
}

/** A program may reload, or watch, whatever is in this cache. Bun fails if a preloaded one goes. */
function leaveModuleCache() {
    if (process.versions.bun) return;
    for (const file of Object.keys(require.cache))
        if (require('path').dirname(file) === __dirname) delete require.cache[file];
}

/** @param {() => void} work */
function quietly(work) {
    try {
        work();
    } catch (error) {
        // There is no table in which to say so, and the program's own output is not ours to use.
    }
    leaveModuleCache();
}

/**
 * A loader such as dotenv sets only the variables that are not set. Workers inherit the option
 * all the same, unless they are given options or variables, and children get it from the launcher.
 */
function restoreOptions() {
    const rest = (process.env.NODE_OPTIONS || '').replace(/^--require=\S*preload\.cjs ?/, '');
    if (rest) process.env.NODE_OPTIONS = rest;
    else delete process.env.NODE_OPTIONS;
}

/** @param {import('./types').ProbeOptions} settings */
function startInMainThread(settings) {
    if (settings.light) restoreOptions();
    const { Table } = require('./table.cjs');
    const table = Table.create(settings.folder, 'node');
    const launch = () => {
        try {
            require('./launch.cjs').launch(settings, table);
        } catch (error) {
            table.setTrouble(`the Node.js probe could not start (${error})`);
        }
    };
    const reason = obstacle();
    if (reason) table.setTrouble(reason);
    else if (!settings.light) launch();
    else require('./brief.cjs').launchUnlessBrief(settings.folder, table, () => quietly(launch));
}

function start() {
    const { SOAK_PROBES, SOAK_PROBE_SITES, SOAK_PROBE_HEAP, SOAK_PATIENCE } = process.env;
    const patience = Number(SOAK_PATIENCE);
    if (!SOAK_PROBES || process.env.SOAK_CALL_DRIVER) return; // call.cjs is its own probe
    const sites = SOAK_PROBE_SITES === '1';
    const settings = {
        folder: SOAK_PROBES,
        sites,
        heap: SOAK_PROBE_HEAP === '1' || SOAK_PROBE_HEAP === 'light',
        light: SOAK_PROBE_HEAP === 'light' && !sites,
        patience: patience > 0 && patience <= 1000 ? patience : 1,
    };
    if (process.versions.bun) require('./bun.cjs').start(settings);
    else if (isMainThread()) startInMainThread(settings);
    else if (!obstacle() && !require('inspector').url()) require('./agent.cjs').install(settings);
}

quietly(start);
module.exports = { leaveModuleCache, obstacle };
