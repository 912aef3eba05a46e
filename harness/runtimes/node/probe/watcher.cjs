// The probe's own thread. It decides when each of the program's threads is read, and writes the
// tables, so that none of that work or memory is in a heap that is being measured.
'use strict';

const { setTimeout: sleep } = require('timers/promises');
const { parentPort, workerData } = require('worker_threads');

// Most Node.js processes are over by then, and should not pay for the rest.
const FIRST_READING_MS = workerData.settings.light ? 500 : 250;

// The listener also keeps this thread's loop alive while it waits for the inspector.
parentPort?.on('message', () => {});
// A visit's files go with soak, and it must still be able to leave.
if (workerData.settings.visit) require('./rounds.cjs');
sleep(FIRST_READING_MS).then(() => new (require('./rounds.cjs').Rounds)(workerData).run());
