// Steps in around a function of Node.js. A proxy keeps the function's name, length and properties.
'use strict';

const { apply, construct, defineProperty, deleteProperty, get, getOwnPropertyDescriptor, set } = Reflect;

/** @type {(() => unknown)[]} */
const undoings = [];

/** @typedef {(proceed: () => any, values: any[]) => any} Action */

/**
 * @param {Function} original a function or a class
 * @param {Action} action
 */
function intercepted(original, action) {
    return new Proxy(original, {
        apply: (target, self, values) => action(() => apply(target, self, values), values),
        construct: (target, values, kind) => action(() => construct(target, values, kind), values),
    });
}

/**
 * @param {object} owner
 * @param {string} name of a method, which this version of Node.js may lack
 * @param {Action} action
 */
function around(owner, name, action) {
    const method = get(owner, name);
    if (typeof method !== 'function') return;
    const proxy = intercepted(method, action);
    set(owner, name, proxy);
    undoings.push(() => get(owner, name) === proxy && set(owner, name, method));
}

/**
 * @param {string} event of the process
 * @param {() => void} listener
 */
function listen(event, listener) {
    process.on(event, listener);
    undoings.push(() => process.off(event, listener));
}

/** Takes back all of the above, but for what the program has wrapped since. */
function undoAll() {
    for (const undo of undoings.splice(0).reverse()) undo();
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {(...values: any[]) => unknown} action
 */
function before(owner, name, action) {
    around(owner, name, (proceed, values) => {
        action(...values);
        return proceed();
    });
}

/**
 * Has `observer` see each call of a library's method once it has returned. A proxy would slow a hot
 * method. This adds no key that the program would list. A frozen owner is left alone.
 * @param {object} owner that has the method, or inherits it
 * @param {string} name
 * @param {(self: any, first: any, second: any, caller: Function) => void} observer gets two arguments
 * @returns {(() => void) | undefined} takes it back, unless the program has wrapped it since
 */
function observe(owner, name, observer) {
    const method = get(owner, name);
    if (typeof method !== 'function') return undefined;
    /**
     * @this {unknown}
     * @param {any[]} values
     */
    function value(...values) {
        const result = apply(method, this, values);
        try {
            observer(this, values[0], values[1], value);
        } catch (unfamiliar) {
            // A release with other insides must run as it would without the probe.
        }
        return result;
    }
    const own = getOwnPropertyDescriptor(owner, name);
    if (!defineProperty(owner, name, own ? { value } : { value, writable: true, configurable: true }))
        return undefined;
    return () => {
        if (get(owner, name) !== value) return;
        if (own) defineProperty(owner, name, own);
        else deleteProperty(owner, name);
    };
}

module.exports = { around, before, intercepted, listen, observe, undoAll };
