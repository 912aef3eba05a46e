// Where the worker threads that are still running were started.
'use strict';

const channels = require('diagnostics_channel');

const MOST_FRAMES = 32;

/**
 * @param {Function} callee
 * @returns {import('./types').Frame[]} its callers
 */
function callersOf(callee) {
    const { prepareStackTrace, stackTraceLimit } = Error;
    const hadFormatter = Object.hasOwn(Error, 'prepareStackTrace');
    /** @type {{stack: NodeJS.CallSite[]}} */
    const holder = { stack: [] };
    try {
        Error.stackTraceLimit = MOST_FRAMES;
        Error.prepareStackTrace = (_, sites) => sites;
        Error.captureStackTrace(holder, callee);
        return holder.stack.map(site => ({
            name: site.getFunctionName() ?? '',
            url: site.getFileName() ?? '',
            line: site.getLineNumber() ?? 0,
            column: (site.getColumnNumber() ?? 1) - 1,
        }));
    } catch (frozen) {
        return [];
    } finally {
        Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
        if (hadFormatter) Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
        else Reflect.deleteProperty(Error, 'prepareStackTrace');
    }
}

function followWorkers() {
    /** @type {Set<import('./types').Reading['workers'][0]>} */
    const running = new Set();

    /** @param {any} message */
    function onStart({ worker }) {
        const entry = {
            frames: callersOf(onStart).filter(frame => frame.url !== 'node:diagnostics_channel'),
            stackBytes: (worker.resourceLimits.stackSizeMb ?? 4) * 2 ** 20,
        };
        running.add(entry);
        worker.once('exit', () => running.delete(entry));
    }

    const channel = channels.channel('worker_threads');
    channel.subscribe(onStart);
    return { list: () => [...running], stop: () => channel.unsubscribe(onStart) };
}

module.exports = { followWorkers };
