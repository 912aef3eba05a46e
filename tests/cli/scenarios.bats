#!/usr/bin/env bats
# Slow: it runs every scenario.
load common

# One run of the whole quick suite serves the tests of this file.
setup_file() {
    export SUITE=$BATS_FILE_TMPDIR/suite.json SUITE_DB=$BATS_FILE_TMPDIR/suite.db
    export SUITE_CODE=0
    "$SOAK" run --all --quick --jobs 2 --db "$SUITE_DB" --json >"$SUITE" 2>/dev/null || SUITE_CODE=$?
}

# of NAME/VARIANT FILTER
of() { holds "[.runs[] | select(.name + \"/\" + .variant == \"$1\")] | all($2)" "$SUITE"; }

@test "every variant of the twelve scenarios is as expected, with no GPU series on the CPU" {
    holds '([.runs[].name] | unique | length) == 12' "$SUITE"
    all_as_expected "$SUITE"
    holds 'all(.runs[]; .series | has("rss") and (has("gpu") | not))' "$SUITE"
    [ "$SUITE_CODE" = 0 ]
    of two-libraries/async-pool '.notes.capacity | contains("no GPU is used")'
}

@test "commit-creep commits 64 KiB an epoch without touching it, in the Windows reporter's terms" {
    of commit-creep/leaky '.series | .rss.verdict == "stable" and (.commit.per_step | near(65536; 0.02))'
    of commit-creep/leaky '.remarks[0] | contains("Private Bytes") and contains("Working Set")'
}

@test "lstm-graph leaks one whole graph an epoch, and unreset gradients only spoil the loss" {
    # 10 time steps of 21 matrices of 32 x 32 floats, and a gradient for each.
    of lstm-graph/cycle '.series.private.per_step | near(10 * 21 * 32 * 32 * 4 * 2; 0.1)'
    of lstm-graph/fixed '.series.loss | (.last | below(0.001)) and .last < .first / 10'
    fixed=$(jq '.runs[] | select(.name == "lstm-graph" and .variant == "fixed").series.loss.last' "$SUITE")
    of lstm-graph/unreset-gradients ".verdict == \"stable\" and .series.loss.last > 10 * $fixed"
}

@test "session-close retains its 600 x 10,000 floats, none of them in use" {
    of session-close/process-pool '.series.private | (.retained | near(24e6; 0.2)) and .retained_in_use == 0'
    of session-close/child-process '.series.processes.peak == 2 and .phases[-1].name == "released"'
}

@test "a run that is out of memory after a second and a few epochs is not stable" {
    soak run oversized-input --variant input-kept --quick --json \
        --set features=10 --set capacity=1500000 --set pause=0.3 >out 2>err || true
    holds '.runs[0] | .ended == "out-of-memory" and .verdict == "inconclusive"'
}

@test "each refused allocation names its cause, and show repeats it" {
    of two-libraries/default-pool '.summary | contains("an idle pool holds the memory")'
    of model-loop/default-pool '(.summary | contains("the live data does not fit")) and .steps >= 13'
    of model-loop/async-pool '.summary | contains("the live data does not fit")'
    exits 0 soak show oversized-input/input-kept --db "$SUITE_DB"
    says out "the live data does not fit"
}

@test "the growth that led to a refusal is told beside it, with no forecast" {
    of model-loop/async-pool '.remarks[0] | test("^Private memory.* grew .* per epoch") and (contains("its limit") | not)'
}

@test "a carried state leaks each batch's graph, and a fragmented pool grows with no tensor alive" {
    # 2 layers and 3 time steps of 21 matrices of 16 x 32 floats.
    of undetached-state/leaky '.series.in_use_bytes.per_step | near(2 * 3 * 21 * 16 * 32 * 4; 0.1)'
    of varying-batches/leaky '.cause == "fragmentation"'
    of varying-batches/leaky '.series | .in_use_bytes.peak == 0 and .reserved_bytes.peak > 10 * 128 * 256 * 384 * 4'
}

@test "--sites names the Lua line of each mistake in a script" {
    exits 0 soak run kept-loss undetached-state shape-cache varying-batches --variant leaky --quick --sites --jobs 2 --json
    for name in kept-loss:forward undetached-state:forward shape-cache:nn.zeros varying-batches:nn.uniform; do
        line=$(grep -n -m 1 "${name#*:}(" "$ROOT/scenarios/${name%:*}.lua" | cut -d: -f1)
        holds ".runs[] | select(.name == \"${name%:*}\") | first(.sites[0].frames[] | select(.language == \"lua\" and .line)).line == $line"
    done
}
