// Reads each of the program's threads in turn, again and again, within a share of the time.
'use strict';

const { closeSync, existsSync, statSync } = require('fs');
const { Session } = require('inspector');
const { setTimeout: sleep } = require('timers/promises');
const v8 = require('v8');
const { parentPort } = require('worker_threads');
const { Gate } = require('./gate.cjs');
const { Table, goBy, raiseForcing, removeTable } = require('./table.cjs');
const { MAIN, Visit } = require('./visit.cjs');

// Readings are a share of the process's age apart, and their pauses take a share of the time.
const FULL_PACE = {
    shortestGapSeconds: 0.25,
    ageShare: 1 / 60,
    pauseShare: 0.02,
    requestSeconds: 0.25,
};
// Native memory that waits for a collection has the time to pile up between these.
const LIGHT_PACE = {
    shortestGapSeconds: 0.5,
    ageShare: 1 / 12,
    pauseShare: 0.01,
    requestSeconds: 1,
};
// Waiting for a CPU lengthens a pause without limit, but thins the readings only this many times.
const MOST_THINNING = 2;
// The debugger's time counts as a pause up to this much. It may include a native call's.
const MOST_DEBUGGER_SECONDS = 0.1;
const LONGEST_PAUSE_SECONDS = 1;
// A heap that is too large to force is reported after this many gaps with no reading.
const MOST_MISSED_READINGS = 4;
const TOO_LARGE = 'its heap is too large to collect in a short pause, and it seldom collects';
// A worker that takes longer to answer is in a native call, and misses the round.
const ANSWER_SECONDS = 0.5;
// An addon's finalizers run a turn of the event loop after the collection.
const FINALIZER_SECONDS = 0.1;
// A worker has no agent until its preloads have run.
const STARTING_SECONDS = 3;
// table.h has the requests that soak may make. A pace says how often they are looked for.
const REQUEST_FOR_READING = '.read-now';
const LEASE_SECONDS = 30; // see invitation.h
// The program's thread answers a disconnection a little later. If the watcher's thread is being
// torn down just then, Node.js aborts.
const PARTING_SECONDS = 1;
const TIMER_SLACK_SECONDS = 0.05;
const MOST_OWN_GARBAGE_BYTES = 2 ** 20;

/** @typedef {import('./types').Status} Status */
/** @typedef {InstanceType<typeof Table>} OpenTable */
/** @typedef {InstanceType<typeof Visit>} OpenVisit */
/**
 * @typedef {object} Thread
 * @property {number} since when it was found, in seconds of the process's age
 * @property {number} [waitsSince] for a collection of its own, while it is too large to force
 * @property {OpenTable} [table]
 * @property {InstanceType<typeof import('./scripts.cjs').Scripts>} [scripts]
 * @property {import('./stacks.cjs').CallFrames} [frames] of its latest profile
 */

/** @param {string} thread */
const kindOf = thread => (thread === MAIN ? 'node' : `node-${thread}`);

class Rounds {
    /** @param {import('./types').WatcherData} data */
    constructor({ settings, tableFd, nativeFd, gateCells }) {
        if (settings.visit) goBy(settings.visit.pid);
        this.settings = settings;
        this.pace = settings.light ? LIGHT_PACE : FULL_PACE;
        this.nativeFd = nativeFd;
        this.gate = new Gate(gateCells);
        this.mainTable = new Table(tableFd);
        /** @type {Map<string, Thread>} */
        this.threads = new Map([[MAIN, { since: 0, table: this.mainTable }]]);
        // The main table has the whole process's, since a worker's table goes when it ends.
        this.forced = { count: 0, seconds: 0 };
        this.owedSeconds = 0; // of this round's pauses
        this.dueAt = 0; // when a collection may be forced again
        this.affordableAt = 0; // the same, if soak asks for one
        this.wasAsked = false;
        this.isPartial = false; // a thread of the latest round had no agent
        this.overdueAt = 0; // when a heap that is too large last lacked readings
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
        if (!this.settings.visit) return;
        for (const { table } of this.threads.values()) if (table) closeSync(table.fd);
        await sleep(1000 * PARTING_SECONDS);
        process.exit(); // of this thread alone
    }

