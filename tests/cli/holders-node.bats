#!/usr/bin/env bats
# Slow: each leak needs some seconds to show, and three snapshots take some more.
# shellcheck disable=SC2016 # quoted for jq
load common
load node
load holders

@test "ten kinds of holder are named beside a large cache" {
    needs_node
    mkdir 'my app' && cp "$LEAKS/many.mjs" 'my app' # its URL has an escape
    start many --duration 8s --extend 20s -- node 'my app/many.mjs' 1e9
    finish
    sort >expected <<'END'
module many.mjs > audit
module many.mjs > exported
module many.mjs > bus > _events > change: listeners
module many.mjs > never: promise
module many.mjs > count > samples
module many.mjs > shop > #sessions
module many.mjs > shop > carts > [*] > history
module many.mjs > shop > newest
module many.mjs > Shop > everyone
module node:internal/timers > timerListMap > [*]: timers
END
    paths many | diff expected -
    holds '.runs[0].holders | all(.language == "javascript" and (.guess | not)) and (map(.items_per_second) | max / min < 1.1)' many.json
}

@test "a program that ends by itself gets a guess, one with no room is told so, and a secret stays in" {
    needs_node
    cat >leak.cjs <<'END'
const secret = process.env.SECRET;
const table = Array.from({ length: 30000 }, (_, n) => ({ n, name: 'row ' + n }));
const tenants = (exports.tenants = { [secret]: { journal: [] } });
const began = performance.now();
function record(n) {
    tenants[secret].journal.push(new Array(500).fill(secret), table[n].n);
}
let count = 0; // by the clock, and until the probe has enough readings, however busy the machine is
(function catchUp() {
    while (count < (performance.now() - began) / 2.4) record(count++ % table.length);
    if (count < process.argv[2] || require('readings.cjs').readings() < 24) setTimeout(catchUp, 2);
})();
END
    start ends -- node leak.cjs 2500
    start tight --duration 7s --extend 20s --max-memory 110MiB -- node leak.cjs 29000
    finish
    holds '.runs[0] | .exit_code == 0 and [.holders[] | .path[-3:], .guess, .sites[0]] == [["tenants", "[*]", "journal"], true, 0]' ends.json
    holds '.runs[0] | .verdict == "growth" and .holders == [] and (.warnings | any(test("a snapshot would take about .* --max-memory")))' tight.json
    rm leak.cjs
    soak show --db ends.db >out || true
    says out 'Probably held by'
    soak report --db ends.db --out ends || true
    lacks . "$SECRET"
}

@test "no dump is left when soak is killed in the middle of a snapshot" {
    needs_node
    start killed --duration 5s --extend 20s -- node "$LEAKS/many.mjs" 1e9
    WAIT_SECONDS=60 eventually sh -c 'find tmp -name "*.hprof" -perm 600 | grep .'
    kill -9 "$PID"
    eventually sh -c '[ -z "$(ls -A tmp)" ]'
}
