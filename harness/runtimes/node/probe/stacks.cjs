// Turns what a thread reports into the table's stacks.
'use strict';

const path = require('path');
const { SAMPLING_BYTES } = require('./sampler.cjs');
const { LAYOUT } = require('./table.cjs');

/** @typedef {import('./types').Frame} Frame */
/** @typedef {import('./types').Stack} Stack */
/** @typedef {import('inspector').HeapProfiler.SamplingHeapProfileNode} ProfileNode */
/** @typedef {Map<number, ProfileNode['callFrame']>} CallFrames by the id of their node */

/**
 * @param {ProfileNode} node
 * @returns {Frame}
 */
function frameOf({ callFrame: { functionName: name, url, lineNumber, columnNumber, scriptId } }) {
    return { name, url, line: Math.max(lineNumber + 1, 0), column: columnNumber, scriptId };
}

/** @param {{url: string}} frame */
const isProbes = ({ url }) => url.includes(__dirname) && !url.endsWith('call.cjs');
/** @param {{url: string}} frame one through which the program calls Node.js */
const isRelay = ({ url }) => ['intercept.cjs', 'inlining.cjs'].includes(path.basename(url));

/**
 * @param {ProfileNode | undefined} root
 * @returns {ProfileNode[]}
 */
function nodesBelow(root) {
    const nodes = [...(root?.children ?? [])];
    for (const node of nodes) for (const child of node.children) nodes.push(child);
    return nodes;
}

/**
 * Once a script has been collected, V8 gives its frames no file or line, though the objects that it
 * made may live on. They would move to another stack, so the frames are put back as they were.
 * @param {ProfileNode | undefined} root
 * @param {CallFrames} earlier what this returned for the thread's previous profile
 * @returns {CallFrames}
 */
function recallFrames(root, earlier = new Map()) {
    /** @type {CallFrames} */
    const frames = new Map();
    for (const node of nodesBelow(root)) {
        const id = Reflect.get(node, 'id');
        node.callFrame = earlier.get(id) ?? node.callFrame;
        const { url } = node.callFrame;
        if (url && !url.startsWith('node:')) frames.set(id, node.callFrame);
    }
    return root ? frames : earlier;
}

/**
 * @param {ProfileNode | undefined} root
 * @param {Stack[]} counted
 * @returns {Frame[]} all that the stacks have
 */
function framesOf(root, counted) {
    const frames = [...nodesBelow(root).map(frameOf), ...counted.flatMap(stack => stack.frames)];
    return frames.filter(frame => !isProbes(frame));
}

/**
 * A sample of an object of s bytes stands for w = s / p, where p = 1 - exp(-s / SAMPLING_BYTES), and
 * adds w (w - s) to the variance. V8 does not tell s, but w - s is at most SAMPLING_BYTES, and close
 * to it for all but large objects.
 * @param {ProfileNode} node
 * @param {Frame[]} callers
 * @param {(frame: Frame) => Frame} restore
 * @returns {Generator<Stack>}
 */
function* objectStacks(node, callers, restore) {
    for (const child of node.children) {
        const frame = frameOf(child);
        if (isProbes(frame) && !isRelay(frame)) continue;
        const frames = isProbes(frame) ? callers : [restore(frame), ...callers];
        const bytes = child.selfSize;
        const samples = Math.ceil(bytes / SAMPLING_BYTES);
        if (bytes > 0)
            yield {
                kind: LAYOUT.TABLE_OBJECTS,
                frames,
                bytes,
                variance: bytes * SAMPLING_BYTES,
                samples,
                node: Reflect.get(child, 'id'),
            };
        yield* objectStacks(child, frames, restore);
    }
}

/**
 * @param {ProfileNode | undefined} root
 * @param {Stack[]} counted
 * @param {(frame: Frame) => Frame} restore
 * @returns {Generator<Stack>}
 */
function* stacksOf(root, counted, restore) {
    if (root) yield* objectStacks(root, [], restore);
    for (const stack of counted) yield { ...stack, frames: stack.frames.map(restore) };
}

module.exports = { framesOf, recallFrames, stacksOf };
