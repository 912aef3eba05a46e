#!/usr/bin/env bats
# Slow: each function takes some seconds. tests/bench/calls.sh tries all of tests/calls.
# shellcheck disable=SC2016 # quoted for jq
load common
load python
load node

# calls FILE FUNCTION...: side by side, into FUNCTION.json.
calls() {
    for name in "${@:2}"; do
        SOAK_PYTHON=${PYTHON-} background "$SOAK" call --json --db "$name.db" "$ROOT/tests/calls/$1:$name" >"$name.json" 2>"$name.err"
    done
    # shellcheck disable=SC2046 # one pid a line
    wait $(cat pids) || true
    rm pids
}

@test "eight bytes a call are found in Python, with their line and their holder, and a cache is not" {
    needs_python
    calls cases.py leak_slot leak_malloc cache cycles leak_descriptor
    holds '.runs[0] | .verdict == "growth" and (.series.live_heap_bytes.per_step | near(8.5; 0.2)) and
        .holders[0].path == ["module cases", "kept"] and (.sites[0] | .frames[.lead].function) == "leak_slot"' leak_slot.json
    holds '.runs[0] | .cause == "native" and (.series.live_heap_bytes.per_step | near(32; 0.1))' leak_malloc.json
    holds '.runs[0] | .cause == "descriptors" and .series.fds.per_step == 1 and .steps < 1000' leak_descriptor.json
    holds '.runs[0] | .verdict == "stable" and .steps > 4096 and .phases == []' cache.json
    holds '.runs[0].series.live_heap_bytes | .verdict == "stable" and (.rules_out_per_step | below(8))' cycles.json
}

@test "an async JavaScript function's leak has its line and its holder" {
    needs_node
    calls cases.mjs leak_listener leak_race immediates
    holds '.runs[0] | .verdict == "growth" and .holders[0].path[1:] == ["bus", "_events", "never"] and
        (.sites[0] | .frames[.lead].function) == "leak_listener"' leak_listener.json
    holds '.runs[0].holders[0].path[1] == "never"' leak_race.json
    holds '.runs[0].verdict == "stable"' immediates.json
}

@test "a function that raises is a failed run, and one that is not there is named" {
    needs_python
    printf 'def broken(): 1 / 0\ndef leaves(): raise SystemExit\n' >shop.py
    SOAK_PYTHON=$PYTHON exits 3 soak call shop:leaves
    SOAK_PYTHON=$PYTHON exits 3 soak call shop:broken
    says err ZeroDivisionError
    SOAK_PYTHON=$PYTHON exits 3 soak call shop.py:absent
    says err 'shop.py has no function named absent'
    exits 2 soak call gone.py:broken
    says err 'there is no file gone.py'
    exits 2 soak call shop.py
    says err 'soak call shop.py:checkout'
}
