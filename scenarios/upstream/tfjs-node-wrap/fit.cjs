// Usage: node fit.cjs [EPOCHS_BETWEEN_LINES]
// The reported workload: one call of fit, for 50 million epochs. It knows nothing of tensor ids.
'use strict';

const tf = require('@tensorflow/tfjs-node');

const [ROWS, UNITS] = [50, 100];
const linesApart = Number(process.argv[2] ?? 1e5);

const model = tf.sequential();
for (let layer = 0; layer < 3; layer++) model.add(tf.layers.dense({ units: UNITS, inputShape: [UNITS] }));
model.compile({ optimizer: tf.train.adam(0.005, 0.9, 0.999), loss: tf.losses.absoluteDifference });

/**
 * @param {number} epoch
 * @param {{loss: number}} logs
 */
function onEpochEnd(epoch, { loss }) {
    if (epoch % linesApart === 0) console.log(`epoch ${epoch}: loss ${loss}`);
}

model.fit(tf.randomUniform([ROWS, UNITS]), tf.randomUniform([ROWS, UNITS]), {
    epochs: 5e7,
    shuffle: false,
    verbose: 0,
    callbacks: { onEpochEnd },
});
