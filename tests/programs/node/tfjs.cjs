// Stands in for tfjs-node, with the insides that the probe reads. Like the real one, it counts a
// tensor until it is disposed of, and gives it a signed 32-bit id in the binding.
'use strict';

const state = { numTensors: 0, numBytes: 0, scopeStack: [] };
let nextId = Number(process.env.FIRST_ID ?? 0);

class Storage {
    set() {}
}

class Engine {
    state = state;
    registry = { tensorflow: { tensorMap: new Storage() } };

    get backend() {
        console.log('a back end was started');
        return this.registry.tensorflow;
    }

    trackTensor(made) {
        state.numTensors++;
        state.numBytes += 4 * made.size;
        state.scopeStack.at(-1)?.push(made);
    }

    disposeTensor({ size }) {
        state.numTensors--;
        state.numBytes -= 4 * size;
    }

    endScope() {
        for (const each of state.scopeStack.pop()) this.disposeTensor(each);
    }
}

class History {
    epoch = [];

    onEpochEnd(epoch) {
        this.epoch.push(epoch);
    }
}

const engine = (globalThis._tfengine = new Engine());

function tensor(size) {
    const { tensorMap } = engine.registry.tensorflow;
    tensorMap.set({}, { id: nextId++ | 0, values: null });
    tensorMap.set({}, { id: -1, values: [] }); // as one that the binding has not seen yet
    engine.trackTensor({ size, dtype: 'float32' });
}

function tidy(work) {
    state.scopeStack.push([]);
    work();
    engine.endScope();
}

/** Never yields. Each epoch uses 484 ids, and rests at some point within it. */
function fit(goesOn) {
    const history = new History();
    const nap = new Int32Array(new SharedArrayBuffer(4));
    for (let epoch = 0; goesOn(); epoch++) {
        tidy(() => {
            for (let i = 0; i < 484; i++) {
                tensor(100);
                if (i === (epoch * 97) % 484) Atomics.wait(nap, 0, 0, 10);
            }
        });
        history.onEpochEnd(epoch);
    }
}

module.exports = { History, engine, fit, tensor, tidy };
