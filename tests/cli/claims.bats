#!/usr/bin/env bats
# What soak says is what it measured, and nothing that it accepts is ignored.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

@test "a leak after a peak at start-up is growth, from its own onset and at its own rate" {
    trace peak.csv '10 + (t > 5 && t < 90) * 500 + (t > 500) * 0.3 * (t - 500)' 600
    exits 1 soak import peak.csv --json
    holds '.runs[0].series.private | (.per_second | near(307 * 1024; 0.05)) and (.onset_second | near(500; 0.02))'
    trace late.csv 't < 0.45 ? 1 + 36 * t : 17.2 + (t > 5.4) * 2.5 * (t - 5.4)' 20
    exits 1 soak import late.csv --json
    holds '.runs[0].series.private | (.onset_second | near(5.4; 0.1)) and (.per_second | near(2.5 * 1048576; 0.03))'
}

@test "a level is where memory sat, and not what was left at the exit" {
    trace model.csv 't < 4 ? 3 : t < 16 ? 60 : 3' 16.4
    exits 0 soak import model.csv
    says out "at 60 MiB"
}

@test "advice never asks for years, nor for a flag that cannot work" {
    trace flat.csv '100 + rand() * 20'
    exits 125 soak import flat.csv --tolerance 1B/h
    says out "No run of a practical length"
    trace flat.csv 100
    exits 125 soak import flat.csv --runtime go
    lacks out "--heap"
}

@test "the headline is the first to run out, and a cause accounts for the memory" {
    ulimit -n 4096
    exits 1 soak watch --json --heap --duration 5s --max-memory 700M -- python3 -c '
import os, time
fds, rows = [], []
while True:
    fds.append(os.open("/dev/null", os.O_RDONLY)); rows.append([str(i) * 2 for i in range(200)]); time.sleep(0.01)'
    holds '.runs[0] | .cause == "live-heap" and (.summary | startswith("The descriptor count"))'
}

@test "the summary fits 100 columns, folds what is at rest, and explains its brackets" {
    exits 1 soak watch --max-memory 60MiB -- sh -c '"$0" leak 20 9; echo done' "$PROGRAMS/hog"
    [ "$(wc -L <out)" -le 100 ]
    says out "Also stable: shared, fds"
    says out "in brackets has no say"
    [ "$(grep -c "private of" out)" = 1 ]
    exits 0 soak show
    [ "$(grep -c "private of" out)" = 2 ]
    lacks out "its history"
}

@test "a finished bar that is drawn again beside another counts no steps" {
    soak watch --json --step-regex '(\d+)/\d+' -- bash -c 'for epoch in 1 2 3; do
        printf "Epoch $epoch: %d/100\r" {1..100}; printf "Epoch $epoch: 100/100\nValidation: %d/20\n" {1..20}; done' >out 2>err || true
    holds '.runs[0].steps == 360'
}

@test "a group named phase marks that phase" {
    exits 1 soak watch --json --pattern '(?<phase>baseline|released)' -- python3 -c '
import time
print("baseline"); time.sleep(1)
pool = bytearray(b"x") * 60_000_000; time.sleep(1)
print("released"); time.sleep(2)'
    holds '.runs[0] | .verdict == "retained" and [.phases[].name] == ["baseline", "released"]'
}

@test "a field that the kind of scenario would ignore is refused" {
    for fields in 'command = { "true" }, setup = print' 'command = { "true" }, teardown = print' \
        'command = { "true" }, variants = { { name = "a", faults = { "closure-cycle" } } }' \
        'epoch = print, variants = { { name = "a", args = { "-v" } } }'; do
        echo "return soak.scenario { $fields }" >s.lua
        exits 2 soak run s.lua
        says err "' needs a"
    done
}

@test "a series past the limit is reported, and keeps the run from passing if it would have decided" {
    exits 125 soak watch --json --duration 1s -- bash -c 'printf "route%d=1\n" {1..250} >$SOAK_PROGRESS; echo queue_bytes=1 >$SOAK_PROGRESS; exec sleep 60'
    holds 'any(.runs[0].warnings[]; contains("`queue_bytes` was not recorded"))'
}

@test "a pattern that backtracks is dropped, and does not hold the program up" {
    soak watch --json --duration 30s --step-regex '^(\w+\s?)+(\d+)!$' -- perl -e 'print "a" x 40, " 1 ! x\n" for 1..3000' >out 2>err || true
    holds '.runs[0] | .ended == "completed" and any(.warnings[]; contains("was dropped"))'
}

@test "output that goes to a file gains no colours, unless they are forced" {
    coloured() { soak watch --step-regex 'step (\d+)' -- sh -c '[ -t 1 ] && printf "\033[1;33mstep 1\033[0m \033[J\n"' | sed -n 1p || true; }
    [ "$(coloured)" = $'step 1 \033[J' ]
    [[ $(FORCE_COLOR=1 coloured) == $'\033[1;33m'* ]]
}

@test "no field stores a secret" {
    API_TOKEN=madeup101 soak watch --name job-madeup101 --report r --load 'true -u me:madeup102' -- sh -c 'sleep 0.2' sh \
        -H 'Cookie: sid=madeup103' 'postgres://me:p@madeup104@db/shop' >out || true
    says r/report.json "job-[redacted]"
    lacks r madeup
    lacks soak.db madeup
}
