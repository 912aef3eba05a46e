// Functions for `soak call`. Those named leak_* leak, and the rest do not.
/* global AbortController, clearTimeout, Event, EventTarget, queueMicrotask, structuredClone, TextDecoder, TextEncoder, URL */
import assert from 'node:assert';
import { AsyncLocalStorage } from 'node:async_hooks';
import crypto from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import querystring from 'node:querystring';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import timers from 'node:timers/promises';
import util from 'node:util';
import v8 from 'node:v8';
import vm from 'node:vm';
import zlib from 'node:zlib';

let count = 0;
const TEXT = 'the quick brown fox jumps over the lazy dog '.repeat(5);
const kept = [], table = new Map(), bus = new EventEmitter().setMaxListeners(0), weak = new WeakMap();
const storage = new AsyncLocalStorage(), never = new Promise(() => {}), format = new Intl.NumberFormat('en');
const script = new vm.Script('[1, 2].map(n => n + 1)');
function busy() {
    for (const end = performance.now() + 1; performance.now() < end; );
}
function remember(most) {
    table.set(count, `row ${count++}`.repeat(3));
    if (table.size > most) table.delete(count - most - 1);
}

export const asserting = () => assert.deepStrictEqual({ a: [count] }, { a: [count++] });
export const stores = () => storage.run(count++, async () => (await null, storage.getStore()));
export const aborting = () => new AbortController().abort();
export const buffers = () => Buffer.from(TEXT).toString('base64');
export const bigBuffers = () => Buffer.alloc(100000).fill(1);
export const bigints = () => (BigInt(count++) ** 20n).toString();
export const hashing = () => crypto.createHash('sha256').update(TEXT).digest('hex');
export const signing = () => crypto.createHmac('sha1', 'k').update(TEXT).digest();
export const ids = () => crypto.randomUUID();
export const ciphers = () => crypto.createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(TEXT);
export const cloning = () => structuredClone({ a: [count++], b: new Map() });
export const dates = () => new Date(1e9 * count++).toISOString();
export const emitting = () => (bus.once('a', () => {}), bus.emit('a'));
export const awaiting = () => (queueMicrotask(() => bus.emit('b')), once(bus, 'b'));
export const targets = () => new EventTarget().dispatchEvent(new Event('a'));
export const errors = () => new Error(`e${count++}`).stack;
export const reading = () => fs.readFileSync(import.meta.filename).length;
export const opening = async () => (await fs.promises.open(os.devNull)).close();
export const stats = () => fs.promises.stat('.');
export const numbers = () => format.format(count++);
export const serialising = () => JSON.parse(JSON.stringify({ [`k${count++}`]: [1.5, null] }));
export const maps = () => new Map(Array.from({ length: 30 }, (_, n) => [n, count]));
export const system = () => os.hostname() + os.uptime();
export const paths = () => path.relative('/a/b', path.join('/a', `${count++}`));
export const promises = () => Promise.allSettled([Promise.reject(new Error('no')), 1]);
export const racing = () => Promise.race([timers.setImmediate(), Promise.resolve()]);
export const proxies = () => new Proxy({}, { get: () => count++ }).a;
export const queries = () => querystring.parse(querystring.stringify({ a: count++ }));
export const patterns = () => new RegExp(`a${count++}b+`).test(TEXT);
export const replacing = () => TEXT.replace(/(\w+) (\w+)/g, '$2 $1');
export const sorting = () => TEXT.split(' ').sort();
export const streams = () => pipeline(Readable.from(['a', 'b']), new Writable({ write: (c, e, done) => done() }));
export const decoding = () => new StringDecoder().end(Buffer.from('é€'));
export const symbols = () => Symbol(`s${count++}`).toString();
export const texts = () => new TextDecoder().decode(new TextEncoder().encode(TEXT));
export const timeouts = () => clearTimeout(setTimeout(() => {}, 1e6));
export const immediates = () => timers.setImmediate();
export const typed = () => new Float64Array(200).map(Math.random).sort();
export const urls = () => new URL(`http://a/${count++}?b=c`).searchParams.get('b');
export const inspecting = () => util.inspect({ a: new Set([count++]) });
export const packing = () => v8.deserialize(v8.serialize({ a: count++ }));
export const scripts = () => script.runInThisContext();
export const weakly = () => weak.set({}, TEXT);
export const zipping = () => zlib.inflateSync(zlib.deflateSync(TEXT));
export const generators = () => [...(function* () { yield count++; })()];
export const classes = () => new (class { a = count++; })();
export const cycles = () => { const made = [new Array(50)]; made.push(made); };
export const cache = () => remember(4096);
export const slow_cache = () => (busy(), remember(3000));
export const millisecond = busy;

export function leak_slot() { kept.push(0); }
export function leak_object() { kept.push({ count }); }
export function leak_slow_object() { busy(), kept.push({ a: [count++] }); }
export function leak_map() { remember(Infinity); }
export function leak_listener() { bus.on('never', () => count); }
export function leak_timer() { setTimeout(() => {}, 1e8); }
export function leak_descriptor() { fs.openSync(os.devNull); }
export function leak_buffer() { kept.push(Buffer.alloc(10000)); }
export async function leak_race() { await Promise.race([never, Promise.resolve(count++)]); }
