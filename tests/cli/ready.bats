#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for an inner shell
load common

SERVER=$BATS_TEST_DIRNAME/server.py
FETCH='python3 -c "import sys, urllib.request as u; u.build_opener(u.ProxyHandler({})).open(sys.argv[1])"'

@test "the load starts when a port, a URL or a line says so, and what came before is start-up" {
    port=$(free_port)
    for sign in "$port" "http://127.0.0.1:$port/" '^listen'; do
        http_proxy=http://127.0.0.1:$(free_port) exits 0 soak watch --json --ready "$sign" --max-memory 500M \
            --load "$FETCH http://127.0.0.1:$port/ && sleep 2.7" -- python3 "$SERVER" "$port" 100
        holds '.runs[0] | .ended == "completed" and .verdict == "stable" and .phases[0].name == "ready"'
    done
    exits 0 soak check --json
}

@test "a server that never gets ready is a failed run, with the reason, and its load never starts" {
    port=$(free_port)
    exits 3 soak watch --ready "$port" --ready-timeout 1s --load 'touch loaded' -- "$PROGRAMS/hog" leak 20 30
    says out "It never got ready"
    says out "nothing listens there"
    exits 3 soak watch --json --ready up --duration 1s -- sleep 30
    holds '.runs[0] | .ended == "failed" and .verdict == null'
    exits 3 soak watch --ready up --load 'touch loaded' -- true
    says out "it exited before it was ready"
    background python3 "$SERVER" "$port" 0 503 >log
    eventually test -s log
    exits 3 soak watch --pid "$PID" --ready "http://127.0.0.1:$port/" --ready-timeout 2s --load 'touch loaded'
    says out "it answered 503"
    [ ! -e loaded ]
}

@test "a port that another program has fails the run before anything starts" {
    port=$(free_port)
    background python3 "$SERVER" "$port" >log
    eventually test -s log
    exits 3 soak watch --ready "$port" --report r -- touch started
    says r/junit.xml "another program has that port"
    [ ! -e started ]
    exits 2 soak watch --ready 70000 -- true
    exits 2 soak watch --ready '(' -- true
}

@test "variants that have one port take turns, and a scenario's load is not measured" {
    port=$(free_port)
    mkdir suite
    cat >suite/web.lua <<END
return soak.scenario {
  command = { "python3", "$SERVER", "$port" }, ready = $port, env = { GREETING = "hello" },
  load = [[echo \$GREETING \$SOAK_VARIANT >>loads; "$PROGRAMS/hog" hold 200 sleep 2.7]],
  variants = { { name = "a" }, { name = "b", ready = "http://127.0.0.1:$port/" } },
}
END
    exits 0 soak run suite --jobs 2 --json
    holds '.runs | length == 2 and all(.series.private.peak | below(100e6))'
    [ "$(cat suite/loads)" = $'hello a\nhello b' ]
    soak run suite --variant a --load 'touch here' >out || true
    [ -e here ]
}

@test "--fail-fast waits out warm-up from when it is ready" {
    exits 0 soak watch --duration 14s --fail-fast --ready up --max-memory 500M --json -- \
        sh -c 'sleep 7; echo up; exec "$0" leak 40 1 sleep 60' "$PROGRAMS/hog"
    holds '.runs[0].ended == "duration"'
}
