// The probe's side of the exchange in harness/runtimes/probe/snapshot.h.
'use strict';

const fs = require('fs');
const { pathOf } = require('./table.cjs');

const ENDING_SECONDS = 10;
const LONGEST_SECONDS = 120;
const POLL_MS = 5;
const SAMPLE_BYTES = 24;
const NO_OBJECT = 0xffffffff;

/** @typedef {{hash: number, bytes: number}} Sample */

class Mailbox {
    /**
     * @param {string} folder
     * @param {string} kind of the table
     */
    constructor(folder, kind) {
        this.stem = pathOf(folder, kind, '.');
        this.dumpPath = `${this.stem}.hprof`;
    }

    /** @param {string} ending */
    has(ending) {
        return fs.existsSync(this.stem + ending);
    }

    /**
     * @param {string} ending
     * @param {string | Buffer} content
     */
    create(ending, content = '') {
        fs.writeFileSync(this.stem + ending, content, { mode: 0o600, flag: 'wx' });
    }

    isAsked() {
        return this.has('.request') && !this.has('.taken');
    }

    /** The dump is made first, so that only this user can read it. */
    takeRequest() {
        this.create('.taken');
        this.create('.hprof');
    }

    /** @param {Sample[]} samples */
    writeSamples(samples) {
        const bytes = Buffer.alloc(samples.length * SAMPLE_BYTES);
        samples.forEach((sample, i) => {
            const at = i * SAMPLE_BYTES;
            bytes.writeDoubleLE(sample.hash, at);
            bytes.writeUInt32LE(NO_OBJECT, at + 8);
            bytes.writeFloatLE(sample.bytes, at + 16);
            bytes.writeFloatLE(NaN, at + 20);
        });
        this.create('.samples', bytes);
    }

    /** @param {number | undefined} pauseSeconds undefined if there is no dump */
    answer(pauseSeconds) {
        const failure = 'its runtime could not write a heap snapshot';
        this.create(
            '.answer',
            `${pauseSeconds === undefined ? failure : Math.round(1e6 * pauseSeconds)}\n`,
        );
    }

    /** The watcher goes on serving meanwhile, since the inspector interrupts the wait. */
    waitAtExit() {
        if (!this.has('.wanted')) return;
        this.create('.ending');
        const nap = new Int32Array(new SharedArrayBuffer(4));
        let limit = ENDING_SECONDS;
        for (let ms = 0; ms < 1000 * limit && this.has('.wanted'); ms += POLL_MS) {
            if (this.has('.taken')) limit = LONGEST_SECONDS;
            Atomics.wait(nap, 0, 0, POLL_MS);
        }
    }
}

module.exports = { Mailbox };
