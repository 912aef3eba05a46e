# shellcheck shell=bash
# Each test runs in an empty folder of its own, with $SOAK as the program under test.
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export SOAK=${SOAK:-$ROOT/build/soak}
# shellcheck disable=SC2034 # for the tests
PROGRAMS=$(dirname "$SOAK")/programs

# A pipeline fails if any part does, so a writer must not be cut short by `head` or `grep -q`.
setup() {
    set -o pipefail
    WORK=$(mktemp -d)
    cd "$WORK" || return
    export SOAK_CACHE="$WORK/a cache"
    unset SOAK_DB SOAK_PATIENCE MAKEFLAGS MAKELEVEL MFLAGS
    # The branch and the pull request of the CI job that runs these tests are not the tests' own.
    unset "${!GITHUB_@}" "${!CI_@}" "${!GIT_@}" "${!BUILDKITE_@}" "${!CIRCLE_@}" "${!BUILD_SOURCE@}" BRANCH_NAME
    unset "${!CHANGE_@}" "${!ghprb@}" "${!SYSTEM_PULLREQUEST_@}" "${!BITBUCKET_@}"
}

teardown() {
    # shellcheck disable=SC2046 # one pid a line
    [ ! -s "$WORK/pids" ] || { kill -9 $(cat "$WORK/pids"); wait $(cat "$WORK/pids"); } 2>/dev/null || true
    rm -rf "$WORK"
}

soak() { "$SOAK" "$@"; }
needs() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

needs_node() {
    local version
    version=$(node --version 2>/dev/null) || skip "node is not installed"
    version=${version#v}
    ((${version%%.*} >= 20)) || skip "node is older than 20"
}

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

# Filters may use `near` and `below`, which only a number satisfies: to jq, null < 1.
# Their `all` is false of an empty list.
# shellcheck disable=SC2016 # quoted for jq
JQ_DEFINITIONS='
    def near($want; $share): (. - $want | fabs) <= $share * ($want | fabs);
    def below($limit): type == "number" and . < $limit;
    def all: length > 0 and (map(select(not)) == []);
    def all(items; condition): [items | [condition] | all] | all;
    def all(condition): all(.[]; condition);'

# holds FILTER [FILE]: the file, or ./out, has JSON, and the filter gives answers, all of them true.
holds() {
    local answer
    answer=$(jq -n "$JQ_DEFINITIONS all(inputs; $1)" "${2:-out}") && [ "$answer" = true ] && return
    echo "not true of ${2:-out}: $1"
    jq -c '.runs[]? | {name, variant, verdict, ended, summary, remarks}' "${2:-out}"
    return 1
}

# all_as_expected FILE: a failure shows only the runs that were not.
all_as_expected() {
    jq '.runs |= map(select(.as_expected | not))' "$1" >unexpected
    holds '.runs == []' unexpected
}

# one_line TEXT: grep would take an empty text as found anywhere, and two lines as either of them.
one_line() { [[ $1 && $1 != *$'\n'* ]] || { echo "not one line of text: '$1'" && false; }; }

# unwrapped FILE: its lines, and then each summary's sentence on one line.
unwrapped() { cat "$1" && sed -z -E 's/\n {2,}/ /g' "$1"; }

# says FILE TEXT
says() {
    one_line "$2" || return
    grep -aqF -- "$2" <(unwrapped "$1") || { echo "$1 lacks: $2" && tail -n 40 "$1" && false; }
}

# lacks FILE_OR_FOLDER TEXT: there is at least one file to read, and none has the text.
lacks() {
    local code=0
    [ -n "$2" ] || { echo "no text to look for in $1" && return 1; }
    [ -n "$(find -H "$1" -type f -print -quit)" ] || { echo "$1 is no file, and holds none" && return 1; }
    grep -rqF -- "$2" "$1" || { [ $? = 1 ] && { [ -d "$1" ] || ! grep -aqF -- "$2" <(unwrapped "$1"); } && code=1; }
    [ $code = 1 ] || { echo "$1 has, or cannot be searched for: $2" && false; }
}

# background COMMAND...: starts it, sets $PID, and has teardown end it.
background() {
    "$@" 3>&- &
    PID=$!
    echo "$PID" >>"$WORK/pids"
}

# eventually COMMAND...: waits 20 s, or $WAIT_SECONDS, for it to succeed.
eventually() {
    local tries
    for ((tries = 20 * ${WAIT_SECONDS:-20}; tries > 0; tries--)); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.05
    done
    "$@"
}

# gone PID: no thread of the process is alive.
gone() {
    [[ $1 =~ ^[1-9][0-9]*$ ]] || { echo "not a pid: '$1'" && return 1; }
    ! grep -qs '^State:.[^Z]' "/proc/$1"/task/*/status || { echo "process $1 is alive" && false; }
}

# shows FILTER [ARGUMENTS...]: the filter holds of what `soak show` gives. It suits `eventually`.
shows() { soak show --json "${@:2}" >shown.json && holds "$1" shown.json; }

# trace FILE AWK_EXPRESSION [SECONDS]: private memory in MiB as a function of t, 5 times a second.
trace() {
    awk "BEGIN { print \"t,private,fds\"; srand(${SEED:-1})
        for (i = 0; i < 5 * ${3:-120}; i++) { t = i / 5; printf \"%.1f,%.0f,4\n\", t, ($2) * 1048576 } }" >"$1"
}

# shellcheck disable=SC2034 # for the tests
AWKWARD=$'a "b" \'c\',d=e/f `touch ran` $(touch ran) </title><script>x</script> 内存'

# same_under_sites COMMAND...: it succeeds, and prints the same with the probes as without.
same_under_sites() {
    "$@" >plain.txt 2>&1
    soak watch --sites --json -- "$@" >out 2>tracked.txt || true
    holds '.runs[0].exit_code == 0'
    sed '/^soak: /d' tracked.txt | diff plain.txt -
}

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
