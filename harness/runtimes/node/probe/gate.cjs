// Keeps the watcher's inspector session away from the end of the process. If Node.js finds one
// connected then, it prints "Waiting for the debugger to disconnect...".
'use strict';

const { before, listen } = require('./intercept.cjs');

const IS_INSIDE = 0;
const IS_SHUT = 1;
const LONGEST_WAIT_MS = 3000;

class Gate {
    /** @param {Int32Array} cells shared by the main thread and the watcher */
    constructor(cells = new Int32Array(new SharedArrayBuffer(8))) {
        this.cells = cells;
    }

    /** For the watcher, before it connects. False if it must not. */
    enter() {
        Atomics.store(this.cells, IS_INSIDE, 1);
        if (!Atomics.load(this.cells, IS_SHUT)) return true;
        this.leave();
        return false;
    }

    /** For the watcher, after it disconnects. */
    leave() {
        Atomics.store(this.cells, IS_INSIDE, 0);
        Atomics.notify(this.cells, IS_INSIDE);
    }

    /**
     * Has the watcher disconnect before each way in which the process may end.
     * @param {() => void} askToLeave
     */
    guardEndings(askToLeave) {
        const clear = () => {
            if (!Atomics.load(this.cells, IS_INSIDE)) return;
            askToLeave();
            Atomics.wait(this.cells, IS_INSIDE, 1, LONGEST_WAIT_MS);
            Atomics.wait(this.cells, IS_INSIDE, 0, 1); // lets in the interrupt that disconnects
        };
        const shut = () => {
            Atomics.store(this.cells, IS_SHUT, 1);
            clear();
        };
        listen('exit', shut);
        listen('uncaughtExceptionMonitor', clear);
        before(process, 'reallyExit', shut);
        before(process, 'execve', clear);
        before(process, '_kill', (pid, signal) => {
            if (signal && (pid === process.pid || pid <= 0)) clear();
        });
    }
}

module.exports = { Gate };
