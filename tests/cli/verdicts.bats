#!/usr/bin/env bats
load common

@test "import judges each file in order, and exits by the expectation" {
    trace leak.csv '100 + t / 2'
    trace cache.csv '100 + (t < 40 ? t : 40)'
    exits 1 soak import leak.csv cache.csv --json --tag from=ci
    holds '[.runs[] | .name + " " + .verdict + " " + .ended] == ["leak growth imported", "cache stable imported"]'
    holds '.runs[0].series.private | .shape == "steady" and (.per_second | near(524288; 0.001))'
    exits 0 soak import cache.csv
    grep -E 'no growth above [0-9.]+ KiB/s \([0-9.]+ MiB a day\)' out
    exits 0 soak import - --expect growth <leak.csv
}

@test "check judges again with other settings, and leaves the stored verdict" {
    trace leak.csv '100 + t / 2'
    exits 1 soak import leak.csv
    exits 1 soak check
    exits 0 soak check --tolerance 1MiB/s
    exits 0 soak check leak --ignore private
    exits 125 soak check 1 --warmup 5m
    says out "Log for about 3 min"
    exits 0 soak show --json
    holds '.runs[0].verdict == "growth"'
}

@test "a run too short for its tolerance is inconclusive, and says how much longer" {
    trace flat.csv 100
    exits 125 soak import flat.csv --tolerance 100KiB/h --json
    holds '.runs[0].series.private | .reason == "tolerance" and .more_seconds > 600'
    exits 2 soak import flat.csv --tolerance 5MiB
    exits 2 soak import flat.csv --ignore privte
    says err "Did you mean 'private'?"
}

@test "a second of handle-wrap foretells the wrap, and the warning changes no verdict" {
    exits 0 soak run handle-wrap --variant leaky --duration 1s --extend 20s --expect stable --json
    holds '.runs[0] | (.series.tensor_ids_total.wraps_at_step | near(4436949; 0.001)) and (.warnings | any(contains("2^31")))'
}

@test "a scenario's own settings apply, and --fail-fast stops its leak once warm-up is over" {
    cat >leak.lua <<'END'
return soak.scenario {
  epochs = 1e9, duration = "20s", max_memory = "1GiB", warmup = "500ms", ignore = "maps", expect = "growth",
  tolerance = { "1MiB/h", fds = "1000/s", threads = "1000/s", processes = "1000/s" },
  epoch = function() nn.uniform(10000); soak.sleep(0.005) end,
}
END
    exits 0 soak run leak.lua --fail-fast --json
    holds '.runs[0] | .ended == "verdict" and .seconds > 2 and .settings["tolerance.fds"] == "1000/s"'
}

@test "what a program takes as it finishes is told and not judged, also after an export" {
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 soak watch -- sh -c 'sleep 2.5; echo phase=finishing >"$SOAK_PROGRESS"; exec "$0" leak 60 0.5' "$PROGRAMS/hog"
    says out "in which the program was finishing, is not judged"
    soak export >finish.csv
    exits 0 soak import finish.csv
    sed s/finishing/working/ finish.csv >work.csv
    exits 1 soak import work.csv
}

# started FILE SECONDS MIB_PER_SECOND: climbs for a start-up of 6 s, marks the baseline, and goes on.
started() {
    awk "BEGIN { print \"seconds,step,phase,private\"
        for (i = 0; (t = i / 5) < $2; i++)
            printf \"%.1f,,%s,%.0f\\n\", t, t == 6 ? \"baseline\" : \"\",
                (t < 6 ? 30 * t : 180 + $3 * (t - 6)) * 1048576 }" >"$1"
}

@test "start-up before a baseline is not growth, however soon after it the run ends" {
    started soon.csv 6.3 0
    exits 0 soak import soon.csv --expect inconclusive
    started later.csv 9 0
    exits 0 soak import later.csv --expect stable
    awk '{ print $0 "," (NR == 1 ? "gpu_whole_device" : NR < 20 ? NR * 1e7 : "") }' later.csv >early.csv
    exits 0 soak import early.csv --expect stable
}

@test "what grows from the baseline on is not said to have been flat before it" {
    started leak.csv 20 5
    exits 1 soak import leak.csv
    says out "Private memory grew steadily by 5 MiB/s"
}

@test "a leak that ends in a refused allocation is growth, though the exit gives it back as quickly" {
    awk 'BEGIN { print "seconds,step,phase,gpu"
        for (i = 0; i < 3050; i++)
            printf "%.2f,%d,%s,%.0f\n", i / 50, i < 3025 ? i : 3025, i == 3025 ? "out-of-memory" : "",
                (600 + (i > 3000 && i <= 3025 ? 40 * (i - 3000) : 0)) * 1048576 }' >refused.csv
    exits 1 soak import refused.csv
    sed s/out-of-memory/working/ refused.csv >spike.csv
    exits 0 soak import spike.csv
}

@test "export and import give the same samples, phases and findings" {
    exits 0 soak run session-close --quick --variant process-pool --epochs 100 --json
    mv out live.json
    soak export >first.csv
    exits 0 soak import - --expect retained --json <first.csv
    soak export | cmp - first.csv
    findings='.runs[0] | [.phases, (.series[] | [.verdict, .count, .peak, .per_second, .per_step, .retained])]'
    holds '.runs[0] | .verdict == "retained" and (.phases | length) > 0'
    jq "$findings" live.json >live.txt
    jq "$findings" out | diff live.txt -
}
