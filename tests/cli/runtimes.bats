#!/usr/bin/env bats
# Slow: each leak needs some seconds to show. $GO and $BUN name other releases to test with.
# shellcheck disable=SC2016 # quoted for jq
load common
load holders
load attach

build_go() {
    needs "${GO:-go}"
    GOCACHE=$BATS_FILE_TMPDIR CGO_ENABLED=0 "${GO:-go}" build "$@" "$ROOT/tests/programs/leaks.go"
}

# rate_of PID: runtime.MemProfileRate.
rate_of() {
    local address
    address=$(nm leaks | awk '$3 == "runtime.MemProfileRate" { print $1 }')
    dd if="/proc/$1/mem" bs=8 count=1 skip=$((0x$address / 8)) status=none | od -An -td8 | tr -d ' '
}
has_rate() { [ "$(rate_of "$1")" = "$2" ]; }

@test "a static Go program gives the line that allocates, and the line that starts goroutines" {
    build_go -o leaks
    for kind in heap goroutines none; do start $kind --duration 12s -- ./leaks $kind; done
    finish
    holds '.runs[0] | .cause == "live-heap" and .unseen == [] and
        (.sites[0] | .frames[.lead] | .function == "main.work" and .line == 13 and .language == "go") and
        (.sites[0].share | near(1; 0.3))' heap.json
    holds '.runs[0] | .cause == "threads" and .series.goroutines.verdict == "growth" and
        (.sites[0] | .kind == "threads" and .frames[.lead].line == 17)' goroutines.json
    holds '.runs[0] | .verdict != "growth" and .sites == [] and .series.goroutines.peak < 12' none.json
}

@test "with no flag a small Go program is made to collect, and a stripped one is unseen" {
    build_go -o leaks && build_go -ldflags '-s -w' -o stripped
    background "$SOAK" watch --json --db stripped.db --duration 6s -- ./stripped heap >stripped.json 2>/dev/null
    soak watch --json --duration 8s --extend 20s -- ./leaks heap >out || true
    holds '.runs[0] | .series.live_heap_bytes.verdict == "growth" and .series.live_heap_bytes.first < 1e6 and .runtime == "go"'
    finish
    holds '.runs[0].unseen[0] | .runtime == "go" and (.reason | test("stripped.*without -s and -w[^.]*$"))' stripped.json
}

@test "a running Go program has its profiler put back, even after kill -9" {
    build_go -o leaks
    running leak ./leaks heap
    has_rate "$PID" 0 || skip "this Go keeps its profiler on"
    killed_visit "$PID" has_rate "$PID" 8191
    eventually has_rate "$PID" 0
    visit sites "$PID" --sites --duration 10s
    holds '.runs[0].sites[0] | .frames[.lead].line == 13' sites.json
    has_rate "$PID" 0
}

@test "Bun's live heap is read with no flag, and --sites names its holder" {
    needs "${BUN:-bun}"
    cat >leak.js <<'END'
const app = { audit: [] };
globalThis.app = app;
const row = () => Array.from({ length: 40 }, (_, n) => ({ n })), seen = new Map();
let due = 0; // by the clock, as in many.mjs
setInterval(() => {
    const now = performance.now();
    for (due = Math.max(due, now - 1000); due < now; due += 4) seen.set(app.audit.push(row()), row());
}, 3);
console.log(process.env.BUN_OPTIONS ?? 'no options');
END
    start sites --duration 8s --extend 20s -- "${BUN:-bun}" leak.js
    SOAK_PATIENCE=20 soak watch --json --duration 8s --extend 20s -- "${BUN:-bun}" leak.js >out 2>err || true
    finish
    holds '.runs[0] | .runtime == "bun" and .series.live_heap_bytes.verdict == "growth" and .unseen == []'
    says err 'no options'
    holds '[.runs[0].holders[].path] | sort == [["globalThis", "app", "audit"], ["some Map or Set"]]' sites.json
}

@test "a Ruby that keeps nothing is no growth, and is said to be unseen" {
    needs ruby
    echo 'loop { Array.new(100) { "x" * 3000 }; sleep 0.01 }' >churn.rb
    start churn --duration 5s -- ruby churn.rb
    finish
    holds '.runs[0] | .verdict == "inconclusive" and .unseen[0].runtime == "ruby" and (.series | has("live_heap_bytes") | not)' churn.json
}
