// The part of the probe that lives in each of the program's threads. The watcher calls it through
// the inspector, between any two steps of the program. So it does little, keeps next to nothing,
// and uses no regular expression, which would change RegExp.$1.
'use strict';

const v8 = require('v8');
const vm = require('vm');
const { isMainThread } = require('worker_threads');
const { PauseForecast } = require('./forecast.cjs');
const { undoAll } = require('./intercept.cjs');
const { Tfjs } = require('./tfjs.cjs');

const KEY = 'soak.agent';
const LONGEST_LIGHT_PAUSE_SECONDS = 0.2;
const LONGEST_VISITING_PAUSE_SECONDS = 2; // as forecast, which is twice what is likely
// Windows counts CPU time in ticks, so a short pause may seem to take none.
const CPU_TICK_SECONDS = process.platform === 'win32' ? 1 / 64 : 0;

// Taken now, before the program can replace them with fakes.
const { hrtime, cpuUsage, memoryUsage } = process;
const { GCProfiler, getHeapStatistics, setFlagsFromString, writeHeapSnapshot } = v8;

/** @typedef {v8.GCProfilerResult['statistics'][0]} Collection */
/** @typedef {import('./types').Reading} Reading */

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

/** @returns {Record<string, number>} of the main thread alone, since the tables are summed */
function limitGauges() {
    return isMainThread ? { heap_limit_bytes: getHeapStatistics().heap_size_limit } : {};
}

/**
 * Of ArrayBuffers alone, which V8 collects by itself in time. An addon's garbage may pile up for good.
 * @returns {number} 0 where /proc cannot be read
 */
function bufferBytes() {
    try {
        return memoryUsage().arrayBuffers;
    } catch (noProc) {
        return 0;
    }
}

class Agent {
    /** @param {import('./types').ProbeOptions} settings */
    constructor(settings) {
        this.settings = settings;
        this.sampler = settings.sites ? new (require('./sampler.cjs').Sampler)() : null;
        // These two change how the program runs, in ways that a visit could not take back.
        const startedWithSites = settings.sites && !settings.visit;
        this.workers = startedWithSites ? require('./workers.cjs').followWorkers() : null;
        this.tfjs = new Tfjs(settings.sites);
        this.forecast = new PauseForecast();
        /** @type {ReturnType<typeof findCollector> | null} */
        this.collector = null;
        /** @type {v8.GCProfiler | null} */
        this.log = null;
        this.began = clocks();
        this.buffersBefore = 0; // at `begin`, with those that are garbage
        // Last, since Node.js's own modules load slowly under other flags.
        if (startedWithSites) require('./inlining.cjs').stopInlining();
    }

    /**
     * @param {boolean} goesOn whether to log further collections
     * @returns {Collection | undefined} the last major one since the last call
     */
    turnLog(goesOn = false) {
        const entries = this.log?.stop().statistics ?? [];
        this.log = goesOn ? new GCProfiler() : null;
        this.log?.start();
        return entries.filter(entry => entry.gcType === 'MarkSweepCompact').pop();
    }

    mayForce() {
        const { light, patience, visit } = this.settings;
        if (visit) return this.forecast.seconds() <= LONGEST_VISITING_PAUSE_SECONDS;
        return !light || this.forecast.seconds() <= LONGEST_LIGHT_PAUSE_SECONDS * patience;
    }

    /** V8 drops its counts of covered blocks when a debugger leaves. */
    mayDebug() {
        return !this.sampler?.hasCoverage && !process.env.NODE_V8_COVERAGE;
    }

    /** @returns {import('./types').Status} */
    status() {
        this.tfjs.follow();
        const isSampling = Boolean(this.sampler?.session);
        const status = { isSampling, isTooLarge: false, trouble: this.sampler?.trouble ?? '' };
        if (!this.settings.heap) return { ...status, isDue: Boolean(this.turnLog(isSampling)) };
        if (!this.mayForce())
            return { ...status, isDue: false, isTooLarge: true, ownGauges: this.ownGauges() };
        this.turnLog();
        this.collector ??= findCollector(); // now, as it is no part of a pause
        return { ...status, isDue: true };
    }

    /**
     * These count what died while V8 was marking, so they are only used where nothing is forced.
     * @returns {Reading['gauges'] | undefined} after the program's own collection, if it had one
     */
    ownGauges() {
        const after = this.turnLog(true)?.afterGC.heapStatistics;
        if (!after) return undefined;
        return {
            live_heap_bytes: after.usedHeapSize,
            heap_size_bytes: after.totalHeapSize,
            external_bytes: Math.min(after.externalMemory, getHeapStatistics().external_memory),
            ...limitGauges(),
            ...this.tfjs.gauges(),
        };
    }

    /** Between this and `finish`, the watcher may fetch the samples, for which V8 collects. */
    begin() {
        this.turnLog(true);
        this.buffersBefore = bufferBytes();
        this.began = clocks();
    }

    /** @returns {Reading | null} null if the heap has grown too large since `status` */
    finish() {
        const { heap, sites } = this.settings;
        if (!this.mayForce()) return null;
        const logged = this.turnLog(!heap);
        const collection = sites ? logged : undefined;
        const heapGauges = heap && this.heapGauges(collection);
        const now = clocks();
        const wall = now.wall - this.began.wall;
        const cpu = now.cpu - this.began.cpu + CPU_TICK_SECONDS;
        // The program may have run since `begin`, and even slept. That was no pause of ours.
        const pauseSeconds = collection
            ? Math.max(collection.cost / 1e6, Math.min(wall, cpu))
            : wall;
        const workSeconds = Math.min(pauseSeconds, cpu);
        this.forecast.learn(workSeconds);
        const gauges = { ...heapGauges, ...limitGauges(), ...this.tfjs.gauges() };
        const counted = [...(this.workers?.list() ?? []), ...this.tfjs.stacks()];
        return { pauseSeconds, workSeconds, gauges, counted };
    }

    /** @param {Collection | undefined} collection since `begin` */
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
        // They pile up higher as the readings get further apart, and malloc keeps their room.
        const deadBuffers = Math.max(this.buffersBefore - bufferBytes(), 0);
        return {
            live_heap_bytes: live,
            heap_size_bytes: total_heap_size + deadBuffers,
            external_bytes: external_memory,
        };
    }

    /**
     * @param {string} file
     * @returns {number} the seconds that it took
     */
    dump(file) {
        const began = clocks().wall;
        writeHeapSnapshot(file);
        return clocks().wall - began;
    }

    /** Nothing will be read any more, so the program need not pay for it. */
    retire() {
        this.sampler?.stop();
        this.workers?.stop();
        this.tfjs.stop();
        this.sampler = this.workers = null;
        this.turnLog();
        if (!this.settings.visit) return;
        undoAll();
        Reflect.deleteProperty(process, Symbol.for(KEY));
    }
}

/** @param {import('./types').ProbeOptions} settings */
function install(settings) {
    if (!(Symbol.for(KEY) in process))
        Object.defineProperty(process, Symbol.for(KEY), {
            value: new Agent(settings),
            configurable: true,
        });
}

module.exports = { KEY, install };
