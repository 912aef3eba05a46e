// Which stacks made the tensors that have not been disposed of. A stack trace costs more than many
// a tensor, so only a sample gets one, and stands for those that were passed over.
'use strict';

const { callersOf, frameOf } = require('./callers.cjs');
const { LAYOUT } = require('./table.cjs');

const MOST_FRAMES = 64;
const MOST_STACKS = 1024;
// Each class of sizes is sampled by itself, so that neither large nor small tensors crowd others out.
const SIZE_CLASS_FACTOR = 16;
const SAMPLES_A_SECOND = 50;
const SAMPLES_BETWEEN_CHANGES = 25;

// Taken now, before the program can replace them with fakes.
const { uptime } = process;
const { parse, stringify } = JSON;

/** @typedef {{size: number, dtype: string}} Tensor */
/** @typedef {{frames: string, bytes: number, variance: number, samples: number}} Total frames in JSON */
/** @typedef {{bytes: number, variance: number, total?: Total}} Sample */

/** How seldom one class of sizes is sampled. */
class Pace {
    constructor() {
        this.gap = 1; // the tensors that a sample stands for
        this.seen = this.taken = 0;
        this.since = uptime();
    }

    /** Suits the gap to the tensors that were seen since the last call. */
    adapt() {
        const now = uptime();
        if (now <= this.since) return;
        this.gap = Math.max(1, Math.round(this.seen / (now - this.since) / SAMPLES_A_SECOND));
        this.seen = this.taken = 0;
        this.since = now;
    }
}

class TensorSampler {
    constructor() {
        /** @type {Map<number, Pace>} by class of sizes */
        this.paces = new Map();
        /** @type {Map<string, Total>} by frames */
        this.totals = new Map();
        /** @type {WeakMap<Tensor, Sample>} a lost tensor stays in its total */
        this.sampled = new WeakMap();
        /** @type {Map<Sample, NodeJS.CallSite[]>} most tensors are gone before their stack need be read */
        this.fresh = new Map();
        this.seed = 1;
    }

    /** @returns {number} from 0 to 1. Math.random would take numbers from the program's sequence. */
    random() {
        this.seed = (this.seed * 48271) % 0x7fffffff;
        return this.seed / 0x7fffffff;
    }

    /**
     * @param {Tensor} tensor
     * @param {Function} callee whose callers made it
     */
    add(tensor, callee) {
        const size = Math.max(tensor.size * (tensor.dtype === 'bool' ? 1 : 4), 1);
        const sizeClass = Math.floor(Math.log2(size) / Math.log2(SIZE_CLASS_FACTOR));
        if (Number.isNaN(sizeClass)) return;
        const pace = this.paces.get(sizeClass) ?? new Pace();
        if (!pace.seen++) this.paces.set(sizeClass, pace);
        const { gap } = pace;
        if (this.random() * gap >= 1) return;
        if (++pace.taken >= SAMPLES_BETWEEN_CHANGES) {
            pace.adapt();
            this.settle();
        }
        const sample = { bytes: size * gap, variance: size * size * gap * (gap - 1) };
        this.sampled.set(tensor, sample);
        this.fresh.set(sample, callersOf(callee, MOST_FRAMES));
    }

    /** Adds the fresh samples to their stacks' totals. */
    settle() {
        for (const [sample, callers] of this.fresh) {
            const frames = stringify(callers.map(frameOf));
            const total = this.totals.get(frames) ?? { frames, bytes: 0, variance: 0, samples: 0 };
            if (!total.samples && this.totals.size >= MOST_STACKS) continue;
            this.totals.set(total.frames, total);
            sample.total = total;
            total.bytes += sample.bytes;
            total.variance += sample.variance;
            total.samples++;
        }
        this.fresh.clear();
    }

    /** @param {Tensor} tensor */
    remove(tensor) {
        const sample = this.sampled.get(tensor);
        if (!sample) return;
        this.sampled.delete(tensor);
        this.fresh.delete(sample);
        const { total } = sample;
        if (!total) return;
        total.bytes -= sample.bytes;
        total.variance -= sample.variance;
        if (!--total.samples) this.totals.delete(total.frames);
    }

    /** @returns {import('./types').Stack[]} */
    stacks() {
        this.settle();
        for (const pace of this.paces.values()) pace.adapt(); // or one that has slowed stays unsampled
        const kind = LAYOUT.TABLE_TENSORS;
        return [...this.totals.values()].map(total => ({ ...total, kind, frames: parse(total.frames) }));
    }
}

module.exports = { TensorSampler };
