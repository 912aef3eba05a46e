// Takes a stack trace, whatever the program has set for its own.
'use strict';

/**
 * @param {Function} callee
 * @param {number} mostFrames
 * @returns {import('./types').Frame[]} its callers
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

module.exports = { callersOf };
