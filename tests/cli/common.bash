# shellcheck shell=bash
# Each test runs in an empty folder of its own, with $SOAK as the program under test.
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export SOAK=${SOAK:-$ROOT/build/soak}
# shellcheck disable=SC2034 # for the tests
PROGRAMS=$(dirname "$SOAK")/programs

setup() {
    WORK=$(mktemp -d)
    cd "$WORK" || return
    unset SOAK_DB MAKEFLAGS MAKELEVEL MFLAGS
}

teardown() {
    # shellcheck disable=SC2046 # one pid a line
    [ ! -f "$WORK/pids" ] || kill -9 $(cat "$WORK/pids") 2>/dev/null || true
    rm -rf "$WORK"
}

soak() { "$SOAK" "$@"; }

# soak_with_fake NAME ARGUMENTS...: preloads tests/fakes/NAME.c, ahead of the sanitizer if there is one.
soak_with_fake() { LD_PRELOAD="$PROGRAMS/$1.so" ASAN_OPTIONS=verify_asan_link_order=0 "$SOAK" "${@:2}"; }

# exits CODE COMMAND...: runs it, with its output in ./out and ./err.
exits() {
    local want=$1 got=0
    shift
    "$@" >out 2>err || got=$?
    [ "$got" = "$want" ] && return
    echo "exit code $got, not $want: $*"
    jq -c '.runs[] | {name, variant, verdict, ended, summary}' out 2>/dev/null || tail -n 40 out
    tail -n 20 err
    return 1
}

# holds FILTER [FILE]: the jq filter is true of the JSON in the file, or in ./out.
holds() {
    jq -e "def near(\$want; \$share): (. - \$want | fabs) <= \$share * (\$want | fabs); $1" \
        "${2:-out}" >/dev/null && return
    echo "not true: $1"
    jq -c '.runs[]? | {name, variant, verdict, ended, summary, remarks}' "${2:-out}"
    return 1
}

says() { grep -qF -- "$2" "$1" || { echo "$1 lacks: $2" && tail -n 40 "$1" && false; }; }
lacks() { ! grep -rqF -- "$2" "$1" || { echo "$1 has: $2" && false; }; }

# background COMMAND...: starts it, sets $PID, and has teardown end it.
background() {
    "$@" 3>&- &
    PID=$!
    echo "$PID" >>"$WORK/pids"
}

# eventually COMMAND...: waits up to 20 s for it to succeed.
eventually() {
    for _ in $(seq 400); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.05
    done
    "$@"
}

gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# trace FILE AWK_EXPRESSION [SECONDS]: private memory in MiB as a function of t, 5 times a second.
trace() {
    awk "BEGIN { print \"t,private,fds\"; srand(${SEED:-1})
        for (i = 0; i < 5 * ${3:-120}; i++) { t = i / 5; printf \"%.1f,%.0f,4\n\", t, ($2) * 1048576 } }" >"$1"
}

# shellcheck disable=SC2034 # for the tests
AWKWARD=$'a "b" \'c\',d=e/f `touch ran` $(touch ran) </title><script>x</script> 内存'
