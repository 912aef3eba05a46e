# shellcheck shell=bash
# What the tests of holders share.
# shellcheck disable=SC2034 # for the tests
LEAKS=$ROOT/tests/holders

# start NAME ARGUMENTS...: watches under --sites in the background, with ./tmp for its temporary
# files. `finish` waits, and leaves NAME.json. Such patience keeps a busy machine from thinning readings.
start() {
    mkdir -p tmp && chmod 1777 . tmp
    TMPDIR=$PWD/tmp SOAK_PATIENCE=20 background "$SOAK" watch --sites --json --db "$1.db" --max-memory 1GiB \
        --duration 90s "${@:2}" >"$1.json" 2>"$1.err"
}
# start_until_enough NAME ARGUMENTS...: from when the program prints "ready" until it prints "enough".
# It has then done the same work on any machine, which no --duration can promise.
start_until_enough() { start "$1" --ready '^ready' --load "until grep -q ^enough $1.err; do sleep 0.1; done" "${@:2}"; }
# shellcheck disable=SC2046 # one pid a line
finish() { wait $(cat pids) || true; rm pids; }

# paths NAME: its holders, one a line, with their kinds.
paths() { jq -r '.runs[0].holders[] | (.path | join(" > ")) + (if .kind then ": " + .kind else "" end)' "$1.json" | sort; }

# keeps_secret NAME: it is in no file here, nor in what is made from that run's database.
keeps_secret() {
    soak report --db "$1.db" --out "$1" >report.txt || true
    soak show --frames --db "$1.db" >show.txt || true
    says show.txt 'Held by'
    says "$1/index.html" 'What holds it'
    lacks . "$SECRET"
    [ -z "$(ls -A tmp)" ]
}
export SECRET=hunter$RANDOM$RANDOM
