// Looks places up in a source map. `module.SourceMap` would hold an array for each segment, which
// is hundreds of megabytes for a large bundle, in the process whose memory is being measured.
'use strict';

const { URL } = require('url');

const DIGITS = new Int8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].forEach(
    (digit, value) => (DIGITS[digit.charCodeAt(0)] = value),
);
const [COMMA, SEMICOLON] = Buffer.from(',;');
const SEGMENTS_PER_BOOKMARK = 1024;
// Code that is further past a segment's start is a bundler's own, and has no source.
const LONGEST_SEGMENT = 200;

/** A place in the mappings, with the segment that ends there. Lines and columns are from 0. */
class Cursor {
    offset = 0;
    line = 0;
    // The column; the source, with its line and column; and the name.
    fields = [0, 0, 0, 0, 0];
    fieldCount = 0;

    copy() {
        return Object.assign(new Cursor(), this, { fields: [...this.fields] });
    }

    /**
     * @param {string} mappings
     * @returns {boolean} false at the end
     */
    advance(mappings) {
        let code;
        while ((code = mappings.charCodeAt(this.offset)) === COMMA || code === SEMICOLON) {
            this.offset++;
            if (code === COMMA) continue;
            this.line++;
            this.fields[0] = 0;
        }
        this.fieldCount = 0;
        for (let value = 0, shift = 0; code && code !== COMMA && code !== SEMICOLON;) {
            value |= (DIGITS[code] & 31) << shift;
            shift += 5;
            if (!(DIGITS[code] & 32)) {
                this.fields[this.fieldCount++] += value & 1 ? -(value >>> 1) : value >>> 1;
                value = shift = 0;
            }
            code = mappings.charCodeAt(++this.offset);
        }
        return this.fieldCount > 0;
    }

    /**
     * @param {number} line
     * @param {number} column
     */
    isPast(line, column) {
        return this.line > line || (this.line === line && this.fields[0] > column);
    }
}

/** @typedef {{url: string, line: number, name?: string}} Origin with a name, if one starts there */

class PlainMap {
    /**
     * @param {any} json
     * @param {URL} base
     */
    constructor({ mappings, names, sources, sourceRoot }, base) {
        const root = sourceRoot ? sourceRoot.replace(/\/?$/, '/') : '';
        /** @type {string} */
        this.mappings = mappings;
        /** @type {unknown[]} */
        this.names = names ?? [];
        /** @type {string[]} */
        this.urls = sources.map((/** @type {string | null} */ source) =>
            source ? resolve(root + source, base) : '',
        );
        this.bookmarks = [new Cursor()];
        for (let count = 1, cursor = new Cursor(); cursor.advance(mappings); count++)
            if (count % SEGMENTS_PER_BOOKMARK === 0) this.bookmarks.push(cursor.copy());
    }

    /**
     * @param {number} line
     * @param {number} column
     * @returns {Origin | undefined}
     */
    find(line, column) {
        let found = this.bookmarks.filter(bookmark => !bookmark.isPast(line, column)).pop();
        if (!found) return undefined;
        for (const next = found.copy(); next.advance(this.mappings) && !next.isPast(line, column);)
            found = next.copy();
        const [start, source, sourceLine, , nameIndex] = found.fields;
        const url = found.fieldCount >= 4 && this.urls[source];
        if (!url || found.line !== line || column - start > LONGEST_SEGMENT) return undefined;
        const name = found.fieldCount === 5 && start === column && this.names[nameIndex];
        return { url, line: sourceLine, name: typeof name === 'string' ? name : undefined };
    }
}

/**
 * @param {string} reference a URL or a path
 * @param {URL} base
 */
function resolve(reference, base) {
    return /^[a-z]:[\\/]/i.test(reference) ? reference : new URL(reference, base).href;
}

class SourceMap {
    /**
     * @param {string} text throws if it is no source map
     * @param {URL} base of the sources' paths
     */
    constructor(text, base) {
        const json = JSON.parse(text);
        /** @type {{offset: {line: number, column: number}, map: unknown}[]} */
        const sections = json.sections ?? [{ offset: { line: 0, column: 0 }, map: json }];
        this.sections = sections.map(({ offset, map }) => ({
            line: offset.line,
            column: offset.column,
            map: new PlainMap(map, base),
        }));
    }

    /**
     * @param {number} line from 0, as the origin's is
     * @param {number} column
     */
    find(line, column) {
        const section = this.sections
            .filter(start => start.line < line || (start.line === line && start.column <= column))
            .pop();
        return section?.map.find(
            line - section.line,
            line === section.line ? column - section.column : column,
        );
    }
}

module.exports = { SourceMap };
