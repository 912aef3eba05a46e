// How long a forced collection would pause a thread, judged from its heap and its last pause.
'use strict';

const { getHeapSpaceStatistics } = require('v8');

// Twice what a heap of small objects takes on two cores, if they are all live.
const SECONDS_PER_BYTE = 3e-3 / 2 ** 20;
// A large object is text, numbers or one list of pointers, and is never moved.
const LARGE_OBJECT_WEIGHT = 0.4;

function weightedBytes() {
    let bytes = 0;
    for (const { space_name: name, space_used_size: used } of getHeapSpaceStatistics())
        bytes += name.includes('large_object') ? used * LARGE_OBJECT_WEIGHT : used;
    return bytes;
}

class PauseForecast {
    constructor() {
        this.last = { bytes: 0, seconds: 0 };
    }

    /** @param {number} seconds of the collection that has just ended */
    learn(seconds) {
        this.last = { bytes: weightedBytes(), seconds };
    }

    /** Whatever was allocated since the last collection may all be live. */
    seconds() {
        const bytes = weightedBytes();
        const { last } = this;
        const lastRate = last.bytes && last.seconds / last.bytes;
        if (bytes < last.bytes) return bytes * lastRate;
        return last.seconds + (bytes - last.bytes) * Math.max(lastRate, SECONDS_PER_BYTE);
    }
}

module.exports = { PauseForecast };
