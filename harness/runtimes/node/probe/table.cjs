// Writes the layout of harness/runtimes/probe/table.h, by plain writes to the file.
'use strict';

const fs = require('fs');
const path = require('path');

/** The header's constants, sizes and offsets. A test compares each with what the compiler says. */
const LAYOUT = {
    TABLE_VERSION: 1,
    TABLE_MOST_GAUGES: 16,
    TABLE_MOST_STACKS: 16384,
    TABLE_MOST_FRAMES: 126,
    TABLE_NAME_BYTES: 1 << 21,
    TABLE_LONGEST_NAME: 1024,
    TABLE_JAVASCRIPT: 3,
    TABLE_BY_PATH: 0,
    TABLE_OBJECTS: 1,
    TABLE_THREADS: 2,
    TABLE_TENSORS: 4,
    Table: { header: 0, totals: 4096, names: 1114112, stacks: 3211264 },
    TableHeader: {
        sizeof: 1152,
        language: 0,
        is_collected: 4,
        readings: 8,
        stack_count: 12,
        dropped: 16,
        forcing: 20,
        forced_count: 24,
        forced_seconds: 32,
        stopping_pause_seconds: 40,
        trouble: 48,
        version: 380,
        gauges: 384,
    },
    TableGauge: { sizeof: 48, name: 0, value: 40 },
    TableTotal: { sizeof: 64, hash: 0, live_bytes: 8, variance: 16, live_samples: 24 },
    TableFrame: { sizeof: 8, name: 0, place: 4 },
    TableStack: { sizeof: 1024, frames: 0, depth: 1008, kind: 1010, hash: 1016 },
};
const { TableHeader: HEADER, TableGauge: GAUGE, TableTotal: TOTAL, TableStack: STACK } = LAYOUT;

const NAME_ALIGNMENT = 8;
// Up to this many stacks, each keeps its place. After that, a new one takes an empty one's.
const KEPT_STACKS = 2048;

/** @typedef {import('./types').Stack} Stack */

/** Bytes with views of each width, since typed arrays use the machine's own order. */
class Block {
    /** @param {number} size a multiple of 8 */
    constructor(size) {
        const memory = new ArrayBuffer(size);
        this.bytes = Buffer.from(memory);
        this.u16 = new Uint16Array(memory);
        this.u32 = new Uint32Array(memory);
        this.f64 = new Float64Array(memory);
    }
}

/**
 * @param {number} fd
 * @param {number} offset
 * @param {NodeJS.ArrayBufferView} data
 */
function put(fd, offset, data) {
    if (fs.writeSync(fd, data, 0, data.byteLength, offset) !== data.byteLength)
        throw new Error('the temporary folder is full');
}

let knownPid = process.pid;

/** @param {number} pid by which soak knows this process, from outside its container */
function goBy(pid) {
    knownPid = pid;
}

/**
 * @param {string} folder
 * @param {string} kind
 */
function pathOf(folder, kind, prefix = '') {
    return path.join(folder, `${prefix}${knownPid}.${kind}`);
}

/**
 * Windows may keep the name of a file that is removed while soak has it open. So the file first
 * gets a name that soak does not list.
 * @param {string} file
 */
function remove(file) {
    const hidden = path.join(path.dirname(file), `.${path.basename(file)}.${process.hrtime()}`);
    fs.renameSync(file, hidden);
    fs.unlinkSync(hidden);
}

/**
 * @param {Uint32Array} words
 * @returns {number} of 53 bits, and never 0. The table takes the bits of this double as the hash.
 */
function hashOf(words) {
    let low = 0x811c9dc5;
    let high = 0x9e3779b9;
    for (const word of words) {
        low = Math.imul(low ^ word, 0x85ebca6b);
        low ^= low >>> 15;
        high = Math.imul(high ^ word, 0xc2b2ae35) + low;
        high ^= high >>> 13;
    }
    return (high >>> 12) * 2 ** 32 + (low >>> 0) + 1;
}

/**
 * @param {string} url or a path
 * @returns {string} with forward slashes on Windows too, as soak has all paths
 */
