#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for an inner shell
load common

scenario() { echo "return soak.scenario { $2 }" >"$1.lua"; }

@test "prepare runs before each variant, unmeasured, with a folder that is kept" {
    scenario s 'prepare = [[echo $SOAK_VARIANT >>"$SOAK_WORK/log"; cp "$(command -v sleep)" "$SOAK_WORK/nap"; "$HOG" hold 200]],
        env = { HOG = "'"$PROGRAMS"'/hog", LOG = "{work}/log" }, command = { "{work}/nap", "60" }, duration = "1.5s",
        variants = { { name = "one" }, { name = "../two", command = { "sh", "-c", [[cp "$LOG" seen; exec sleep 60]] } } }'
    exits 0 soak run s.lua --json --jobs 2
    holds '.runs | length == 2 and all(.series.private.peak | below(20e6))'
    exits 0 soak run "$PWD/./s.lua" --variant ../two
    [ "$(cat seen)" = $'../two\n../two' ]
    [ "$(find "$SOAK_CACHE" -mindepth 1 -maxdepth 1 | wc -l)" = 2 ]
}

@test "a prepare that fails is a failed run with its output, and the others go on" {
    scenario s 'command = { "sleep", "60" }, duration = "1s", variants = {
        { name = "bad", prepare = { "sh", "-c", "echo no such release for $1; exit 7", "--password", "swordfish" }, command = { "touch", "started" } },
        { name = "good" } }'
    exits 3 soak run s.lua --report r
    says out "\`prepare\` command failed with exit code 7"
    shows '.runs | .[0].ended == "failed" and (.[0].output | contains("no such release")) and .[1].verdict == "stable"'
    says r/junit.xml '<error'
    lacks r swordfish
    [ ! -e started ]
}

@test "an interruption ends a prepare, and starts nothing" {
    scenario s 'prepare = [[trap "touch tidied" TERM; echo $$ >inner; sleep 60 & wait]], command = { "touch", "started" }'
    background "$SOAK" run s.lua
    eventually test -s inner
    kill -TERM "$PID"
    wait "$PID" || code=$?
    [ "$code" = 143 ]
    gone "$(cat inner)"
    [ -e tidied ]
    [ ! -e started ]
}

@test "a variant that lacks a program is skipped, and counts as an unexpected inconclusive does" {
    scenario s 'requires = "sh", command = { "sleep", "60" }, duration = "1s", variants = {
        { name = "exotic", requires = { "no-such-tool" }, prepare = "touch started", expect_ended = "completed" },
        { name = "plain" } }'
    exits 125 soak run s.lua --report r
    says out "s/exotic: skipped"
    says out no-such-tool
    says r/junit.xml '<skipped'
    shows '.runs | .[0].ended == "skipped" and (.[0].summary | contains("no-such-tool")) and .[1].verdict == "stable"'
    exits 125 soak check
    [ ! -e started ]
}

@test "a scenario's fields are checked as the flags are, and a flag overrides them" {
    scenario bad 'command = { "true" }, step_regex = "("'
    exits 2 soak run bad.lua
    says err "step_regex: '('"
    scenario none 'variants = { { name = "a", command = { "true" } }, { name = "b" } }'
    exits 2 soak run none.lua
    says err "either an 'epoch' function or a 'command'"
    scenario s 'command = { "sh", "-c", "echo a 5 b 7; echo $LD_PRELOAD >preloaded; sleep 0.3" }, step_regex = [[a (\d)]], heap = true'
    soak run s.lua --json >out || true
    holds '.runs[0].steps == 5'
    says preloaded soak-sites
    soak run s.lua --json --step-regex 'b (\d)' --no-heap >out || true
    holds '.runs[0].steps == 7'
    lacks preloaded soak-sites
}