    hasLeaseLapsed() {
        const lease = statSync(`${this.settings.folder}/.lease`, { throwIfNoEntry: false });
        return !lease || Date.now() - lease.mtimeMs > 1000 * LEASE_SECONDS;
    }

    async round() {
        this.owedSeconds = 0;
        const wasForcing = await this.visiting(visit => this.readAll(visit));
        const ended = process.uptime();
        if (wasForcing) {
            const affordable = this.owedSeconds / (this.pace.pauseShare * this.settings.patience);
            this.affordableAt = ended + affordable;
            this.dueAt = ended + Math.max(this.usualGap(), affordable);
            await sleep(1000 * FINALIZER_SECONDS);
            raiseForcing(this.nativeFd);
        }
        this.collectOwnGarbage();
        // A thread that logs its own collections is asked often, so that its log stays short.
        const isLogging = [...this.threads.values()].some(thread => thread.waitsSince);
        const secondsLeft = () =>
            Math.max(ended + this.pace.shortestGapSeconds, isLogging ? 0 : this.dueAt) -
            process.uptime();
        while (!this.hasStopped && secondsLeft() > 0) {
            await sleep(1000 * Math.min(secondsLeft(), this.pace.requestSeconds));
            this.hearRequests();
            if (this.settings.sites) await this.serveSnapshots();
        }
    }

    async serveSnapshots() {
        const { Mailbox } = require('./snapshots.cjs');
        for (const thread of this.threads.keys()) {
            const mailbox = new Mailbox(this.settings.folder, kindOf(thread));
            if (!mailbox.isAsked()) continue;
            mailbox.takeRequest();
            mailbox.answer(await this.visiting(visit => this.snapshot(visit, thread, mailbox)));
        }
    }

    /**
     * @param {OpenVisit} visit
     * @param {string} thread
     * @param {InstanceType<typeof import('./snapshots.cjs').Mailbox>} mailbox
     * @returns {Promise<number | undefined>} the pause, if it worked
     */
    async snapshot(visit, thread, mailbox) {
        await visit.findThreads();
        const [sampled, pauseSeconds] = await Promise.all([
            visit.request(thread, 'HeapProfiler.getSamplingProfile'),
            visit.call(thread, 'dump', mailbox.dumpPath),
        ]);
        const hashes = this.stateOf(thread).table?.hashesOfNodes;
        /** @type {{nodeId: number, size: number}[]} */
        const samples = sampled?.profile?.samples ?? [];
        mailbox.writeSamples(
            samples.map(({ nodeId, size }) => ({ hash: hashes?.get(nodeId) ?? 0, bytes: size })),
        );
        return pauseSeconds ?? undefined;
    }

    hearRequests() {
        if (this.settings.visit && this.hasLeaseLapsed()) this.hasStopped = true;
        if (this.wasAsked || !existsSync(`${this.settings.folder}/${REQUEST_FOR_READING}`)) return;
        this.wasAsked = true;
        this.dueAt = this.affordableAt;
    }

    usualGap() {
        const age = process.uptime() - (this.settings.visit?.began ?? 0);
        return Math.max(this.pace.shortestGapSeconds, age * this.pace.ageShare);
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
        this.isPartial = statuses.includes(null);
        if (this.settings.light || this.settings.visit) this.readOwnCollections(threads, statuses);
        const isEarly = this.settings.light && process.uptime() < this.dueAt - TIMER_SLACK_SECONDS;
        if (isEarly || !statuses.some(status => status?.isDue)) return false;
        raiseForcing(this.nativeFd);
        const reports = [];
        for (const [i, status] of statuses.entries())
            if (status?.isDue && !this.hasStopped)
                reports.push(await this.read(visit, threads[i], status));
        if (!this.hasStopped) reports.forEach(publish => publish());
        return true;
    }

