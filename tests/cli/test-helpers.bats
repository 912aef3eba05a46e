#!/usr/bin/env bats
# Slow: each guarded test is a run of soak call.
# The wheel's pytest marker and the npm package's assertNoLeak, around the program under test.
load common

# $TEST_RUNNERS is a node_modules folder with vitest and jest. $PYTEST replaces pytest.
TEST_RUNNERS=${TEST_RUNNERS:-$ROOT/build/runners/node_modules}
PYTEST=${PYTEST:-pytest}

# lay_out SOURCE FOLDER: makes FOLDER an installed package, and enters an empty project.
lay_out() {
    mkdir -p "$2/bin" project temporary
    cp -r "$ROOT/packaging/$1/." "$2"
    ln -s "$SOAK" "$2/bin/soak"
    export TMPDIR=$WORK/temporary
}
python_project() {
    "$PYTEST" --version >/dev/null 2>&1 || skip "pytest is not installed"
    lay_out python/soak site/soak
    cp "$ROOT"/tests/guarded/*.py project
    export PYTHONPATH=$WORK/site PYTHONDONTWRITEBYTECODE=1
}
node_project() {
    needs node
    lay_out node project/node_modules/soak
    cp "$ROOT"/tests/guarded/*js project
}
in_project() { (cd project && "$@"); }
guarded() { in_project "$PYTEST" -p soak.pytest_plugin -p no:cacheprovider --strict-markers -v -rs "$@"; }
nothing_is_left() { diff /dev/null <(find temporary project -name 'soak*' -not -path '*/node_modules/*'); }

@test "no_leak fails the parameter that leaks, with its holder, and leaves no file" {
    python_project
    find project | sort >before
    exits 1 guarded test_guarded.py -k test_parameters
    says out "test_parameters[a clean one] PASSED"
    says out "test_parameters[a leaky one] FAILED"
    says out "test_parameters[a leaky one]: growth"
    says out "module test_guarded > kept"
    find project | sort | diff before -
    nothing_is_left
}

@test "no_leak sets fixtures up once and tears them down, with the command line's options" {
    python_project
    exits 0 guarded test_guarded.py -k test_fixtures --journal "$WORK/journal"
    says out "1 passed"
    diff journal <(printf '%s\n' setup teardown)
}

@test "what pytest records of output, logs, warnings and patches is not a leak" {
    python_project
    exits 0 guarded test_guarded.py -k test_noisy
    says out "2 passed"
}

@test "no_leak runs async tests and those of unittest" {
    python_project
    exits 1 guarded test_guarded.py -k "test_async or TestOldStyle"
    says out "test_async[False] PASSED"
    says out "test_async[True]: growth"
    says out "TestOldStyle::test_clean PASSED"
    says out "TestOldStyle::test_leaky: growth"
}

@test "an async test runs on the loop of its fixtures, under pytest-asyncio and AnyIO" {
    python_project
    guarded --version --version >plugins 2>&1
    grep -q asyncio- plugins && grep -q anyio- plugins || skip "needs pytest-asyncio and AnyIO"
    exits 0 guarded test_loops.py
    says out "2 passed"
}

@test "a guarded test that fails or skips itself does the same, and says why" {
    python_project
    exits 1 guarded test_guarded.py -k "test_fails or test_skips"
    says out "1 failed, 1 skipped"
    says out "the third call went wrong"
    says out "no printer today"
}

@test "an inconclusive verdict passes under neither helper" {
    python_project
    node_project
    # A log of one second gets that verdict at once, where a slow function would take a minute.
    trace brief.csv 100 1
    for package in site/soak project/node_modules/soak; do
        rm $package/bin/soak
        printf '#!/bin/sh\nexec "%s" import --name it --db "%s/soak.db" "%s/brief.csv"\n' "$SOAK" "$WORK" "$WORK" >$package/bin/soak
        chmod +x $package/bin/soak
    done
    exits 0 guarded test_guarded.py -k test_noisy
    says out "2 skipped"
    says out "it: inconclusive"
    exits 1 in_project node -e 'require("soak").assertNoLeak("functions.mjs")'
    says err "it: inconclusive"
}

@test "the wheel's command becomes soak, with its own Python and nothing else changed" {
    needs python3
    lay_out python/soak site/soak
    python=$(python3 -c 'import sys; print(sys.executable)')
    show=(watch --no-heap -- sh -c 'env | sort >seen; grep SigIgn /proc/self/status >>seen')
    env -i PATH="$PATH" PYTHONPATH=site SOAK_PYTHON="$python" "$SOAK" "${show[@]}" >/dev/null || true
    grep -v '^SOAK_[^P]\|^SOAK_PR' seen >direct
    says direct SigIgn
    rm seen
    env -i PATH="$PATH" PYTHONPATH=site "$python" -m soak "${show[@]}" >/dev/null || true
    grep -v '^SOAK_[^P]\|^SOAK_PR' seen | diff direct -
    exits 2 env PYTHONPATH=site "$python" -m soak no-such-command
}

@test "assertNoLeak works under node:test, from ESM and CommonJS, and leaves no file" {
    node_project
    exits 1 in_project node --test --test-reporter tap node-test.mjs
    says out "ok 1 - clean"
    lacks out "not ok 1"
    says out "not ok 2 - leaky"
    says out "functions.mjs:leaky: growth"
    exits 1 in_project node -e 'require("soak").assertNoLeak("functions.mjs", "fails")'
    says err "out of paper"
    exits 1 in_project node -e 'require("soak").assertNoLeak("functions.mjs", "absent")'
    says err "absent"
    nothing_is_left
}

@test "assertNoLeak works under vitest" {
    [ -d "$TEST_RUNNERS/vitest" ] || skip "vitest is not installed"
    node_project
    exits 1 in_project env NO_COLOR=1 "$TEST_RUNNERS/.bin/vitest" run --globals vitest.test.mjs
    says out "1 failed | 1 passed"
    says err "functions.mjs:leaky: growth"
}

@test "assertNoLeak works under jest" {
    [ -d "$TEST_RUNNERS/jest" ] || skip "jest is not installed"
    node_project
    exits 1 in_project "$TEST_RUNNERS/.bin/jest" --config '{"testRegex": "jest.test.cjs"}'
    says err "1 failed, 1 passed"
    says err "functions.mjs:leaky: growth"
}
