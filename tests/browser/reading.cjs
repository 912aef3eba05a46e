// What holds of the static page and the live one alike. tests/cli/browser.bats makes their nights.
'use strict';

const assert = require('node:assert/strict');
const { addNight, rewrite } = require('./soak.cjs');

const ROW = '.nights [data-name=shop]';
const CARD = 'article[data-name=shop]';

async function showsNight(tab, commit) {
    await tab.shows('h1', `shop, commit ${commit}`);
    await tab.shows('article .plot', 'private');
}

const frameWidths = tab =>
    tab.run(() => [...document.querySelectorAll('.frames > div')].map(frame => Math.round((100 * frame.offsetWidth) / frame.parentElement.offsetWidth)));

module.exports = {
    async 'a tap on a cell opens that night, which leads back'(tab) {
        await tab.tap(`${ROW} [title*="commit c2"]`);
        await showsNight(tab, 'c2');
        await tab.click('main > p > a');
        await tab.shows('h1', 'attention');
    },

    async 'a click near a past run\'s dot opens that night'(tab) {
        await tab.click('.scenario.worse .past [title*="commit c1"]', 12);
        await showsNight(tab, 'c1');
    },

    async '"last good" opens that night'(tab) {
        await tab.shows('.overview .links a:nth-child(2)', 'Last good');
        await tab.click('.overview .links a:nth-child(2)');
        await showsNight(tab, 'c3');
    },

    async 'one click lays a regression over its last good night, with what is new'(tab) {
        await tab.click('.overview .links a');
        await tab.shows('#against .key', 'commit c5, worse');
        await tab.shows('#against .key', 'commit c3, last good');
        await tab.shows('#against pre', 'remember');
        await tab.shows('#against pre', 'sessions');
        assert.equal(await tab.run(() => document.querySelectorAll('#against path.curve').length), 2);
    },

    async 'keys reach the grid\'s cells'(tab) {
        await tab.tabTo('.nights td a');
        await tab.shows('#reading', 'commit c5: growth');
        await tab.press('ArrowLeft', 'ArrowDown');
        await tab.shows('#reading', 'commit c4: stable');
        await tab.press('ArrowUp', 'Enter');
        await showsNight(tab, 'c4');
    },

    async 'keys and taps reach a plot\'s readings, and keys its past runs'(tab) {
        await tab.tabTo(`${CARD} .tips i`);
        await tab.press('End');
        await tab.shows('#reading', '220 MiB');
        await tab.tap(`${CARD} .tips i`);
        await tab.shows('#reading', '101 MiB');
        await tab.tabTo('.past a');
        await tab.press('ArrowRight', 'Enter');
        await showsNight(tab, 'c2');
    },

    async 'keys and taps read a flame graph\'s frames, and zoom it'(tab) {
        assert.deepEqual(await frameWidths(tab), [100, 75, 25]);
        await tab.tabTo('.frames > div');
        await tab.press('ArrowDown', 'ArrowRight', 'Enter');
        await tab.shows('#reading', '25% of this graph');
        assert.deepEqual(await frameWidths(tab), [100, 0, 100]);
        await tab.press('Escape');
        assert.deepEqual(await frameWidths(tab), [100, 75, 25]);
        await tab.tap('.frames [title^=remember]');
        await tab.shows('#reading', '75% of this graph');
        assert.deepEqual(await frameWidths(tab), [100, 100, 0]);
    },

    async 'the filter leaves the runs of that name'(tab) {
        await tab.click('#filter input');
        await tab.send('Input.insertText', { text: 'WEST' });
        await tab.shows('#filter', 'Showing 1 of 3');
        const seen = await tab.run(() => [...document.querySelectorAll('[data-name], h2')].filter(each => each.checkVisibility()).map(each => (each.dataset.name ?? each.innerText).slice(-4)));
        assert.deepEqual(seen, ['west', 'west', 'west']);
    },

    async 'long names are whole on a phone'(tab) {
        await tab.resize(375, 700);
        const excess = await tab.run(() => [document.documentElement, ...document.querySelectorAll('.nights th a')].map(each => each.scrollWidth - each.clientWidth));
        assert.deepEqual(excess, [0, 0, 0, 0]);
        await tab.resize(1200, 700);
    },

    async 'a plot breaks where its log is silent, and the log shows its date'(tab) {
        await tab.shows('article[data-name$=west]', 'The log begins at 2024-03-01 10:00');
        const steps = await tab.run(() => document.querySelector('article[data-name$=west] path.curve').getAttribute('d'));
        assert.equal(steps.match(/m/g).length, 2);
    },

    async 'a copied link shows its run after a later one, and a link to no run says so'(tab, url) {
        await tab.click('.overview li > a');
        await tab.until(() => location.hash);
        const link = await tab.run(() => location.href);
        const later = addNight('shop', 'flat.csv', 'c6');
        rewrite(url);
        await tab.open(url);
        await tab.until(uuid => document.getElementById(`run-${uuid}`), later.uuid);
        await tab.open(link);
        await showsNight(tab, 'c5');
        await tab.open(`${url}#run-0123`);
        await tab.shows('body', url.startsWith('file:') ? 'Run 0123 is not in this report' : 'The database has no run 0123');
    },
};
