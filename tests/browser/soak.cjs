// Changes the database and the report under a page that is open.
'use strict';

const { spawnSync } = require('node:child_process');

const soak = (...words) => spawnSync(process.env.SOAK, words, { encoding: 'utf8', env: { PATH: '/nonexistent' } }).stdout;

/** Imports a log as that name's next night, and gives its run. */
const addNight = (name, log, commit) => JSON.parse(soak('import', log, '--name', name, '--tag', `commit=${commit}`, '--json')).runs[0];

/** A served page needs no writing. */
const rewrite = url => url.startsWith('file:') && soak('report', '--out', 'report');

module.exports = { addNight, rewrite, soak };
