// Reads each of the program's threads in turn, again and again, within a share of the time.
'use strict';

const { Session } = require('inspector');
const { setTimeout: sleep } = require('timers/promises');
const v8 = require('v8');
const { parentPort } = require('worker_threads');
const { Gate } = require('./gate.cjs');
const { stacksOf } = require('./stacks.cjs');
const { Table, raiseForcing, removeTable } = require('./table.cjs');
const { MAIN, Visit } = require('./visit.cjs');

const SHORTEST_GAP_SECONDS = 0.25;
const AGE_SHARE = 1 / 60;
const PAUSE_SHARE = 0.02;
const LONGEST_PAUSE_SECONDS = 1;
// Without --heap, the threads are asked this often whether they have collected.
const POLL_SECONDS = 0.25;
// A worker that takes longer to answer is in a native call, and misses the round.
const ANSWER_SECONDS = 0.5;
// An addon's finalizers run a turn of the event loop after the collection.
const FINALIZER_SECONDS = 0.1;
// A worker has no agent until its preloads have run.
const STARTING_SECONDS = 10;
const MOST_OWN_GARBAGE_BYTES = 2 ** 20;

/** @typedef {import('./types').Status} Status */
/** @typedef {InstanceType<typeof Table>} OpenTable */
/** @typedef {InstanceType<typeof Visit>} OpenVisit */

class Rounds {
    /** @param {import('./types').WatcherData} data */
    constructor({ settings, tableFd, nativeFd, gateCells }) {
        this.settings = settings;
        this.nativeFd = nativeFd;
        this.gate = new Gate(gateCells);
        this.mainTable = new Table(tableFd);
        /** @type {Map<string, {since: number, table?: OpenTable}>} */
        this.threads = new Map([[MAIN, { since: 0, table: this.mainTable }]]);
        // The main table has the whole process's, since a worker's table goes when it ends.
        this.forced = { count: 0, seconds: 0 };
        this.hasStopped = false;
        this.ownHeapBytes = 0;
    }

    async run() {
        try {
            while (!this.hasStopped) await this.round();
        } catch (error) {
            this.mainTable.setTrouble(`the Node.js probe failed (${error})`);
        }
        await this.visiting(visit => this.retire(visit));
    }

    async round() {
        const before = this.forced.seconds;
        const wasForcing = await this.visiting(visit => this.readAll(visit));
        const ended = process.uptime();
        if (wasForcing) {
            await sleep(1000 * FINALIZER_SECONDS);
            raiseForcing(this.nativeFd);
        }
        this.collectOwnGarbage();
        const usual = this.settings.heap || wasForcing ? ended * AGE_SHARE : POLL_SECONDS;
        const affordable = (this.forced.seconds - before) / (PAUSE_SHARE * this.settings.patience);
        const gap = Math.max(SHORTEST_GAP_SECONDS, usual, affordable);
        if (!this.hasStopped) await sleep(1000 * Math.max(ended + gap - process.uptime(), 0));
    }

    /**
     * @template T
     * @param {(visit: OpenVisit) => Promise<T>} work
     */
    async visiting(work) {
        if (!this.gate.enter()) return undefined;
        const visit = new Visit();
        const leave = () => {
            visit.close();
            this.gate.leave();
        };
        parentPort?.on('message', leave);
        try {
            return await work(visit);
        } finally {
            parentPort?.off('message', leave);
            leave();
        }
    }

    /**
     * @param {OpenVisit} visit
     * @returns {Promise<boolean>} whether it began forcing
     */
    async readAll(visit) {
        const threads = await visit.findThreads();
        if (!threads.length) return false;
        this.updateThreads(threads);
        const statuses = await Promise.all(threads.map(thread => this.statusOf(visit, thread)));
        if (!statuses.some(status => status?.isDue)) return false;
        raiseForcing(this.nativeFd);
        const reports = [];
        for (const [i, status] of statuses.entries())
            if (status?.isDue && !this.hasStopped)
                reports.push(await this.read(visit, threads[i], status));
        if (!this.hasStopped) reports.forEach(publish => publish());
        return true;
    }

    /** @param {string[]} running */
    updateThreads(running) {
        for (const [thread, { table }] of this.threads) {
            if (running.includes(thread)) continue;
            if (table) removeTable(table, this.settings.folder, `node-${thread}`);
            this.threads.delete(thread);
        }
        for (const thread of running)
            if (!this.threads.has(thread)) this.threads.set(thread, { since: process.uptime() });
    }

    /**
     * @param {OpenVisit} visit
     * @param {string} thread
     * @returns {Promise<Status | null | undefined>}
     */
    async statusOf(visit, thread) {
        const answer = visit.call(thread, 'status');
        const status = await (thread === MAIN
            ? answer
            : Promise.race([answer, sleep(1000 * ANSWER_SECONDS)]));
        if (status?.trouble) this.mainTable.setTrouble(status.trouble);
        if (
            status === null &&
            process.uptime() - (this.threads.get(thread)?.since ?? 0) > STARTING_SECONDS
        )
            this.mainTable.setTrouble(
                'a worker thread has an environment of its own, without the probe',
            );
        return status;
    }

    /**
     * @param {OpenVisit} visit
     * @param {string} thread
     * @param {Status} status
     * @returns {Promise<() => void>} publishes it. A round's are shown together, to be summed.
     */
    async read(visit, thread, { isSampling }) {
        const [, samples, reading] = await Promise.all([
            visit.call(thread, 'begin'),
            isSampling && visit.request(thread, 'HeapProfiler.getSamplingProfile'),
            visit.call(thread, 'finish'),
        ]);
        if (!reading) return () => {};
        this.count(reading.pauseSeconds);
        if (isSampling && !samples)
            this.mainTable.setTrouble("the program stopped V8's only heap sampler");
        const stacks = this.settings.sites
            ? stacksOf(samples?.profile?.head, reading.workers)
            : undefined;
        return () => this.tableOf(thread).publish(reading.gauges, stacks);
    }

    /** @param {string} thread */
    tableOf(thread) {
        const known = this.threads.get(thread) ?? { since: 0 };
        return (known.table ??= Table.create(this.settings.folder, `node-${thread}`));
    }

    /** @param {number} pauseSeconds */
    count(pauseSeconds) {
        this.mainTable.setForced(++this.forced.count, (this.forced.seconds += pauseSeconds));
        this.hasStopped = pauseSeconds > LONGEST_PAUSE_SECONDS * this.settings.patience;
        if (this.hasStopped) this.mainTable.setStoppingPause(pauseSeconds);
    }

    /** Left to V8, this thread's garbage would raise the process's memory for minutes. */
    collectOwnGarbage() {
        if (v8.getHeapStatistics().used_heap_size < this.ownHeapBytes + MOST_OWN_GARBAGE_BYTES)
            return;
        const session = new Session();
        session.connect();
        session.post('HeapProfiler.collectGarbage', () =>
            setImmediate(() => {
                session.disconnect();
                this.ownHeapBytes = v8.getHeapStatistics().used_heap_size;
            }),
        );
    }

    /** @param {OpenVisit} visit */
    async retire(visit) {
        const unknown = { live_heap_bytes: NaN, heap_size_bytes: NaN, external_bytes: NaN };
        for (const { table } of this.threads.values())
            table?.publish(this.settings.heap ? unknown : {});
        for (const thread of await visit.findThreads())
            await Promise.race([visit.call(thread, 'retire'), sleep(1000 * ANSWER_SECONDS)]);
    }
}

module.exports = { Rounds };
