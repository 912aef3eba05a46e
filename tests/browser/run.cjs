// Usage: node run.cjs URL FILE...
// Runs the checks that each file exports on the page at URL, in turn and in one browser.
'use strict';

const assert = require('node:assert/strict');
const { Tab } = require('./chromium.cjs');

async function main(url, ...files) {
    const tab = await Tab.start();
    try {
        for (const [name, check] of files.flatMap(file => Object.entries(require(`./${file}.cjs`)))) {
            console.log(name);
            await tab.open(url);
            await check(tab, url);
            assert.deepEqual(tab.errors, []);
        }
    } finally {
        await tab.close();
    }
}

process.exitCode = 1; // unless it gets to the end
main(...process.argv.slice(2)).then(() => (process.exitCode = 0), console.error);
