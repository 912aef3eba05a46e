// What holds of the live page while the database changes under it.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { addNight } = require('./soak.cjs');

const placeOfReader = () => ({
    order: [...document.querySelectorAll('h2')].map(each => each.textContent).filter(name => name !== 'newcomer'),
    folds: [...document.querySelectorAll('.scenario')].filter(each => !each.open).map(each => each.id),
    focus: document.activeElement.parentElement.id,
    top: document.activeElement.getBoundingClientRect().top,
});

module.exports = {
    async 'a run keeps its verdict on the page, and the reader keeps focus, scroll, folds and order'(tab) {
        await tab.shows('.scenario > summary', 'so far');
        await tab.until(() => document.querySelector('article[data-name=second] .tips i'));
        await tab.click('.scenario:has([data-name=first]) > summary');
        await tab.click('article[data-name=second] > details:last-child > summary');
        const before = await tab.run(placeOfReader);
        assert.equal(before.folds.length, 1);
        assert.ok(await tab.run(() => window.scrollY > 0 && document.activeElement.matches('summary')));

        process.kill(Number(process.env.FIRST), 'SIGTERM');
        addNight('newcomer', 'leak.csv', 'c1');
        await tab.shows('.overview', 'newcomer');
        await tab.until(() => document.querySelector('article[data-name=first]').textContent.includes('interrupted'));
        const after = await tab.run(placeOfReader);
        assert.deepEqual({ ...after, top: before.top }, before);
        assert.ok(Math.abs(after.top - before.top) < 8, `it moved from ${before.top} to ${after.top}`);
    },

    async 'a selection pauses it, and it says so'(tab) {
        await tab.run(() => window.getSelection().selectAllChildren(document.querySelector('h1')));
        await tab.shows('.notices', 'while text is selected');
        await tab.run(() => window.getSelection().removeAllRanges());
        await tab.until(() => !document.querySelector('.notices').innerText);
    },

    async 'it gives the server\'s reason when the database cannot be read'(tab) {
        fs.symlinkSync('other.db', 'next.db');
        fs.renameSync('next.db', 'served.db');
        await tab.shows('.notices', "another program's database");
        await tab.shows('h2', 'second');
    },
};
