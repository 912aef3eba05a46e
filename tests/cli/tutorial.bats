#!/usr/bin/env bats
# Slow: it runs the tutorial and the recipes as they are written.
# shellcheck disable=SC2016 # quoted for awk and inner shells
load common
load python

# part PAGE [HEADING]: the page, or one section of it, becomes ./part.md.
part() {
    awk -v want="## ${2-}" '/^```/ { fenced = !fenced } /^## / && !fenced { inside = $0 == want }
        inside || want == "## "' "$ROOT/docs/$1" >"$WORK/part.md"
}

# script: turns ./part.md into a shell script. A block of code after "as `FILE`:" is saved, and one
# after "before the last one of `FILE`:" is put there. The Nth command writes N.out and N.code.
script() {
    awk -v work="$WORK" '
        /^```console/ { kind = "console"; next }
        /^```./ {
            kind = "file"; count = split(before, words, "`"); file = words[count - 1]
            inserts = before ~ /before the last one of/
            print (inserts ? "{ sed \\$d " file "; cat; tail -n 1 " file "; }" : "cat") " >draft <<\\END"
            next
        }
        /^```/ { if (kind == "file") print "END\nmv draft " file; kind = ""; next }
        kind == "file" { print }
        kind == "console" && sub(/^\$ /, "") { n++; print "{ " $0 "\n} >" work "/" n ".out 2>&1; echo $? >" work "/" n ".code" }
        !kind && NF { before = $0 }' "$WORK/part.md"
}

# follow: does what ./part.md says, in the current folder.
follow() {
    script >"$WORK/script.sh"
    mkdir -p "$WORK/bin"
    printf '#!/bin/sh\nexec "$SOAK" "$@"\n' >"$WORK/bin/soak"
    chmod +x "$WORK/bin/soak"
    [ -z "${PYTHON-}" ] || ln -sf "$PYTHON" "$WORK/bin/python3"
    PATH=$WORK/bin:$PATH sh "$WORK/script.sh" </dev/null
}

exit_codes_are() { [ "$(cat "$WORK"/?.code | xargs)" = "$1" ] || { tail -n 30 "$WORK"/?.{out,code} && false; }; }

# both N TEXT: the page shows it, and the Nth command printed it.
both() {
    says part.md "$2"
    says "$1.out" "$2"
}

@test "the tutorial's commands do what it says" {
    needs_python
    part tutorial.md
    follow
    exit_codes_are '1 1 0 0 0 0 0'
    both 1 'python3: growth, but stable was expected (run 1)'
    both 2 'Held by  module __main__ > Order > total'
    both 2 "This is a function's cache"
    both 2 'shop.py:8'
    both 5 'shop/before: growth, as expected'
    both 5 'shop/after: stable, as expected'
    both 5 'shop: In variant before'
    both 6 '### shop/before: growth, as expected'
    says 6.out 'before.py:8'
    says 6.out 'Variant after rules out any growth above'
    says 7.out 'shop/after'
}

@test "the scenario that the manual writes from a bug report gives what it shows" {
    part writing-scenarios.md 'From a bug report to a scenario'
    follow
    exit_codes_are 0
    both 1 'history/reported: growth, as expected'
    both 1 'history.lua:2'
    both 1 'calls forward'
    both 1 'history/fixed: stable, as expected'
}

@test "the bisect recipe finds the commit that leaks, past one that does not build" {
    command -v git || skip "needs git"
    export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
    git init -q project
    cd project
    # commit MESSAGE STATEMENT: a server that does this 100 times a second.
    commit() {
        printf '#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n/* %s */\nint main(void) { for (;; usleep(10000)) %s; }\n' "$@" >server.c
        git add .
        git commit -qm "$1"
    }
    printf '.PHONY: all\nall:\n\tcc -O0 -fno-builtin server.c -o server\n' >Makefile
    commit first ''
    git tag v1.0
    commit broken 'no such thing'
    commit mended ''
    commit culprit 'memset(malloc(20000), 1, 20000)'
    commit later 'memset(malloc(20000), 2, 20000)'
    part recipes.md 'Finding the commit that leaks'
    follow
    exit_codes_are '0 0 0'
    says ../2.out "$(git rev-parse HEAD~) is the first"
    git checkout -q HEAD~3
    exits 125 sh ../leaks.sh
}