function fileOf(url) {
    const file = pathOrUrl(url);
    if (path.sep === '/' || !path.isAbsolute(file)) return file;
    const slashed = file.split(path.sep).join('/');
    return slashed.replace(/^\/\/\?\/UNC\//, '//').replace(/^\/\/\?\//, '');
}

/** @param {string} url */
function pathOrUrl(url) {
    try {
        return url.startsWith('file:') ? require('url').fileURLToPath(url) : url;
    } catch (notOfThisMachine) {
        return url;
    }
}

class Table {
    /** @param {number} fd of a file that `create` made, in any thread */
    constructor(fd) {
        this.fd = fd;
        this.readings = 0;
        this.dropped = 0;
        this.nameBytes = NAME_ALIGNMENT;
        /** @type {Map<string, number>} */
        this.names = new Map();
        /** @type {Map<number, number>} by hash */
        this.places = new Map();
        /** @type {Map<string, number>} */
        this.gauges = new Map();
        /** @type {Map<number | undefined, number>} by the ids in V8's latest profile */
        this.hashesOfNodes = new Map();
    }

    /**
     * @param {string} folder
     * @param {string} kind
     */
    static create(folder, kind) {
        const file = pathOf(folder, kind);
        if (fs.existsSync(file)) remove(file); // of the program before an exec, or with this pid
        const table = new Table(fs.openSync(file, 'wx+', 0o644));
        const header = new Block(HEADER.sizeof);
        header.u32[HEADER.language / 4] = LAYOUT.TABLE_JAVASCRIPT;
        header.u32[HEADER.is_collected / 4] = 1;
        header.u32[HEADER.version / 4] = LAYOUT.TABLE_VERSION;
        put(table.fd, 0, header.bytes);
        return table;
    }

    /** @param {string} clause the first one stands */
    setTrouble(clause) {
        const room = Buffer.alloc(HEADER.version - HEADER.trouble);
        fs.readSync(this.fd, room, 0, 1, HEADER.trouble);
        if (room[0]) return;
        room.write(clause, 0, room.length - 1);
        put(this.fd, HEADER.trouble, room);
    }

    /** @param {string} clause that no longer holds */
    clearTrouble(clause) {
        const room = Buffer.alloc(Buffer.byteLength(clause));
        fs.readSync(this.fd, room, 0, room.length, HEADER.trouble);
        if (room.toString() === clause) put(this.fd, HEADER.trouble, room.fill(0));
    }

    /**
     * @param {number} count
     * @param {number} seconds
     */
    setForced(count, seconds) {
        put(this.fd, HEADER.forced_count, Float64Array.of(count));
        put(this.fd, HEADER.forced_seconds, Float64Array.of(seconds));
    }

    /** @param {number} seconds */
    setStoppingPause(seconds) {
        put(this.fd, HEADER.stopping_pause_seconds, Float64Array.of(seconds));
    }

    /**
     * A gauge that is left out becomes NaN, and a stack that is left out holds nothing.
     * @param {Record<string, number>} gauges
     * @param {Iterable<Stack>} [stacks] without them, the totals stay as they are
     */
    publish(gauges, stacks) {
        if (stacks) this.writeTotals(stacks);
        this.writeGauges(gauges);
        put(this.fd, HEADER.readings, Uint32Array.of(++this.readings));
    }

    /** @param {Record<string, number>} gauges */
    writeGauges(gauges) {
        for (const name of [...this.gauges.keys(), ...Object.keys(gauges)])
            this.gauges.set(name, name in gauges ? gauges[name] : NaN);
        const block = new Block(LAYOUT.TABLE_MOST_GAUGES * GAUGE.sizeof);
        [...this.gauges].forEach(([name, value], i) => {
            block.bytes.write(name, i * GAUGE.sizeof + GAUGE.name, GAUGE.value - 1);
            block.f64[(i * GAUGE.sizeof + GAUGE.value) / 8] = value;
        });
        put(this.fd, HEADER.gauges, block.bytes);
    }

    /** @param {Iterable<Stack>} stacks */
    writeTotals(stacks) {
        const live = this.merge(stacks);
        this.givePlaces(live);
        const block = new Block(this.places.size * TOTAL.sizeof);
        for (const [hash, place] of this.places) {
            const { bytes, variance, samples } = live.get(hash) || NOTHING;
            const at = place * TOTAL.sizeof;
            block.f64[(at + TOTAL.hash) / 8] = hash;
            block.f64[(at + TOTAL.live_bytes) / 8] = bytes;
            block.f64[(at + TOTAL.variance) / 8] = variance;
            block.f64[(at + TOTAL.live_samples) / 8] = samples;
        }
        put(this.fd, LAYOUT.Table.totals, block.bytes);
        put(this.fd, HEADER.stack_count, Uint32Array.of(this.places.size));
        put(this.fd, HEADER.dropped, Uint32Array.of(this.dropped));
    }

    /**
     * @param {Iterable<Stack>} stacks
     * @returns {Map<number, Stack>} the sums of those that the table cannot tell apart, by hash
     */
    merge(stacks) {
        const merged = new Map();
        this.hashesOfNodes.clear();
        const room = new Block(STACK.sizeof);
        for (const stack of stacks) {
            const hash = hashOf(this.encode(stack, room).u32);
            this.hashesOfNodes.set(stack.node, hash);
            const known = merged.get(hash) || NOTHING;
            merged.set(hash, {
                kind: stack.kind,
                frames: stack.frames,
                bytes: known.bytes + stack.bytes,
                variance: known.variance + stack.variance,
                samples: known.samples + stack.samples,
            });
        }
        return merged;
    }

    /** @param {Map<number, Stack>} live */
    givePlaces(live) {
        const empty = [...this.places].filter(([hash]) => !live.has(hash));
        for (const [hash, stack] of live) {
            if (this.places.has(hash)) continue;
            const former = this.places.size >= KEPT_STACKS ? empty.pop() : undefined;
            const place = former ? former[1] : this.places.size;
            if (former) this.places.delete(former[0]);
            if (place < LAYOUT.TABLE_MOST_STACKS) this.writeStack(place, hash, stack);
            else this.dropped++;
        }
    }

    /**
     * @param {number} place
     * @param {number} hash
     * @param {Stack} stack
     */
    writeStack(place, hash, stack) {
        const at = LAYOUT.Table.stacks + place * STACK.sizeof;
        const { bytes } = this.encode(stack, new Block(STACK.sizeof));
        put(this.fd, at + STACK.hash, Float64Array.of(hash));
        put(this.fd, at, bytes.subarray(0, STACK.hash));
        this.places.set(hash, place);
    }

    /**
     * @param {Stack} stack
     * @param {Block} room becomes its TableStack, but for the hash
     */
    encode(stack, room) {
        const depth = Math.min(stack.frames.length, LAYOUT.TABLE_MOST_FRAMES);
        room.u32.fill(0);
        for (let i = 0; i < depth; i++) {
            const at = STACK.frames + i * LAYOUT.TableFrame.sizeof;
            room.u32[(at + LAYOUT.TableFrame.name) / 4] = this.nameOf(stack.frames[i]);
            room.u32[(at + LAYOUT.TableFrame.place) / 4] = stack.frames[i].line;
        }
        room.u16[STACK.depth / 2] = depth;
        room.u16[STACK.kind / 2] = stack.kind;
        return room;
    }

    /**
     * @param {import('./types').Frame} frame
     * @returns {number} the offset of its name, or 0 if there is no room
     */
    nameOf({ name, url }) {
        const key = `${name}\0${url}`;
        const known = this.names.get(key);
        if (known) return known;
        const offset = this.nameBytes;
        if (offset + LAYOUT.TABLE_LONGEST_NAME > LAYOUT.TABLE_NAME_BYTES) {
            this.dropped++;
            return 0;
        }
        const record = nameRecord(name || '(anonymous)', fileOf(url));
        put(this.fd, LAYOUT.Table.names + offset, record);
        this.nameBytes += Math.ceil(record.length / NAME_ALIGNMENT) * NAME_ALIGNMENT;
        this.names.set(key, offset);
        return offset;
    }
}

const NOTHING = { bytes: 0, variance: 0, samples: 0 };

/**
 * @param {string} name
 * @param {string} file
 */
function nameRecord(name, file) {
    const record = Buffer.alloc(LAYOUT.TABLE_LONGEST_NAME);
    record[0] = LAYOUT.TABLE_JAVASCRIPT;
    record[1] = LAYOUT.TABLE_BY_PATH;
    let end = 2;
    end += record.write(name.split('\0')[0], end, record.length / 4) + 1;
    end += record.write(file.split('\0')[0], end, record.length - end - 2) + 1;
    return record.subarray(0, end + 1); // with an empty module
}

/**
 * @param {string} folder
 * @returns {number | null} a descriptor of the native tracker's table, if this process has one
 */
function openNative(folder) {
    try {
        return fs.openSync(pathOf(folder, 'native'), 'r+');
    } catch (absent) {
        return null;
    }
}

/** @param {number | null} nativeFd */
function raiseForcing(nativeFd) {
    const forcing = new Uint32Array(1);
    if (nativeFd === null || !fs.readSync(nativeFd, forcing, 0, 4, HEADER.forcing)) return;
    forcing[0]++;
    put(nativeFd, HEADER.forcing, forcing);
}

/**
 * @param {Table} table
 * @param {string} folder
 * @param {string} kind
 */
function removeTable(table, folder, kind) {
    put(table.fd, HEADER.language, Uint32Array.of(0));
    fs.closeSync(table.fd);
    try {
        remove(pathOf(folder, kind));
    } catch (held) {
        // On Windows a virus scanner may have it open. Without its language it is not read.
    }
}

module.exports = { LAYOUT, Table, fileOf, goBy, openNative, pathOf, raiseForcing, removeTable };
