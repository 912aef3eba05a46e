// The part of the probe that lives in each of the program's threads. The watcher calls it through
// the inspector, between any two steps of the program. So it does little, keeps next to nothing,
// and uses no regular expression, which would change RegExp.$1.
'use strict';

const { Session } = require('inspector');
const v8 = require('v8');
const vm = require('vm');
const { followWorkers } = require('./workers.cjs');

const KEY = 'soak.agent';
// The mean distance between samples. A leak of 10 KiB/s has 37 of them after two minutes.
const SAMPLING_BYTES = 32768;

// Taken now, before the program can replace them with fakes.
const { hrtime, cpuUsage } = process;
const { GCProfiler, getHeapStatistics, setFlagsFromString } = v8;

function clocks() {
    const [seconds, nanoseconds] = hrtime();
    const { user, system } = cpuUsage();
    return { wall: seconds + nanoseconds / 1e9, cpu: (user + system) / 1e6 };
}

/** @returns {(options?: {type: string}) => void} V8's `gc`, from a context that is ours alone */
function findCollector() {
    const exposed = vm.runInNewContext('globalThis.gc');
    if (exposed) return exposed;
    setFlagsFromString('--expose-gc');
    try {
        return vm.runInNewContext('gc');
    } finally {
        setFlagsFromString('--no-expose-gc');
    }
}

/**
 * `tf.memory()` would start a back end. The engine's own counters do not.
 * @returns {Record<string, number>}
 */
function tensorGauges() {
    const engine = Object.getOwnPropertyDescriptor(globalThis, '_tfengine');
    const { numTensors, numBytes } = engine?.value?.state ?? {};
    const isKnown = Number.isFinite(numTensors) && Number.isFinite(numBytes);
    return isKnown ? { tfjs_tensors: numTensors, tfjs_bytes: numBytes } : {};
}

class Agent {
    /** @param {import('./types').ProbeOptions} settings */
    constructor(settings) {
        this.settings = settings;
        this.trouble = '';
        this.sampler = settings.sites ? this.startSampler() : null;
        this.workers = settings.sites ? followWorkers() : null;
        /** @type {ReturnType<typeof findCollector> | null} */
        this.collector = null;
        /** @type {v8.GCProfiler | null} */
        this.log = null;
        this.began = clocks();
    }

    /** Sampling lasts as long as its session. One within the thread does not delay the exit. */
    startSampler() {
        const options = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
        if (options.includes('--heap-prof')) {
            this.trouble = "--heap-prof has taken V8's only heap sampler";
            return null;
        }
        const session = new Session();
        session.connect();
        session.post('HeapProfiler.startSampling', { samplingInterval: SAMPLING_BYTES });
        return session;
    }

    /** Returns the major collections since the last call, and logs further ones if asked. */
    turnLog(goesOn = false) {
        const entries = this.log?.stop().statistics ?? [];
        this.log = goesOn ? new GCProfiler() : null;
        this.log?.start();
        return entries.filter(entry => entry.gcType === 'MarkSweepCompact');
    }

    /** @returns {import('./types').Status} */
    status() {
        if (this.settings.heap) this.collector ??= findCollector(); // now, as it is no part of a pause
        const isSampling = this.sampler !== null;
        const isDue = this.settings.heap || this.turnLog(isSampling).length > 0;
        return { isDue, isSampling, trouble: this.trouble };
    }

    /** Between this and `finish`, the watcher may fetch the samples, for which V8 collects. */
    begin() {
        this.turnLog(true);
        this.began = clocks();
    }

    /** @returns {import('./types').Reading} */
    finish() {
        const [collection] = this.turnLog(!this.settings.heap).slice(-1);
        const gauges = { ...(this.settings.heap && this.heapGauges(collection)), ...tensorGauges() };
        const now = clocks();
        const wall = now.wall - this.began.wall;
        // The program may have run since `begin`, and even slept. That was no pause of ours.
        const pauseSeconds = collection
            ? Math.max(collection.cost / 1e6, Math.min(wall, now.cpu - this.began.cpu))
            : wall;
        return { pauseSeconds, gauges, workers: this.workers?.list() ?? [] };
    }

    /** @param {v8.GCProfilerResult['statistics'][0] | undefined} collection since `begin` */
    heapGauges(collection) {
        if (!collection) {
            this.began = clocks();
            this.collector?.();
        }
        const live =
            collection?.afterGC.heapStatistics.usedHeapSize ?? getHeapStatistics().used_heap_size;
        // Dead buffers count as external until the next collection starts.
        this.collector?.({ type: 'minor' });
        const { total_heap_size, external_memory } = getHeapStatistics();
        return {
            live_heap_bytes: live,
            heap_size_bytes: total_heap_size,
            external_bytes: external_memory,
        };
    }

    /** Nothing will be read any more, so the program need not pay for it. */
    retire() {
        this.sampler?.disconnect();
        this.workers?.stop();
        this.sampler = this.workers = null;
        this.turnLog();
    }
}

/** @param {import('./types').ProbeOptions} settings */
function install(settings) {
    if (!(Symbol.for(KEY) in process))
        Object.defineProperty(process, Symbol.for(KEY), { value: new Agent(settings) });
}

module.exports = { KEY, SAMPLING_BYTES, install };
