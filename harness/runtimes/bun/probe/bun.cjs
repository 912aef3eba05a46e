// The probe for Bun. It is installed beside that for Node.js, whose preload.cjs starts it. Bun has
// no way in for another thread, so a timer in the main one does all.
/* global Bun */
'use strict';

const { Mailbox } = require('./snapshots.cjs');
const { Table, openNative, raiseForcing } = require('./table.cjs');
const { Tfjs } = require('./tfjs.cjs');

// Readings are a share of the process's age apart, and their pauses take a share of the time.
const FULL_PACE = { ageShare: 1 / 60, pauseShare: 0.02, longestPauseSeconds: 1 };
const LIGHT_PACE = { ageShare: 1 / 12, pauseShare: 0.01, longestPauseSeconds: 0.2 };
const TICK_SECONDS = 0.25;
const FIRST_SECONDS = 0.5;

// Taken now, before the program can replace them with fakes.
const { uptime, cpuUsage } = process;
const { setInterval: repeat, clearInterval: stopRepeating } = globalThis;

const cpuSeconds = () => (cpuUsage().user + cpuUsage().system) / 1e6;

// The reader of a snapshot finds the program's source files in this.
class SoakScripts {}

class Probe {
    /** @param {import('./types').ProbeOptions} settings */
    constructor(settings) {
        this.settings = settings;
        this.pace = settings.light ? LIGHT_PACE : FULL_PACE;
        this.table = Table.create(settings.folder, 'bun');
        this.nativeFd = openNative(settings.folder);
        this.mailbox = new Mailbox(settings.folder, 'bun');
        this.tfjs = new Tfjs(settings.sites);
        this.forced = { count: 0, seconds: 0 };
        this.dueAt = settings.heap ? FIRST_SECONDS : Infinity;
        this.isForcing = false;
        this.timer = repeat(() => this.tick(), 1000 * TICK_SECONDS).unref();
    }

    tick() {
        try {
            this.tfjs.follow();
            if (this.isForcing) raiseForcing(this.nativeFd); // its finalizers have had their time
            this.isForcing = uptime() >= this.dueAt;
            if (this.isForcing) this.read();
            if (this.settings.sites && this.mailbox.isAsked()) this.snapshot();
        } catch (unwritable) {
            stopRepeating(this.timer); // throwing here would end the program
        }
    }

    read() {
        const jsc = require('bun:jsc');
        const began = { wall: uptime(), cpu: cpuSeconds() };
        raiseForcing(this.nativeFd);
        Bun.gc(true);
        const live = jsc.heapSize();
        const pause = uptime() - began.wall;
        const work = Math.min(pause, cpuSeconds() - began.cpu); // less its waits for a CPU
        const { ageShare, pauseShare, longestPauseSeconds } = this.pace;
        const { patience } = this.settings;
        this.table.setForced(++this.forced.count, (this.forced.seconds += pause));
        const heap = { live_heap_bytes: live, heap_size_bytes: process.memoryUsage().heapTotal };
        this.table.publish({ ...heap, ...this.tfjs.gauges() }, this.tfjs.stacks());
        this.dueAt = uptime() + Math.max(uptime() * ageShare, work / (pauseShare * patience));
        if (work <= longestPauseSeconds * patience) return;
        this.dueAt = Infinity;
        this.tfjs.stop();
        this.table.setStoppingPause(pause);
    }

    snapshot() {
        this.mailbox.takeRequest();
        const began = uptime();
        const paths = [Bun.main, ...Object.keys(require.cache)];
        this.scripts = Object.assign(new SoakScripts(), Object.fromEntries(paths.map((path) => [path, path])));
        const snapshot = Bun.generateHeapSnapshot('v8');
        const isUsable = typeof snapshot === 'string'; // older versions have only their own format
        if (isUsable) require('fs').writeFileSync(this.mailbox.dumpPath, snapshot);
        this.mailbox.answer(isUsable ? uptime() - began : undefined);
    }
}

/** @param {import('./types').ProbeOptions} settings */
function start(settings) {
    const rest = (process.env.BUN_OPTIONS ?? '').replace(/^--preload=\S*preload\.cjs ?/, '');
    if (rest) process.env.BUN_OPTIONS = rest;
    else delete process.env.BUN_OPTIONS;
    if (Bun.isMainThread) new Probe(settings);
}

module.exports = { start };
