'use strict';

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { mkdtemp, rm } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const PROGRAM = path.join(__dirname, 'bin', 'soak');

/** @param {string[]} args */
async function runSoak(args) {
    const child = spawn(PROGRAM, args, {
        env: { ...process.env, SOAK_NODE: process.execPath },
        stdio: ['ignore', 'pipe', 'pipe'],
    });
    let summary = '';
    let messages = '';
    child.stdout.setEncoding('utf8').on('data', text => (summary += text));
    child.stderr.setEncoding('utf8').on('data', text => (messages += text));
    // A test runner may give up on a slow test, and exit.
    const stop = () => child.kill();
    process.once('exit', stop);
    try {
        const [code, signal] = await once(child, 'close');
        const ending = signal ? `soak was ended by ${signal}.` : '';
        return { stable: code === 0, output: (summary + messages + ending).trim() };
    } finally {
        process.off('exit', stop);
    }
}

/** @type {typeof import('./index').assertNoLeak} */
async function assertNoLeak(file, exportName = 'default') {
    // As text, since the URL class of a test environment such as jsdom is not that of Node.js.
    const place = String(file);
    const absolute = place.startsWith('file:') ? fileURLToPath(place) : path.resolve(place);
    const folder = await mkdtemp(path.join(tmpdir(), 'soak-'));
    try {
        const database = path.join(folder, 'soak.db');
        const { stable, output } = await runSoak(['call', `${absolute}:${exportName}`, '--db', database]);
        if (!stable) throw new Error(output);
    } finally {
        await rm(folder, { recursive: true, force: true });
    }
}

exports.assertNoLeak = assertNoLeak;
