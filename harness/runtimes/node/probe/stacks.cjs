// Turns what a thread reports into the table's stacks.
'use strict';

const { SAMPLING_BYTES } = require('./agent.cjs');
const { LAYOUT } = require('./table.cjs');

/** @typedef {import('./types').Stack} Stack */
/** @typedef {import('inspector').HeapProfiler.SamplingHeapProfileNode} ProfileNode */

/**
 * A sample of an object of s bytes stands for w = s / p, where p = 1 - exp(-s / SAMPLING_BYTES), and
 * adds w (w - s) to the variance. V8 does not tell s, but w - s is at most SAMPLING_BYTES, and close
 * to it for all but large objects.
 * @param {ProfileNode} node
 * @param {import('./types').Frame[]} callers
 * @returns {Generator<Stack>}
 */
function* objectStacks(node, callers) {
    for (const child of node.children) {
        const { functionName: name, url, lineNumber } = child.callFrame;
        if (url.includes(__dirname)) continue; // the probe's own
        const frames = [{ name, url, line: Math.max(lineNumber + 1, 0) }, ...callers];
        const bytes = child.selfSize;
        const samples = Math.ceil(bytes / SAMPLING_BYTES);
        if (bytes > 0)
            yield {
                kind: LAYOUT.TABLE_OBJECTS,
                frames,
                bytes,
                variance: bytes * SAMPLING_BYTES,
                samples,
            };
        yield* objectStacks(child, frames);
    }
}

/**
 * @param {ProfileNode | undefined} root
 * @param {import('./types').Reading['workers']} workers
 * @returns {Generator<Stack>}
 */
function* stacksOf(root, workers) {
    if (root) yield* objectStacks(root, []);
    for (const { frames, stackBytes } of workers)
        yield { kind: LAYOUT.TABLE_THREADS, frames, bytes: stackBytes, variance: 0, samples: 1 };
}

module.exports = { stacksOf };
