#!/usr/bin/env bats
# A run that did not do its work is never a pass, and the workload is neither harmed nor obeyed.
# shellcheck disable=SC2016 # quoted for an inner shell
load common
load gate

HOG=$PROGRAMS/hog
AS_NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

@test "a daemon that crashes or fails is a failure, and a crash behind a living command is told" {
    exits 3 soak watch --duration 30s -- sh -c 'sh -c "sleep 0.5; kill -SEGV \$\$" & sleep 30 & exit 0'
    says out "a process that it left running died of signal 11"
    exits 3 soak watch --json -- "$HOG" daemon sleep 1.5 exit 7
    holds '.runs[0] | .ended == "failed" and .exit_code == 0'
    soak watch --json -- sh -c '(sh -c "sleep 0.1; kill -SEGV \$\$" & echo $! >orphan)
        while [ -e /proc/$(cat orphan) ]; do sleep 0.1; done; sleep 0.3' >out || true
    holds '.runs[0] | .ended == "completed" and (.warnings | add | contains("signal 11"))'
}

@test "a daemon that fails as it starts is a failure, and the end of a pipeline is not" {
    exits 3 soak watch --duration 1h -- "$HOG" daemon sleep 0.3 exit 1
    says out "a process that it left running failed with exit code 1"
    soak watch --json -- sh -c '"$0" sleep 0.1 exit 1 & exit 0' "$HOG" >out || true
    holds '.runs[0].ended == "completed"'
}

@test "a daemon that is killed while its workers serve on gets a warning" {
    soak watch --json --duration 2s -- setsid -f sh -c 'sleep 30 & sleep 0.5; kill -9 $$' >out || true
    holds '.runs[0] | .ended == "duration" and (.warnings | add | contains("signal 9"))'
    exits 3 soak watch --json -- setsid -f sh -c 'sleep 0.5; kill -9 $$'
    holds '.runs[0].warnings | tojson | contains("background") | not'
}

@test "a lost run is an error in JUnit, and check exits 4" {
    background "$SOAK" watch --duration 1h -- sleep 30
    eventually shows '.runs[0].series.rss.count > 40'
    kill -9 "$PID"
    wait "$PID" || true
    exits 4 soak check
    soak report --out report || true
    says report/junit.xml "<error"
}

@test "a scenario that never leaves setup fails, and has no verdict on memory" {
    for setup in 'while true do end' 'soak.sleep(0.5) error("no data")' 'soak.sleep(0.5) os.exit(0)'; do
        echo "return soak.scenario { setup = function() $setup end, epoch = function() end }" >setup.lua
        exits 3 soak run --json --duration 1s setup.lua
        holds '.runs[0] | .ended == "failed" and .verdict == null and (.summary | contains("first epoch"))'
        exits 3 soak check
    done
}

@test "a scenario that never finishes an epoch fails" {
    echo 'return soak.scenario { epoch = function() soak.sleep(30) end }' >hang.lua
    exits 3 soak run --duration 2s hang.lua
    says out "before its first epoch was over"
    exits 3 soak check
    echo 'return soak.scenario { epoch = function() soak.sleep(0.5) os.exit(0) end }' >quit.lua
    exits 3 soak run quit.lua
    says out "it exited in its first epoch"
}

@test "a scenario that exits between its epochs is not said to have run out of time" {
    cat >quit.lua <<END
return soak.scenario { epochs = 1000, duration = "1h", teardown = function() end,
  epoch = function(_, epoch) soak.sleep(0.01) if epoch == 20 then os.exit(0) end end }
END
    soak run quit.lua --json >out || true
    holds '.runs[0] | .ended == "completed" and (.steps | below(21))'
}

@test "an attached service that ends before its time gets a warning" {
    gate_opens_when sampled 1
    background cat gate
    soak watch --pid "$PID" --duration 1h >out || true
    says out "before the 1 h"
    background sleep 60
    exits 0 soak watch --pid "$PID" --duration 1s --extend 20s
    lacks out "before the"
}

@test "output that could not be written is reported" {
    code=0
    soak watch --json -- sh -c 'seq 1000 >&2; sleep 0.5' >out 2>/dev/full || code=$?
    [ "$code" = 4 ]
    holds '.runs[0].warnings | add | contains("3.8 KiB") and contains("No space left")'
    soak watch -- seq 1000 >/dev/full 2>err || true
    says err "of the program's output could not be written"
}

@test "a workload that changes user reaches its FIFO and the tracker, and other users cannot" {
    [ "$(id -u)" = 0 ] || skip "needs root, to become another user"
    chmod 755 . && mkdir -m 755 tmp
    background env TMPDIR="$PWD/tmp" "$SOAK" watch --json --sites -- "${AS_NOBODY[@]}" sh -c 'echo step=1 >$SOAK_PROGRESS; echo up; exec sleep 30' >out 2>err
    eventually shows '.runs[0] | .steps == 1 and .output == "up\n"'
    secret=$(basename tmp/.soak-*/*)
    exits 1 "${AS_NOBODY[@]}" find tmp -type p
    lacks out SOAK_PROGRESS
    ps -eww -o args >arguments
    lacks arguments "$secret"
}

@test "no note changes how a run is judged" {
    exits 0 soak watch --expect growth --max-memory 40MiB -- sh -c '
        for key in load_failed load sites out_of_memory; do echo "note.$key=no" >$SOAK_PROGRESS; done
        exec "$0" leak 25 9' "$HOG"
}

@test "secrets in a command, its options, its tags and its output are stored nowhere" {
    cat >secret.lua <<'LUA'
return soak.scenario { options = { api_key = { "", "the key" } }, env = { DB_PASSWORD = "madeup 1'x", PLAIN = "quite-plain" },
  command = { "sh", "-c", 'echo "$DB_PASSWORD" "$SOAK_OPTION_API_KEY"; echo "note.seen=$DB_PASSWORD" >$SOAK_PROGRESS; ps -eww -o args >arguments' } }
LUA
    soak run secret.lua --set 'api_key=madeup2$y z' --tag 'deploy_token=madeup3' --tag 'url=https://me:madeup4@example.org' --report first >/dev/null 2>&1 || true
    says first/report.json '"api_key": "[redacted]"'
    lacks arguments quite-plain
    soak watch --report second --load "true --token 'madeup5 madeup6'" -- echo --password 'madeup7!x' --token='madeup8 $y' >/dev/null 2>&1 || true
    says second/report.json "--password '[redacted]'"
    trace memory.csv 100 10
    exits 0 soak import memory.csv --tag secret=madeup9
    for place in first second soak.db; do lacks $place madeup; done
}

@test "no part of a secret is stored when it holds another, is cut short, or is set in the command" {
    export A_TOKEN=prefix B_TOKEN=prefixmadeup1 C_TOKEN=madeup2-and-so-on D_KEY=$'first line\nmadeup3'
    for script in 'echo "$B_TOKEN"' 'printf "%990s%s\n" "" "$C_TOKEN"' 'echo "$D_KEY"; seq 39' 'echo "$TOKEN_PROD"'; do
        soak watch --json -- env TOKEN_PROD=madeup4 sh -c "$script" >out 2>err || true
        says err madeup
        holds '.runs[0].output | contains("[redacted]") and (contains("madeup") | not)'
    done
    lacks soak.db madeup
}
