#!/usr/bin/env bats
# With no run named, report and compare cover every scenario, and say which are missing.
load common

# night NAME MIB [FLAGS...]
night() {
    [ -f "$2.csv" ] || trace "$2.csv" "$2" 30
    exits 0 soak import "$2.csv" --name "$1" --json "${@:3}"
}

# report CODE: with no plots.
report() { exits "$1" env PATH=/nonexistent "$SOAK" report --compare --out report --json; }

days_pass() { sqlite3 soak.db "UPDATE runs SET started = started - $1 * 86400"; }

@test "a regression is reported though other scenarios ran, or were merged, after it" {
    night orders 100
    night orders 300 --db one.db
    night search 100 --db two.db
    for shard in one two; do exits 0 soak merge $shard.db; done
    exits 1 soak compare
    report 1
    holds '[.runs[] | [.id, .change, .missing]] == [[2, "worse", null], [3, "inconclusive", null]]'
}

@test "a scenario that is late by its own rhythm is missing, until it is retired" {
    night weekly 100
    days_pass 7
    night weekly 100
    night "$AWKWARD" 100
    days_pass 1
    night daily 100
    report 0
    days_pass 1
    night daily 100
    exits 125 soak compare
    says out "Missing: 1."
    report 125
    holds '[.runs[].missing] == [null, "overdue", null]'
    for file in index.html report.md junit.xml; do says report/$file "It has not run lately."; done
    exits 2 soak retire dayly
    says err "Did you mean 'daily'?"
    exits 0 soak retire "$AWKWARD"
    report 0
    holds '[.runs[].name] == ["weekly", "daily"]'
    night "$AWKWARD" 100
    report 0
    holds '.runs | length == 3'
}

@test "what a stopped suite never reached is missing, in a merged database too" {
    echo 'return soak.scenario { command = { "sleep", "60" }, variants = { { name = "x" }, { name = "y" }, { name = "z" } } }' >s.lua
    exits 125 soak run s.lua --variant y --duration 100ms --json
    background "$SOAK" run s.lua >/dev/null 2>&1
    eventually shows '.runs[0].ended == "running"'
    report 0
    holds '[.runs[] | [.variant, .missing]] == [["y", null], ["x", null]]'
    kill "$PID"
    wait "$PID" || true
    mv soak.db shard.db
    exits 0 soak merge shard.db
    report 125
    holds '[.runs[] | [.variant, .id, .missing]] == [["y", 1, "not-reached"], ["x", 2, null], ["z", null, "not-reached"]]'
    says report/index.html "Its suite stopped before reaching it."
    exits 0 soak retire s/y s/z --json
    holds '.retired == ["s/y", "s/z"]'
    report 0
}
