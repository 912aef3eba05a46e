#!/usr/bin/env bats
# Slow: a run passes only if it did its work, and loses nothing on the way.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

scenario() { echo "return soak.scenario { $1 }" >s.lua; }

@test "a scenario that hangs, a program that deadlocks and one that is stopped do not pass" {
    scenario 'epoch = function(_, n) if n == 2 then soak.sleep(999) end end'
    soak run s.lua --db 1.db --json --duration 4s >1.json &
    soak watch --db 2.db --json --duration 4s -- sh -c 'for n in 1 2 3; do echo step=$n >$SOAK_PROGRESS; sleep 0.1; done; exec sleep 60' >2.json &
    exits 125 soak watch --json --duration 4s -- sh -c 'kill -STOP $$'
    wait
    holds '.runs[0] | .shortfall == "stopped" and .verdict == "inconclusive" and any(.warnings[]; contains("stopped by a signal"))'
    for file in 1.json 2.json; do
        holds '.runs[0] | .shortfall == "stalled" and (.as_expected | not) and (.summary | contains("stood still"))' $file
    done
}

@test "rows that a log leaves out are no stall, and rows with the same step are" {
    { echo seconds,step,rss_mb && for t in $(seq 20) $(seq 300 320); do echo "$t,$t,100"; done; } >gap.csv
    soak import gap.csv --json >out || true
    holds '.runs[0].shortfall == null'
    { echo seconds,step,rss_mb && for t in $(seq 320); do echo "$t,$((t < 20 || t > 300 ? t : 20)),100"; done; } >still.csv
    exits 125 soak import still.csv --json
    holds '.runs[0].shortfall == "stalled"'
}

@test "a scenario that exits far short of its epochs fails" {
    scenario 'epochs = 100000, epoch = function(_, n) soak.sleep(0.01) if n == 50 then os.exit(0) end end'
    exits 3 soak run s.lua --json
    holds '.runs[0] | .ended == "completed" and .shortfall == "exited-early" and (.summary | contains("100,000 epochs"))'
}

@test "an interruption fails a planned run in check and JUnit, and ends an open one normally" {
    background "$SOAK" watch --duration 1h --report r -- sleep 99
    eventually shows '.runs[0].seconds > 2.6'
    kill "$PID" && wait "$PID" || true
    exits 125 soak check
    says out "far short of the 1 h"
    grep -E '<(failure|error|skipped)' r/junit.xml
    background "$SOAK" watch -- sleep 99
    eventually shows '.runs[0] | .id == 2 and .seconds > 2.6'
    kill "$PID" && wait "$PID" || true
    exits 0 soak check
}

@test "a hung setup keeps to the duration, and a hung teardown fails" {
    scenario 'setup = function() soak.sleep(999) end, epoch = function() end, teardown = function() end'
    exits 3 timeout 20 "$SOAK" run s.lua --json --duration 1s
    holds '.runs[0].failure == "setup"'
    scenario 'epochs = 100, epoch = function() soak.sleep(0.001) end, teardown = function() soak.sleep(999) end'
    SOAK_PATIENCE=0.02 exits 3 soak run s.lua --json --duration 1s
    holds '.runs[0] | .shortfall == "no-teardown" and .verdict == "inconclusive"'
}

@test "a load that fails, does nothing or outlasts its server gives no pass" {
    exits 3 soak watch --json --load 'sleep 2.7; exit 7' -- sleep 60
    holds '.runs[0] | .shortfall == "load-failed" and .verdict == "inconclusive"'
    exits 125 soak watch --json --load 'sleep 0.5' -- sleep 60
    holds '.runs[0].summary | contains("Check that the load did its work")'
    SOAK_PATIENCE=0.1 exits 3 soak watch --json --load 'sleep 60' -- sleep 2.7
    holds '.runs[0] | .ended == "completed" and .shortfall == "server-left"'
}

@test "workers that keep crashing fail the run" {
    printf '6.15\n%s\n' "$(uname -r)" | sort -VC || skip "before Linux 6.15, only a parent learns how its child ended"
    exits 3 soak watch --json --duration 5s -- bash -c 'ulimit -c 0; while :; do sh -c "sleep 0.8; kill -SEGV \$\$"; done 2>/dev/null'
    holds '.runs[0] | .shortfall == "workers-crashed" and any(.warnings[]; contains("crashed"))'
}

@test "an expected growth excuses running out of memory, and no other crash" {
    ulimit -c 0
    soak watch --db 1.db --json --expect growth -- sh -c '"$0" leak 10 3; echo "fatal: out of memory"; exit 1' "$PROGRAMS/hog" >1.json &
    exits 3 soak watch --json --expect growth -- sh -c '"$0" leak 10 3; kill -SEGV $$' "$PROGRAMS/hog"
    holds '.runs[0] | .verdict == "growth" and .signal == 11'
    wait $!
    holds '.runs[0] | .ended == "failed" and .as_expected' 1.json
}

@test "a script that is over in a moment is neither stable nor growth" {
    exits 125 soak watch --json -- sleep 1
    holds '.runs[0].series.private | .rule == "too-short" and .rules_out_per_second == null'
    exits 125 soak watch --json -- "$PROGRAMS/hog" leak 20 1
    holds '.runs[0].summary | contains("only start-up")'
}

@test "time in which soak was suspended is a gap, and is reported" {
    background "$SOAK" watch --json --duration 8s --max-memory 300M -- sh -c 'echo $$ >inner; exec perl -e "for (;;) { push @k, q(x) x 200000; select undef, undef, undef, 0.05 }"' >out
    eventually shows '.runs[0].seconds > 1.5'
    kill -STOP "$PID" "$(cat inner)"
    sleep 4
    kill -CONT "$(cat inner)" "$PID"
    wait "$PID" || true
    holds '.runs[0] | .verdict == "growth" and .series.private.onset_second < 1 and .series.private.per_second > 2.5e6'
    holds 'any(.runs[0].warnings[]; test("suspended for [45]"))'
}

@test "each attached process that ends is reported" {
    pids=()
    for seconds in 1 2 60; do background sleep $seconds && pids+=(--pid "$PID"); done
    soak watch --json --duration 3s "${pids[@]}" >out || true
    holds ".runs[0].warnings | any(contains(\"${pids[1]}\")) and any(contains(\"${pids[3]}\"))"
}

@test "a run that cannot be stored is saved beside the database, and merges whole" {
    background "$SOAK" watch --duration 60s -- sleep 60
    eventually shows '.runs[0].ended == "running"'
    kill "$PID" && wait "$PID" || true
    mkfifo unlock
    background sqlite3 soak.db 'BEGIN IMMEDIATE' '.shell touch locked; cat unlock' 'COMMIT'
    eventually test -e locked
    SOAK_PATIENCE=0.05 exits 4 soak watch --json --duration 1s -- sleep 60
    says err "soak merge"
    mv out run.json
    : >unlock
    wait "$PID"
    exits 0 soak merge soak.db.*.db
    shows ".runs[0] | .ended == \"duration\" and .series == $(jq .runs[0].series run.json)" 2
}
