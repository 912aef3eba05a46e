// V8's heap sampler in one thread, and the program's own uses of the inspector, which come first.
'use strict';

const { Session } = require('inspector');
const { before } = require('./intercept.cjs');

// The mean distance between samples. A leak of 10 KiB/s has 42 of them after two minutes.
// ../dump.c has it too, and tells why it is just above a number with many divisors.
const SAMPLING_BYTES = 28804;

class Sampler {
    constructor() {
        this.trouble = '';
        this.hasCoverage = Boolean(process.env.NODE_V8_COVERAGE);
        /** @type {Session | null} sampling lasts as long. One within the thread delays no exit. */
        this.session = null;
        if ([...process.execArgv, process.env.NODE_OPTIONS].join(' ').includes('--heap-prof')) {
            this.trouble = "--heap-prof has taken V8's only heap sampler";
        } else {
            this.session = new Session();
            this.session.connect();
            this.session.post('HeapProfiler.startSampling', { samplingInterval: SAMPLING_BYTES });
        }
        before(Session.prototype, 'post', method => this.giveWayTo(method));
    }

    /** @param {unknown} method that the program asks of the inspector */
    giveWayTo(method) {
        if (method === 'Profiler.startPreciseCoverage') this.hasCoverage = true;
        if (method !== 'HeapProfiler.startSampling' || !this.session) return;
        this.trouble = "the program has taken V8's only heap sampler";
        this.stop();
    }

    stop() {
        this.session?.disconnect();
        this.session = null;
    }
}

module.exports = { SAMPLING_BYTES, Sampler };
