#!/usr/bin/env bats
# What later versions must keep. tests/fixtures has a database of each released format, and what the
# release that wrote it showed of it. Add to those; never change them.
load common

@test "a database of each released format opens whole, and its JSON keeps every field and value" {
    for fixture in "$ROOT"/tests/fixtures/format-*.db; do
        cp "$fixture" soak.db
        exits 0 soak runs --json
        # shellcheck disable=SC2016 # quoted for jq
        jq --slurpfile was "${fixture%.db}.json" '. as $now | $was[0] | [paths(type != "object" and type != "array") as $path |
            select(any($path[]; . == "summary" or . == "remarks" or . == "warnings") | not) |
            ($now | getpath($path[:-1]) | has($path[-1])) and getpath($path) == ($now | getpath($path))]' out >kept.json
        holds 'length > 500 and all' kept.json
        for id in $(jq '.runs[].id' out); do soak export "$id"; done | diff - "${fixture%.db}.csv"
        exits 0 soak report 1 2 --out report
        cmp "$fixture" soak.db
        exits 0 soak prune --older-than 0s
        says err "kept 1 that a dashboard still lacks"
    done
}

@test "every command that gives runs has every field of the contract" {
    soak run tidy-churn --quick --variant leaky --sites --json --report report >run.json
    soak watch --json --duration 1s -- sleep 60 >watch.json
    soak export 1 | soak import - --expect growth --json >import.json
    soak show --json >show.json
    soak runs --json >runs.json
    for file in ./*.json report/report.json; do
        holds '.schema == 1 and all(.runs[]; ["id", "uuid", "name", "variant", "tags", "started", "seconds", "cpu_seconds", "steps",
            "ended", "exit_code", "signal", "verdict", "expect", "expect_ended", "series", "sites"] - keys == [])' "$file"
        holds 'all(.runs[].series[]; ["unit", "count", "first", "last", "peak", "verdict", "shape", "per_second", "per_second_low",
            "per_second_high", "per_step", "onset_second", "onset_step", "seconds_to_limit", "wraps_at_step"] - keys == [])' "$file"
    done
    holds '.runs[0].sites[0] | .per_second > 0 and .live_bytes > 0 and (["function", "file", "line", "module"] - (.frames[0] | keys) == [])' run.json
}