    /**
     * @param {string[]} threads
     * @param {(Status | null | undefined)[]} statuses
     */
    readOwnCollections(threads, statuses) {
        for (const [i, status] of statuses.entries()) {
            if (!status) continue;
            const state = this.stateOf(threads[i]);
            if (status.ownGauges) this.publish(threads[i], status.ownGauges);
            if (status.ownGauges || !status.isTooLarge) state.waitsSince = undefined;
            if (status.isTooLarge) state.waitsSince ??= process.uptime();
        }
        const oldest = process.uptime() - MOST_MISSED_READINGS * this.usualGap();
        if ([...this.threads.values()].some(({ waitsSince = Infinity }) => waitsSince < oldest))
            this.overdueAt = process.uptime();
        // One late reading does not make up for the gap, which stands while it is in the last half.
        const began = this.settings.visit?.began ?? 0;
        const trouble = TOO_LARGE + (this.settings.visit ? '' : '. Add --heap');
        if (process.uptime() - began < 2 * (this.overdueAt - began)) this.mainTable.setTrouble(trouble);
        else this.mainTable.clearTrouble(trouble);
    }

    /** @param {string[]} running */
    updateThreads(running) {
        for (const [thread, { table }] of this.threads) {
            if (running.includes(thread)) continue;
            if (table) removeTable(table, this.settings.folder, kindOf(thread));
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
        if (status === null && this.settings.visit) visit.install(thread, this.settings);
        if (status?.trouble) this.mainTable.setTrouble(status.trouble);
        if (status === null && process.uptime() - this.stateOf(thread).since > STARTING_SECONDS)
            this.mainTable.setTrouble(
                'a worker thread has options or an environment of its own, without the probe' +
                    (this.settings.light ? '. Add --heap' : ''),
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
        this.count(reading);
        if (isSampling && !samples)
            this.mainTable.setTrouble("the program stopped V8's only heap sampler");
        const stacks = this.settings.sites
            ? await this.stacksOf(visit, thread, samples?.profile?.head, reading.counted)
            : undefined;
        if (!visit.isOpen) return () => {}; // its stacks may lack their lines
        return () => this.publish(thread, reading.gauges, stacks);
    }

    /**
     * @param {OpenVisit} visit
     * @param {string} thread
     * @param {import('./stacks.cjs').ProfileNode | undefined} root
     * @param {import('./types').Stack[]} counted
     */
    async stacksOf(visit, thread, root, counted) {
        const { Scripts } = require('./scripts.cjs'); // only --sites pays for loading these
        const { framesOf, recallFrames, stacksOf } = require('./stacks.cjs');
        const state = this.stateOf(thread);
        const scripts = (state.scripts ??= new Scripts(thread));
        state.frames = recallFrames(root, state.frames);
        const seconds = this.hasStopped ? 0 : await scripts.learn(visit, framesOf(root, counted));
        this.owedSeconds += Math.min(seconds, MOST_DEBUGGER_SECONDS);
        return stacksOf(root, counted, frame => scripts.restore(frame));
    }

    /**
     * @param {string} thread
     * @returns {Thread}
     */
    stateOf(thread) {
        return this.threads.get(thread) ?? { since: 0 };
    }

    /**
     * @param {string} thread
     * @param {Record<string, number>} gauges
     * @param {Iterable<import('./types').Stack>} [stacks]
     */
    publish(thread, gauges, stacks) {
        const state = this.stateOf(thread);
        state.table ??= Table.create(this.settings.folder, kindOf(thread));
        state.table.publish({ ...gauges, partial: Number(this.isPartial) }, stacks);
    }

    /** @param {import('./types').Reading} reading */
    count({ pauseSeconds, workSeconds }) {
        this.owedSeconds += Math.min(pauseSeconds, MOST_THINNING * workSeconds);
        this.mainTable.setForced(++this.forced.count, (this.forced.seconds += pauseSeconds));
        const longest = this.settings.light ? Infinity : LONGEST_PAUSE_SECONDS; // it has a forecast
        this.hasStopped = workSeconds > longest * this.settings.patience;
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
