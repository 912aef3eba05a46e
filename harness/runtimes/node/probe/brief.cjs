// Spares brief processes the cost of the watcher thread. Only a thread that starts before the
// program can read a loop that never yields. So a command's first process always gets one, and
// leaves a mark if it ends soon. Later processes of that command start theirs from a timer.
'use strict';

const { closeSync, existsSync, openSync, unlinkSync } = require('fs');

const BRIEF_SECONDS = 1;
// A process that is later than this with its timer has missed readings.
const OVERDUE_SECONDS = 5;

// Taken now, before the program can replace it with a fake.
const { uptime } = process;

/** With the arguments, since `train.js --help` says nothing about `train.js --epochs 100`. */
function commandHash() {
    const command = [...process.execArgv, ...process.argv].join('\0');
    let hash = 0x811c9dc5;
    for (let i = 0; i < command.length; i++)
        hash = Math.imul(hash ^ command.charCodeAt(i), 0x01000193);
    return hash >>> 0;
}

/** @param {() => void} write */
function attempt(write) {
    try {
        write();
    } catch (unwritable) {
        // Throwing here would end the program.
    }
}

/**
 * @param {string} folder
 * @param {InstanceType<typeof import('./table.cjs').Table>} table
 * @param {() => void} launch
 */
function launchUnlessBrief(folder, table, launch) {
    const mark = `${folder}/.node-brief-${commandHash()}`;
    if (!existsSync(mark)) {
        process.on('exit', () => {
            if (uptime() < BRIEF_SECONDS) attempt(() => closeSync(openSync(mark, 'wx')));
        });
        launch();
        return;
    }
    const unmark = () => attempt(() => unlinkSync(mark));
    const onExit = () => {
        if (uptime() > BRIEF_SECONDS) unmark();
        if (uptime() > OVERDUE_SECONDS)
            attempt(() => table.setTrouble('it never yielded to its event loop. Add --heap'));
    };
    process.on('exit', onExit);
    setTimeout(() => {
        process.off('exit', onExit);
        unmark();
        launch();
    }, 1000 * BRIEF_SECONDS).unref();
}

module.exports = { launchUnlessBrief };
