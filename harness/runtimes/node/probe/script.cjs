// Where the code of one script came from: its file as it is, a source map, or nowhere that is known.
'use strict';

const fs = require('fs');
const { URL, fileURLToPath, pathToFileURL } = require('url');
const { SourceMap } = require('./sourcemap.cjs');

// Reading a file takes a few times its size, from the program's own allowance of memory.
const LARGEST_FILE_BYTES = 32 * 2 ** 20;

/** @typedef {import('./types').Frame} Frame */
/** @typedef {import('./types').ScriptFacts} ScriptFacts */

/**
 * @param {string} file
 * @returns {string | undefined} never of a pipe or a device, whose data is the program's
 */
function textOf(file) {
    try {
        const facts = fs.statSync(file);
        const isFit = facts.isFile() && facts.size <= LARGEST_FILE_BYTES;
        return isFit ? fs.readFileSync(file, 'utf8') : undefined;
    } catch (unreadable) {
        return undefined;
    }
}

/**
 * @param {ScriptFacts} facts
 * @param {string | undefined} text of the script's file
 */
function runsAsWritten({ length, startLine, startColumn }, text) {
    return text?.length === length && !startLine && !startColumn;
}

/**
 * A wrapper lengthens the first and last lines, and Node.js puts spaces in place of types.
 * @param {string} source that runs
 * @param {string} text of its file
 */
function keepsLines(source, text) {
    const running = source.split('\n');
    const written = text.trim()
        ? text
              .replace(/^\uFEFF/, '')
              .trimEnd()
              .split('\n')
        : [];
    return written.every(({ length }, i) =>
        i === 0 || i === written.length - 1
            ? running[i]?.length >= length
            : running[i]?.length === length,
    );
}

/**
 * @param {string} reference from a sourceMappingURL comment
 * @param {string} file of the script
 */
function loadMap(reference, file) {
    try {
        const base = pathToFileURL(file);
        if (reference.startsWith('data:')) {
            const comma = reference.indexOf(',');
            const data = reference.slice(comma + 1);
            const isBase64 = reference.slice(0, comma).endsWith(';base64');
            const text = isBase64
                ? Buffer.from(data, 'base64').toString()
                : decodeURIComponent(data);
            return new SourceMap(text, base);
        }
        const url = new URL(reference, base);
        return url.host === base.host
            ? new SourceMap(textOf(fileURLToPath(url)) ?? '', url)
            : undefined;
    } catch (unusable) {
        return undefined;
    }
}

/**
 * @param {string} file of a script
 * @returns {string} the URL of its installed package's folder, with a slash; or ''
 */
function packageOf(file) {
    const url = pathToFileURL(file).href;
    return /^.*\/node_modules\/(@[^/]+\/)?[^./][^/]*\//.exec(url)?.[0] ?? '';
}

/**
 * A package's map may lead out of it, to where its sources were when it was built. They would pass
 * for the user's own.
 * @param {string} url of a source
 * @param {string} folder from `packageOf`
 */
function keptInPackage(url, folder) {
    if (!folder || url.includes('/node_modules/')) return url;
    const [parts, own] = [url.split('/'), folder.split('/')];
    const inside = parts.slice(parts.findIndex((part, i) => part !== own[i]));
    return folder + inside.slice(inside.lastIndexOf(own[own.length - 2]) + 1).join('/');
}

class Script {
    /**
     * @param {ScriptFacts} facts
     * @param {string | undefined} text of its file
     * @param {string} [source] that runs, unless that is the text
     */
    constructor({ file, mapUrl, startLine, startColumn }, text, source) {
        const isChanged = source !== undefined;
        this.hasTrueLines = !isChanged || (!startLine && !!text && keepsLines(source, text));
        // A map that the file names describes the file, and not what was made of it.
        const hasMap = mapUrl && !(isChanged && text?.includes(mapUrl));
        this.map = hasMap ? loadMap(mapUrl, file) : undefined;
        this.package = packageOf(file);
        // Code after the map's comment is a wrapper's end. Its start has shifted the first line.
        const isWrapped =
            isChanged && !source.trimEnd().endsWith(mapUrl) && /[});]\s*$/.test(source);
        this.firstMappedLine = isWrapped && !startColumn ? 2 : 1;
        /** @type {Map<string, Frame>} */
        this.restored = new Map();
    }

    /**
     * @param {Frame} frame
     * @returns {Frame} as it is in the source, with no line if that cannot be told
     */
    restore(frame) {
        const key = `${frame.line}:${frame.column}:${frame.name}`;
        const restored =
            this.restored.get(key) ??
            this.mapped(frame) ??
            (this.hasTrueLines ? frame : { ...frame, line: 0 });
        this.restored.set(key, restored);
        return restored;
    }

    /**
     * @param {Frame} frame
     * @returns {Frame | undefined}
     */
    mapped({ name, line, column = 0, scriptId }) {
        const isTopLevel = line === 1 && column <= 0; // of a bundle, so of no one source
        if (!this.map || isTopLevel || line < this.firstMappedLine) return undefined;
        const origin = this.map.find(line - 1, column);
        if (!origin) return undefined;
        // A sample's place is the bracket that follows the function's name.
        const named = scriptId && name ? this.map.find(line - 1, column - name.length) : undefined;
        return { name: named?.name ?? name, url: keptInPackage(origin.url, this.package), line: origin.line + 1 };
    }
}

module.exports = { Script, runsAsWritten, textOf };
