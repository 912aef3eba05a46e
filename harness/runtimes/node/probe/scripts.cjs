// The scripts that one thread's stacks pass through. Only V8's debugger can tell what code runs
// under a file's name, so it is switched on for a moment when a stack has a new script.
'use strict';

const path = require('path');
const { Script, runsAsWritten, textOf } = require('./script.cjs');
const { fileOf } = require('./table.cjs');

// Scripts that have left the stacks are forgotten once there are this many.
const MOST_IDLE_SCRIPTS = 256;

/** @typedef {import('./types').Frame} Frame */
/** @typedef {import('./types').ScriptFacts} ScriptFacts */
/** @typedef {InstanceType<typeof import('./visit.cjs').Visit>} OpenVisit */

/** @param {Frame} frame one from a stack trace has no script's id */
const keyOf = frame => frame.scriptId ?? fileOf(frame.url);
/** @param {Frame} frame */
const hasFileLine = ({ url, line }) =>
    line > 0 && (url.startsWith('file:') || path.isAbsolute(url));

class Scripts {
    /** @param {string} thread */
    constructor(thread) {
        this.thread = thread;
        /** @type {Map<string, ScriptFacts>} from the debugger's last list, by id and by file */
        this.listed = new Map();
        /** @type {Map<string, InstanceType<typeof Script> | null>} null if it cannot be known */
        this.known = new Map();
    }

    /**
     * @param {OpenVisit} visit
     * @param {Iterable<Frame>} frames
     * @returns {Promise<number>} the seconds for which the debugger was on
     */
    async learn(visit, frames) {
        const keys = new Set([...frames].filter(hasFileLine).map(keyOf));
        if (this.known.size > keys.size + MOST_IDLE_SCRIPTS)
            this.known = new Map([...this.known].filter(([key]) => keys.has(key)));
        const wanted = [...keys].filter(key => !this.known.has(key) && !this.learnFromFile(key));
        if (!wanted.length || !(await visit.call(this.thread, 'mayDebug'))) return 0;

        const began = process.uptime();
        const sources = await this.askDebugger(visit, wanted);
        const seconds = process.uptime() - began;
        if (!visit.isOpen) return seconds;
        for (const [i, key] of wanted.entries()) {
            if (this.learnFromFile(key)) continue;
            const facts = this.listed.get(key);
            const isTold = facts && sources[i] !== undefined;
            this.known.set(key, isTold ? new Script(facts, textOf(facts.file), sources[i]) : null);
        }
        for (const [key, { mapUrl }] of this.listed)
            if (mapUrl.startsWith('data:')) this.listed.delete(key); // too large to keep
        return seconds;
    }

    /**
     * @param {string} key
     * @returns {boolean} whether the script is listed, and is its file unchanged
     */
    learnFromFile(key) {
        const facts = this.listed.get(key);
        const text = facts && textOf(facts.file);
        if (!facts || !runsAsWritten(facts, text)) return false;
        this.known.set(key, new Script(facts, text));
        return true;
    }

    /**
     * Lists the scripts anew.
     * @param {OpenVisit} visit
     * @param {string[]} keys
     * @returns {Promise<(string | undefined)[]>} the sources of those that differ from their files
     */
    async askDebugger(visit, keys) {
        /** @type {(method: string, params?: object) => Promise<any>} */
        const ask = (method, params) => visit.request(this.thread, `Debugger.${method}`, params);
        this.listed.clear();
        visit.onScript = script => this.list(script);
        // First, so that there is no moment in which a `debugger` statement would pause.
        if (await ask('setSkipAllPauses', { skip: true }))
            await ask('enable', { maxScriptsCacheSize: 0 });
        visit.onScript = null;
        const replies = keys.map(key => {
            const facts = this.listed.get(key);
            const differs = facts && !runsAsWritten(facts, textOf(facts.file));
            return differs ? ask('getScriptSource', { scriptId: facts.id }) : undefined;
        });
        await ask('disable');
        return (await Promise.all(replies)).map(reply => reply?.scriptSource);
    }

    /** @param {import('inspector').Debugger.ScriptParsedEventDataType} script */
    list(script) {
        const { scriptId: id, length = 0, startLine, startColumn, sourceMapURL = '' } = script;
        // The URL is a sourceURL comment's, if there is one. The sampler goes by the script's name.
        const file = fileOf(Reflect.get(script, 'embedderName') || script.url);
        if (!path.isAbsolute(file)) return;
        const facts = { id, file, length, startLine, startColumn, mapUrl: sourceMapURL };
        this.listed.set(id, facts).set(file, facts);
    }

    /**
     * @param {Frame} frame that `learn` has seen
     * @returns {Frame} as it is in the source, with no line if that cannot be told
     */
    restore(frame) {
        if (!hasFileLine(frame)) return frame;
        return this.known.get(keyOf(frame))?.restore(frame) ?? { ...frame, line: 0 };
    }
}

module.exports = { Scripts };
