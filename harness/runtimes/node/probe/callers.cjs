// Takes a stack trace, whatever the program has set for its own.
'use strict';

/**
 * @param {NodeJS.CallSite} site
 * @returns {import('./types').Frame}
 */
function frameOf(site) {
    const name = site.getFunctionName() ?? '';
    const url = site.getFileName() ?? '';
    if (url.startsWith('[')) return { name, url: '', line: 0 }; // Bun's "[native code]" and the like
    return { name, url, line: site.getLineNumber() ?? 0, column: (site.getColumnNumber() ?? 1) - 1 };
}

/**
 * @param {Function} callee
 * @param {number} mostFrames
 * @returns {NodeJS.CallSite[]} its callers. They keep their functions alive, until `frameOf` has read them
 */
function callersOf(callee, mostFrames) {
    const { prepareStackTrace, stackTraceLimit } = Error;
    const hadFormatter = Object.hasOwn(Error, 'prepareStackTrace');
    /** @type {{stack: NodeJS.CallSite[]}} */
    const holder = { stack: [] };
    try {
        Error.stackTraceLimit = mostFrames;
        Error.prepareStackTrace = (_, sites) => sites;
        Error.captureStackTrace(holder, callee);
        return Array.isArray(holder.stack) ? holder.stack : [];
    } catch (frozen) {
        return [];
    } finally {
        Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
        if (hadFormatter) Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
        else Reflect.deleteProperty(Error, 'prepareStackTrace');
    }
}

module.exports = { callersOf, frameOf };
