// What the probe reads of TensorFlow.js, in a thread that has loaded it. `tf.memory()` would start a
// back end, and making a tensor would use up an id, so this only looks at what is already there.
'use strict';

const { observe } = require('./intercept.cjs');

const ID_RANGE = 2 ** 32;

/**
 * Runs no getter, since one may start something.
 * @param {any} object
 * @param {string[]} path
 * @returns {any}
 */
function peek(object, ...path) {
    for (const name of path) object = Object.getOwnPropertyDescriptor(object ?? {}, name)?.value;
    return object;
}

const findEngine = () => peek(globalThis, '_tfengine');

/** @returns {object | undefined} the prototype of the callback that every `fit` has */
function findHistory() {
    for (const file of Object.keys(require.cache)) {
        if (!file.includes('tfjs-layers')) continue;
        const prototype = peek(require.cache[file]?.exports, 'History', 'prototype');
        if (prototype) return prototype;
    }
    return undefined;
}

class Tfjs {
    /** @param {boolean} wantsSites */
    constructor(wantsSites) {
        this.sampler = wantsSites ? new (require('./tensors.cjs').TensorSampler)() : null;
        /** @type {Map<string, (() => void) | undefined>} by the name of each method that is observed */
        this.undoings = new Map();
        this.hasStopped = false;
        this.newestId = NaN;
        this.epochs = NaN; // that have ended
        this.epochEndId = this.idsAnEpoch = NaN;
        // The engine's counts at the latest end of an outermost scope, since the last reading.
        this.resting = { depth: Infinity, tensors: NaN, bytes: NaN };
    }

    /** Starts to observe each part that the program has loaded since the last call. */
    follow() {
        const { sampler } = this;
        try {
            const engine = findEngine();
            if (!engine || this.hasStopped) return;
            this.observe('endScope', () => engine, () => this.noteRest(engine.state));
            if (sampler) {
                sampler.settle(); // before the heap is read
                this.observe('trackTensor', () => engine, (_, tensor, __, caller) => sampler.add(tensor, caller));
                this.observe('disposeTensor', () => engine, (_, tensor) => sampler.remove(tensor));
            }
            // The binding does not tell its counter, and this map of its ids is a weak one.
            const tensorMap = peek(engine, 'registry', 'tensorflow', 'tensorMap');
            if (!tensorMap) return;
            this.observe('set', () => tensorMap, (_, __, entry) => this.noteId(entry));
            this.observe('onEpochEnd', findHistory, history => this.noteEpoch(history));
        } catch (unfamiliar) {
            this.stop();
        }
    }

    /**
     * @param {string} name of a method
     * @param {() => object | undefined} findOwner
     * @param {Parameters<typeof observe>[2]} observer
     */
    observe(name, findOwner, observer) {
        const owner = this.undoings.has(name) ? undefined : findOwner();
        if (owner) this.undoings.set(name, observe(owner, name, observer));
    }

    /**
     * A reading may interrupt a step, whose passing tensors would drown a slow leak.
     * @param {{scopeStack: unknown[], numTensors: number, numBytes: number}} state
     */
    noteRest({ scopeStack, numTensors, numBytes }) {
        const { resting } = this;
        const depth = scopeStack?.length ?? 0;
        if (depth > resting.depth) return;
        resting.depth = depth;
        resting.tensors = numTensors;
        resting.bytes = numBytes;
    }

    /** @param {{id: number, values: unknown}} entry it has no id yet while it has its values */
    noteId({ id, values }) {
        if (values !== null || !Number.isInteger(id)) return;
        const last = this.newestId || 0;
        // An id that has wrapped is as far ahead as it would be in an unsigned counter.
        this.newestId = id >= last ? id : last + (((id - last) % ID_RANGE) + ID_RANGE) % ID_RANGE;
    }

    /** @param {{epoch: number[]}} history of the `fit` that is running */
    noteEpoch(history) {
        this.epochs = Number.isNaN(this.epochs) ? history.epoch.length : this.epochs + 1;
        this.idsAnEpoch = this.newestId - this.epochEndId;
        this.epochEndId = this.newestId;
    }

    /** @returns {Record<string, number>} */
    gauges() {
        const state = peek(findEngine(), 'state');
        if (!state || this.hasStopped) return {};
        this.noteRest(state);
        this.resting.depth = Infinity;
        // With the part of an epoch that is under way, a few readings give the ids of one exactly.
        // That part is not known until a whole epoch has been seen, and then nor are the epochs.
        const part = Math.min((this.newestId - this.epochEndId) / this.idsAnEpoch, 1);
        const all = {
            tfjs_tensors: this.resting.tensors,
            tfjs_bytes: this.resting.bytes,
            tfjs_ids_total: this.newestId,
            tfjs_epochs: this.epochs + part,
        };
        return Object.fromEntries(Object.entries(all).filter(([, value]) => Number.isFinite(value)));
    }

    /** @returns {import('./types').Stack[]} those that made the live tensors */
    stacks() {
        return this.sampler?.stacks() ?? [];
    }

    stop() {
        for (const undo of this.undoings.values()) undo?.();
        this.undoings.clear();
        this.hasStopped = true;
        this.sampler = null;
    }
}

module.exports = { Tfjs };
