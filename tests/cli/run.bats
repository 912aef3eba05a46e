#!/usr/bin/env bats
load common

# The quick reproduction, with an earlier wrap and a lower ceiling.
SHORT=(handle-wrap --quick --set first_id=$((2147483648 - 484 * 4000)) --epochs 8000 --max-memory 200MiB)

@test "handle-wrap grows from the wrap to the ceiling, and its fix is stable" {
    exits 0 soak run "${SHORT[@]}" --json --tag night=7
    holds '.runs[0] | .verdict == "growth" and .cause == "tensors" and .ended == "memory-limit" and .signal == 15'
    holds '.runs[0].series.private | .shape == "late-onset" and (.onset_step | near(4000; 0.05))'
    holds '.runs[0].series.private | (.per_step | near(120000; 0.1)) and (.peak | below(300 * 1048576))'
    holds '.runs[1] | .verdict == "stable" and .ended == "completed" and .steps == 8000'
    holds '.runs[1] | .tags.night == "7" and .environment.seed == "1" and .environment.cpu'
    holds '.runs[1] | (.notes.kernel | startswith("OpenBLAS")) and .options.units == "100"'
}

@test "an expectation that does not hold exits 1, and the summary says what happened" {
    exits 1 soak run "${SHORT[@]}" --variant leaky --expect stable
    says out "growth, but stable was expected"
    grep -E 'flat for [0-9,]+ epochs, then grew by [0-9]+ KiB per epoch .* until the 200 MiB ceiling' <(unwrapped out)
    grep -E 'private(, after start-up)? \(MiB\)' out
}

@test "both variants reach the same loss after the wrap, and another seed does not" {
    exits 0 soak run handle-wrap --set first_id=2147480000 --epochs 200 --json --expect inconclusive --warmup 1h
    holds '.runs | map(.series.loss.last) | .[0] > 0 and .[0] == .[1]'
    loss=$(jq '.runs[1].series.loss.last' out)
    exits 125 soak run handle-wrap --variant fixed --epochs 200 --seed 2 --json --warmup 1h
    holds ".runs[0].series.loss.last | . > 0 and . != $loss"
}

@test "runs, show, export and report read a stored run back" {
    exits 0 soak run "${SHORT[@]}" --variant leaky --report first --json
    holds '.runs[0].series | .private.count > 0 and .rss.count > 0'
    mv out run.json
    for reference in 1 handle-wrap handle-wrap/leaky "$(jq -r '.runs[0].uuid' run.json)"; do
        exits 0 soak show "$reference" --json
        cmp out run.json
    done
    exits 0 soak runs
    says out "handle-wrap/leaky"
    exits 0 soak export
    says out "seconds,step,phase,rss,private,commit"
    [ "$(($(wc -l <out) - 1))" -ge "$(jq '.runs[0].series.private.count' run.json)" ]
    exits 0 soak report --out "second report/a"
    cmp first/report.json run.json
    cmp first/report.md "second report/a/report.md"
    for text in "onset: epoch" "ceiling: 200 MiB" MiB seconds; do
        says first/1-handle-wrap-leaky-private.svg "$text"
    done
    [ "$(head -c 4 first/1-handle-wrap-leaky-private.png | tail -c 3)" = PNG ]
    [ "$(sqlite3 soak.db 'PRAGMA application_id; PRAGMA user_version' | xargs)" = "1936679275 3" ]
    [ "$(sqlite3 soak.db "SELECT count(*) FROM readings WHERE series = 'rss'")" = \
        "$(jq '.runs[0].series.rss.count' run.json)" ]
}

@test "a duration ends the run, and is no failure" {
    exits 0 soak run handle-wrap --variant fixed --duration 1s --extend 20s --json
    holds '.runs[0] | .ended == "duration" and .seconds >= 1 and .steps > 0'
}

@test "a mistyped name exits 2 and suggests the nearest" {
    while IFS='|' read -r words advice; do
        # shellcheck disable=SC2086 # a list of words
        exits 2 soak $words
        says err "$advice"
    done <<'END'
rnu|Did you mean 'run'?
run handle-wrap --quik|Did you mean '--quick'?
run handle-warp|Did you mean 'handle-wrap'?
run handle-wrap --variant leeky|Did you mean 'leaky'?
run handle-wrap --set epoch=5|Did you mean 'epochs'?
run handle-wrap --expect stabel|Did you mean 'stable'?
run handle-wrap --set units=wide|is a number
run handle-wrap --epochs many|Write it as
run handle-wrap --max-memory 512|Add a unit
run handle-wrap --duration|needs a value
show --quick|a flag of 'soak run'
show|there is no database
END
    [ ! -e soak.db ]
}

@test "an error in a script gives its file and line" {
    printf 'return soak.scenario {\n  epochs = 1,,\n}\n' >syntax.lua
    exits 2 soak run syntax.lua
    says err "syntax.lua:2:"
    printf 'return soak.scenario {\n  epoch = function() end,\n  varients = {},\n}\n' >field.lua
    exits 2 soak run field.lua
    says err "field.lua:3:"
    says err "Did you mean 'variants'?"
    printf 'return soak.scenario {\n  epoch = function()\n    local _ = nn.uniform(2, 2) + nn.uniform(3, 3)\n  end,\n}\n' >late.lua
    exits 3 soak run late.lua --json
    holds '.runs[0] | .ended == "failed" and (.output | contains("late.lua:3: 2 x 2 and 3 x 3 cannot be combined"))'
}

@test "without gnuplot the run is stored and judged, and the message names the remedy" {
    exits 0 env PATH=/nonexistent "$SOAK" run handle-wrap --variant fixed --duration 1s --extend 20s --report report
    says err "apt install gnuplot-nox"
    [ "$(grep -c gnuplot-nox err)" = 1 ]
    holds '.runs[0].verdict == "stable"' report/report.json
}

@test "list, help and version describe the tool" {
    exits 0 soak list handle-wrap --json
    holds '.scenarios[0] | .name == "handle-wrap" and [.variants[].name] == ["leaky", "fixed"]'
    exits 0 soak list
    says out "ids_per_epoch=484"
    exits 0 soak run --help
    says out "soak run handle-wrap --quick"
    exits 0 soak --version
    grep -E '^soak [0-9]+\.[0-9]+' out
    exits 2 soak
}
