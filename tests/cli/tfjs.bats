#!/usr/bin/env bats
# What the Node.js probe reads of TensorFlow.js, from a stand-in for it.
load common
load node

PACKAGE=node_modules/@tensorflow/tfjs-layers

# Its source map leads out of the package, as the real one's does.
install_stand_in() {
    needs_node
    mkdir -p $PACKAGE
    { cat "$SCRIPTS/tfjs.cjs" && echo '//# sourceMappingURL=index.map'; } >$PACKAGE/index.js
    jq -n '{version: 3, sources: ["../../../tfjs-layers/src/all.ts"], names: [], mappings: ("AAAA" + ";AACA" * 99)}' >$PACKAGE/index.map
}

@test "with no flag and no steps, a fit that never yields has its wrap foretold in epochs, by each process's own ids" {
    install_stand_in
    cat >fit.cjs <<'END'
const tf = require('@tensorflow/tfjs-layers');
const { readings } = require('readings.cjs');
const keys = () => JSON.stringify([tf.engine, tf.engine.registry.tensorflow.tensorMap, tf.History.prototype].map(Object.keys));
const before = keys();
tf.fit(() => readings() < 10);
console.log('same keys', keys() === before);
END
    start one -- node fit.cjs
    FIRST_ID=1073741824 start two -- sh -c 'node fit.cjs & node fit.cjs'
    wait
    holds '.runs[0].series.tfjs_ids_total.wraps_at_step | near(4436949; 0.00001)' one.json
    holds '.runs[0].warnings | add | test("will pass 2.31.* at epoch 4,436,9.*frees no tensor")' one.json
    says one.err 'same keys true'
    lacks one.err 'back end'
    holds '.runs[0].series.tfjs_ids_total | (.peak | near(1073741824; 0.01)) and (.per_step | near(484; 0.001))' two.json
}

@test "ids are counted on past their wrap, the counts leave out what a step is still using, and the probe can leave" {
    install_stand_in
    cat >rest.cjs <<'END'
const tf = require('@tensorflow/tfjs-layers');
const probe = new (require(process.argv[2]).Tfjs)(true);
probe.follow();
tf.tensor(5);
tf.tidy(() => tf.tensor(100));
tf.tidy(() => {
    tf.tensor(100);
    tf.tidy(() => tf.tensor(100));
    console.log(JSON.stringify(probe.gauges()));
});
probe.stop();
console.log('left', [tf.engine, tf.engine.registry.tensorflow.tensorMap].flatMap(Object.getOwnPropertyNames).join());
END
    FIRST_ID=2147483647 node rest.cjs "$(dirname "$SOAK")/node/tfjs.cjs" >out
    says out '{"tfjs_tensors":1,"tfjs_bytes":20,"tfjs_ids_total":2147483650}'
    grep -x 'left state,registry' out
}

@test "tensors that are never disposed of are the cause, and each leaking line is a site, however small its tensors" {
    install_stand_in
    cat >leak.cjs <<'END'
const tf = require('@tensorflow/tfjs-layers');
require('readings.cjs').untilReadings(16, () => {
    tf.tensor(25000);
    tf.tidy(() => { for (let i = 0; i < 100; i++) tf.tensor(1000); });
    tf.tensor(1);
});
END
    start leak --sites -- node leak.cjs
    wait
    holds '.runs[0] | .cause == "tensors" and (.remarks | add | contains("never disposed of"))' leak.json
    holds ".runs[0].sites[0] | .kind == \"tensors\" and .share > 0.5 and .frames[.lead].file == \"$(pwd -P)/leak.cjs\"
        and any(.frames[]; .file == \"$(pwd -P)/$PACKAGE/src/all.ts\")" leak.json
    holds '.runs[0].sites | map(select(.kind == "tensors") | .frames[.lead].line) == [3, 5]' leak.json
}

@test "scalars account for memory by their number, and a few do not" {
    for each in 1000:tensors 10:native; do
        awk -v n=${each%:*} 'BEGIN { print "seconds,step,phase,private,live_heap_bytes,heap_size_bytes,tfjs_bytes,tfjs_tensors"
            for (t = 0; t < 120; t++) printf "%d,,,%d,9000000,30000000,%d,%d\n", t, 9e7 + 1e6 * t, 4 * n * t, n * t }' >made.csv
        exits 1 soak import --json --runtime node made.csv
        holds ".runs[0].cause == \"${each#*:}\""
    done
}

@test "a few readings of the tensors explain growth that private memory shows" {
    awk 'BEGIN { print "seconds,step,phase,private,tfjs_bytes"
        for (t = 0; t < 120; t++) printf "%d,,,%d,%s\n", t, 9e7 + 9e6 * t, t % 20 ? "" : 9000000 * t }' >made.csv
    exits 1 soak import --json --runtime node made.csv
    holds '.runs[0] | .series.tfjs_bytes.rule == "few-readings" and .cause == "tensors"'
}
