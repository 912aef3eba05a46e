// One inspector connection from the watcher to the program's threads. It opens no port, and its
// requests interrupt a thread that is running JavaScript or is in Atomics.wait.
'use strict';

const { Session } = require('inspector');
const { threadId } = require('worker_threads');
const { KEY } = require('./agent.cjs');

const MAIN = '0';

class Visit {
    constructor() {
        /** @type {Map<string, string>} the session of each worker, by its id */
        this.workers = new Map();
        /** @type {Map<number, {thread: string, settle: (result: any) => void}>} */
        this.pending = new Map();
        this.lastId = 0;
        this.isOpen = true;
        /** @type {((script: any) => void) | null} hears of scripts, while a debugger is on */
        this.onScript = null;
        this.session = new Session();
        this.session.on('NodeWorker.attachedToWorker', ({ params }) => {
            // Only the title has the thread's id. `workerId` is numbered anew in each visit.
            const [thread] = /\d+/.exec(params.workerInfo.title) ?? [];
            if (thread && thread !== String(threadId)) this.workers.set(thread, params.sessionId);
        });
        this.session.on('NodeWorker.detachedFromWorker', ({ params }) => {
            for (const [thread, sessionId] of this.workers)
                if (sessionId === params.sessionId) this.forget(thread);
        });
        this.session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
            const message = JSON.parse(params.message);
            if (message.method === 'Debugger.scriptParsed') this.onScript?.(message.params);
            else this.settle(message.id, message.result);
        });
        this.session.on('Debugger.scriptParsed', ({ params }) => this.onScript?.(params));
        this.session.connectToMainThread();
    }

    /** @returns {Promise<string[]>} the ids of all threads, or none if the visit was cut short */
    async findThreads() {
        await this.request(MAIN, 'NodeWorker.enable', { waitForDebuggerOnStart: false });
        return this.isOpen ? [MAIN, ...this.workers.keys()] : [];
    }

    /**
     * @param {string} thread
     * @param {string} method
     * @returns {Promise<any>} undefined if it fails, or if the thread or the visit ends first
     */
    request(thread, method, params = {}) {
        const sessionId = this.workers.get(thread);
        if (!this.isOpen || (thread !== MAIN && !sessionId)) return Promise.resolve();
        const id = ++this.lastId;
        return new Promise(settle => {
            this.pending.set(id, { thread, settle });
            if (sessionId) {
                const message = JSON.stringify({ id, method, params });
                this.session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
            } else {
                this.session.post(method, params, (_, result) => this.settle(id, result));
            }
        });
    }

    /**
     * @param {string} thread
     * @param {'status' | 'begin' | 'finish' | 'mayDebug' | 'dump' | 'retire'} method of its agent
     * @param {string} [text] its argument
     * @returns {Promise<any>} as for a request, or null if the thread has no agent
     */
    async call(thread, method, text) {
        const agent = `process[Symbol.for('${KEY}')]`;
        const expression = `${agent} ? ${agent}.${method}(${JSON.stringify(text)}) : null`;
        const params = { expression, returnByValue: true, silent: true };
        const reply = await this.request(thread, 'Runtime.evaluate', params);
        return reply?.exceptionDetails ? undefined : reply?.result.value;
    }

    /**
     * For a worker of a program that was already running.
     * @param {string} thread
     * @param {import('./types').ProbeOptions} settings
     */
    install(thread, settings) {
        const file = JSON.stringify(require.resolve('./agent.cjs'));
        const expression = `require(${file}).install(${JSON.stringify(settings)})`;
        const params = { expression, includeCommandLineAPI: true, silent: true };
        return this.request(thread, 'Runtime.evaluate', params);
    }

    /**
     * @param {number} id
     * @param {unknown} [result]
     */
    settle(id, result) {
        this.pending.get(id)?.settle(result);
        this.pending.delete(id);
    }

    /** @param {string} thread */
    forget(thread) {
        this.workers.delete(thread);
        for (const [id, request] of this.pending) if (request.thread === thread) this.settle(id);
    }

    close() {
        this.isOpen = false;
        this.session.disconnect();
        for (const id of this.pending.keys()) this.settle(id);
    }
}

module.exports = { MAIN, Visit };
