// Switches V8's inlining off, since an inlined function's objects would be put down to its caller.
// V8 rejects code that was cached under other flags, so they are put back whenever the program
// reads or writes such code.
'use strict';

const v8 = require('v8');
const vm = require('vm');
const { getEnvironmentData, isMainThread, setEnvironmentData } = require('worker_threads');
const { around, intercepted } = require('./intercept.cjs');

const KEY = 'soak.inlining';
const FLAGS = ['turbo-inlining', 'maglev-inlining'];
// A worker may be terminated while it has the lock.
const LONGEST_WAIT_MS = 2000;

const { cachedDataVersionTag, setFlagsFromString } = v8;

/** @typedef {{flags: string[], lock: Int32Array}} Switch flags belong to the whole process */

/** @returns {Switch} with the flags that were on */
function switchOff() {
    const flags = FLAGS.filter(flag => {
        const tag = cachedDataVersionTag();
        setFlagsFromString(`--no-${flag}`);
        return cachedDataVersionTag() !== tag;
    });
    return { flags, lock: new Int32Array(new SharedArrayBuffer(4)) };
}

/**
 * @param {Switch} shared
 * @param {() => unknown} work
 */
function withOwnFlags({ flags, lock }, work) {
    while (Atomics.exchange(lock, 0, 1))
        if (Atomics.wait(lock, 0, 1, LONGEST_WAIT_MS) === 'timed-out') break;
    for (const flag of flags) setFlagsFromString(`--${flag}`);
    try {
        return work();
    } finally {
        for (const flag of flags) setFlagsFromString(`--no-${flag}`);
        Atomics.store(lock, 0, 0);
        Atomics.notify(lock, 0);
    }
}

/** @param {Switch} shared */
function guardCachedCode(shared) {
    /**
     * @param {(values: any[]) => unknown} usesCache
     * @returns {import('./intercept.cjs').Action}
     */
    const when = usesCache => (proceed, values) =>
        usesCache(values) ? withOwnFlags(shared, proceed) : proceed();
    const always = when(() => true);
    /** @param {number} place of the options among the arguments */
    const byOptions = place =>
        when(values => values[place]?.cachedData || values[place]?.produceCachedData);

    // Every script is made by this base class, whose fifth and sixth arguments are those options.
    const base = Object.getPrototypeOf(vm.Script);
    const byArguments = when(values => values[4] || values[5]);
    Object.setPrototypeOf(vm.Script, intercepted(base, byArguments));
    around(base.prototype, 'createCachedData', always);
    around(vm, 'compileFunction', byOptions(2));
    around(v8, 'cachedDataVersionTag', always);
    if (vm.SourceTextModule) around(vm.SourceTextModule.prototype, 'createCachedData', always);
    around(vm, 'SourceTextModule', byOptions(1));
}

/** For each of the program's threads. */
function stopInlining() {
    if (isMainThread) setEnvironmentData(KEY, switchOff());
    const shared = /** @type {Switch | undefined} */ (getEnvironmentData(KEY));
    if (shared) guardCachedCode(shared);
}

module.exports = { stopInlining };
