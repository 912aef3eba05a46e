// What holds of a report's folder.
'use strict';

const fs = require('node:fs');

module.exports = {
    async 'a page that is sent alone shows its plots, and says why a night cannot be opened'(tab, url) {
        fs.copyFileSync('report/index.html', 'alone.html');
        await tab.open(url.replace('report/index.html', 'alone.html'));
        await tab.shows('.plot', 'private');
        await tab.click('.nights td a');
        await tab.shows('.notices', "without its folder 'runs'");
    },

    async 'without its script, a cell still opens its night'(tab, url) {
        fs.writeFileSync('report/plain.html', fs.readFileSync('report/index.html', 'utf8').replace(/<script>.*<\/script>/s, ''));
        await tab.open(url.replace('index.html', 'plain.html'));
        await tab.click('.nights td a');
        await tab.shows('h1', 'shop, commit c1');
    },
};
