// Usage: node loop.cjs [untidy]
// Makes a random tensor and reshapes it, five million times. It never yields to the event loop.
'use strict';

const tf = require(process.env.SOAK_OPTION_PACKAGE ?? '@tensorflow/tfjs');

const [WIDTH, HEIGHT] = [150, 10];

function makeState() {
    const row = Array.from({ length: WIDTH * HEIGHT }, () => Math.random());
    tf.tensor2d([row]).reshape([1, WIDTH, HEIGHT]);
}

const iterate = process.argv[2] === 'untidy' ? makeState : () => tf.tidy(makeState);

for (let iteration = 1; iteration <= 5e6; iteration++) {
    iterate();
    if (iteration % 2500 === 0) console.log(`iteration ${iteration}: numTensors ${tf.memory().numTensors}`);
}
