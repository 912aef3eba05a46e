// Ten kinds of leak, beside a large cache that does not grow and a queue whose items come and go.
import { EventEmitter } from 'node:events';

const make = n => ({ n, cells: new Array(70).fill(n) });
const table = new Map(Array.from({ length: 10000 }, (_, n) => [n, make(n)]));
const recent = [];
const audit = [];
export const exported = new Set();
const bus = new EventEmitter().setMaxListeners(0);
const never = new Promise(() => {});

class Shop {
    static everyone = [];
    #sessions = new Map();
    carts = {}; // its keys are values, although the source has them
    newest = null;

    serve(n) {
        this.#sessions.set(`session ${n}`, make(n));
        (this.carts[n % 2 ? 'hunter1' : 'hunter2'] ??= { history: [] }).history.push(make(n));
        this.newest = { before: this.newest, payload: make(n) };
        Shop.everyone.push(make(n));
    }
}

function makeCounter() {
    const samples = [];
    return n => samples.push(make(n));
}

function keeping(n) {
    const value = make(n);
    return () => value;
}

const shop = new Shop();
export const census = () => Shop.everyone.length;
const count = makeCounter();

function work(n) {
    if (recent.push(make(n)) > 100) recent.shift();
    audit.push(make(table.size));
    exported.add(make(n));
    shop.serve(n);
    count(n);
    bus.on('change', keeping(n));
    never.then(keeping(n));
    setTimeout(keeping(n), 1e7).unref();
}

// By the clock, so that a busy machine does not slow the leaks. Of a long pause, a second is made up.
for (let n = 0, due = 0; n < Number(process.argv[2]); ) {
    const now = performance.now();
    for (due = Math.max(due, now - 1000); due < now; due += 2.5) work(n++);
    await new Promise(wake => setTimeout(wake, 2));
}
