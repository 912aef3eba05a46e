# shellcheck shell=bash
# What the tests of entering a running program share.

# running NAME COMMAND...: starts a program that prints "ready", with its output in NAME.log.
running() {
    [ "$(id -u)" = 0 ] || [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] || skip "may not debug"
    background "${@:2}" >"$1.log" 2>&1
    eventually grep -q ready "$1.log"
}

# visit NAME PID ARGUMENTS...: leaves NAME.json and NAME.err.
visit() {
    SOAK_PATIENCE=20 soak watch --json --db "$1.db" --pid "$2" "${@:3}" >"$1.json" 2>"$1.err" || true
}

# killed_visit PID COMMAND...: once the command succeeds, soak gets SIGKILL.
killed_visit() {
    local target=$1
    background "$SOAK" watch --db killed.db --pid "$target" --sites --duration 60s >killed.out 2>&1
    eventually "${@:2}"
    kill -9 "$PID"
    wait "$PID" || true
    PID=$target
}

has_table() { grep -o '/.*/tables/[0-9]*\.[a-z0-9-]*$' "/proc/$1/maps" >table; }
has_thread() { grep -qx "$2" "/proc/$1"/task/*/comm; }
not() { ! "$@"; }
