#!/usr/bin/env bats
# Slow: each test watches a program for seconds.
# shellcheck disable=SC2016 # quoted for an inner shell
load common
load gate

HOG=$PROGRAMS/hog
at_terminal() { PATH=$(dirname "$SOAK"):$PATH python3 "$BATS_TEST_DIRNAME/terminal.py" '<ready$' "$@"; }

# It shares little: causes.bats may be running, and has tests that read the machine's total.
@test "pages that a parent and eight forks share count once" {
    exits 0 soak watch --json --ready up --load 'sleep 3' --ignore maps -- "$HOG" hold 200 share 6 fork 8 say up sleep 60
    holds '.runs[0].series | (.private.last | near(200 * 1048576; 0.1)) and (.shared.last | near(6 * 1048576; 0.1))'
    holds '.runs[0].series | .processes.last == 9 and .rss.last > 1600 * 1048576'
}

@test "a leak in an orphaned grandchild is followed, and the finding names that process" {
    exits 1 soak watch --json -- sh -c '"$0" child daemon mark leaker leak 20 3 | "$0" hold 30 drain &' "$HOG"
    holds ".runs[0] | .ended == \"completed\" and .series.private.process == \"hog (pid $(cat leaker))\""
    holds '.runs[0].remarks[0] | contains("hog (pid")'
}

@test "children that come and go cause no dip and no double count" {
    exits 0 soak watch --json --ready loaded --load 'sleep 3' --ignore commit -- python3 -c '
import os, subprocess
held = b"x" * (100 << 20)
print("loaded")
while True:
    subprocess.run(["true"])
    os.wait() if os.fork() else os._exit(0)'
    holds '.runs[0].series.private | (.peak | below(170 * 1048576)) and (.level / 1048576 | . > 90 and . < 130)'
}

@test "a process whose main thread has exited is still measured" {
    exits 1 soak watch --json -- "$HOG" thread leak 20 3
    holds '.runs[0].series | .private.last > 10 * 1048576 and .threads.last == 1'
}

@test "--pid watches a running tree, and a limit only ends the watching" {
    background "$HOG" deaf child mark inner leak 20 20
    eventually test -s inner
    cat inner >>pids
    exits 1 soak watch --pid "$PID" --max-memory 60MiB --json
    holds '.runs[0] | .name == "hog" and .ended == "memory-limit" and .series.processes.last == 2 and .signal == null'
    exits 1 soak watch --pid "$PID" --duration 1s --extend 9s
    grep -q '^State:.[SR]' "/proc/$(cat inner)/status"
    exits 2 soak watch --pid 4194999
}

@test "--pid ends with its process, and says at the start what it may not read" {
    [ "$(id -u)" = 0 ] || skip "needs root, to become another user"
    cp "$SOAK" soak-copy
    chmod 777 .
    background sleep 3.5
    exits 0 env ASAN_OPTIONS=detect_leaks=0 setpriv --reuid 65534 --regid 65534 --clear-groups ./soak-copy watch --pid "$PID" --json
    grep -E 'may not read .*maps' err
    holds '.runs[0] | .ended == "completed" and (.series | has("rss") and (has("maps") | not))'
}

@test "a load runs outside the measurement, gives the steps, and ends the run" {
    exits 0 soak watch --json --load "'$HOG' hold 100 sleep 1; echo step=500 >\$SOAK_PROGRESS" -- sleep 30
    holds '.runs[0] | .ended == "completed" and .steps == 500 and (.series.private.peak | below(10e6)) and .series.processes.peak == 1'
    exits 3 soak watch --load 'sleep 0.5; exit 7' -- sleep 30
    says out "the load failed (it exited with 7)"
}

@test "input and output pass through unchanged, and the last lines and exit code are stored" {
    seq 100000 >numbers
    exits 3 soak watch -- sh -c 'cat; until grep -qx 100000 out; do sleep 0.05; done; echo oops >&2; exit 9' <numbers
    head -n 100000 out | cmp - numbers
    says err oops
    exits 0 soak show --json
    holds '.runs[0] | .exit_code == 9 and .ended == "failed" and (.output | contains("99999\n") and contains("oops"))'
    exits 3 soak watch --json -- sh -c 'echo noise; kill -SEGV $$'
    holds '.runs[0] | .signal == 11 and .exit_code == null'
    exits 2 soak watch -- no-such-program
    says err "cannot run 'no-such-program'"
}

@test "a reader that stalls does not stall the sampling or the ceiling" {
    { soak watch --max-memory 60MiB -- sh -c 'yes | head -c 10000000 & exec "$0" leak 100 5' "$HOG" || echo $? >code; } |
        { sleep 3 && cat >/dev/null; }
    grep -xE '1|3' code # growth, or too sudden to be judged
    exits 0 soak show --json
    holds '.runs[0] | .ended == "memory-limit" and (.series.private.peak | below(100 * 1048576))'
}

@test "on a terminal, the program has the terminal, and Ctrl-Z, fg and Ctrl-C work" {
    echo 'echo $$ >inner; [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && echo "has $(tty | cut -c1-8)"; while read -r w; do echo "got-$w"; done' >echo.sh
    # Until a program has really stopped, the read that it is in may take what is typed for the shell.
    at_terminal '>soak watch -- sh echo.sh\n' '<has /dev/pts' '>one\n' '<got-one' '>\x1a' '<Stopped' '<ready$' \
        '?grep -q "^State:.T" /proc/$(cat inner)/status' \
        '>fg\n' '<echo.sh' '>two\n' '<got-two' '>\x03' '<it was interrupted' '<ready$' '>echo code=$?\n' '<code=130'
}

@test "a program that handles Ctrl-C carries on, and a closed terminal is an interruption" {
    echo 'trap "echo caught" INT; echo $$ >inner; echo started; for i in $(seq 200); do sleep 0.1; done' >trap.sh
    at_terminal '>soak watch -- sh trap.sh\n' '<started' '>\x03' '<caught'
    eventually gone "$(cat inner)"
    eventually shows '.runs[0].ended == "interrupted"'
}

@test "a scenario shows one live line on a terminal" {
    at_terminal '>soak run handle-wrap --variant fixed --duration 2s --extend 15s\n' '<\rhandle-wrap/fixed [#' '<epochs/s' '<left' '<as expected'
}

@test "signals are passed on, and soak stores its run before it ends by the signal" {
    background "$SOAK" watch --json -- sh -c 'trap "echo >usr1" USR1; trap "echo bye; exit 5" TERM; echo >up; while :; do sleep 0.05; done' >out
    eventually test -e up
    kill -USR1 "$PID"
    eventually test -e usr1
    kill -TERM "$PID"
    wait "$PID" || code=$?
    [ "$code" = 143 ]
    holds '.runs[0] | .ended == "interrupted" and .exit_code == 5 and .output == "bye\n" and .verdict'
}

@test "a closed pipe is an interruption" {
    { soak watch -- sh -c 'while :; do echo tick; sleep 0.01; done' || echo $? >code; } | head -n 1 >first
    says first tick
    [ "$(cat code)" = 141 ]
    exits 0 soak show --json
    holds '.runs[0].ended == "interrupted"'
}

@test "--step-regex reads steps promptly from buffered output and from progress bars" {
    exits 0 soak watch --json --step-regex 'epoch (\d+)' -- python3 -c '
import time
for i in range(100): print("epoch", i); time.sleep(0.01)'
    holds '.runs[0].steps == 99'
    [ "$(soak export | cut -d, -f2 | sort -u | wc -l)" -gt 10 ]
    exits 0 soak watch --step-regex '([\d,]+)/2,000' -- sh -c 'for i in 500 1,000 1,500; do printf "\r\033[1m%s\033[0m/2,000" $i >&2; sleep 0.3; done'
    [ "$(soak export | cut -d, -f2 | grep . | uniq | xargs)" = "step 500 1000 1500" ]
    exits 2 soak watch --step-regex '(' -- true
}

@test "progress lines give series, notes and phases, and an acknowledged phase is sampled" {
    exits 1 soak watch --json -- python3 -c '
import os, time
say, ack = open(os.environ["SOAK_PROGRESS"], "w", buffering=1), open(os.environ["SOAK_ACK"])
say.write("in_use_bytes=0 phase=baseline\n"); ack.readline()
pool = b"x" * (50 << 20); time.sleep(1.5)
say.write("note.why=a pool\nin_use_bytes=1024 phase=released\n"); ack.readline()'
    holds '.runs[0] | .verdict == "retained" and .notes.why == "a pool"'
    holds '.runs[0].series.private | (.retained | near(50 * 1048576; 0.1)) and .retained_in_use == 1024'
}

# This test holds the real grace period of 5 s, so it must not set SOAK_PATIENCE.
@test "limits end a whole tree, gently and then by force, with no address-space limit" {
    exits 0 soak watch --json --duration 1s --extend 20s --max-memory 1GiB -- \
        sh -c 'ulimit -v; exec "$0" deaf daemon mark inner sleep 60' "$HOG"
    holds '.runs[0] | .ended == "duration" and .output == "unlimited\n" and .seconds > 5'
    gone "$(cat inner)"
    exits 1 soak watch --json --max-memory 100MiB -- "$HOG" deaf leak 200 10
    holds '.runs[0] | .ended == "memory-limit" and .signal == 9'
}

@test "with no ceiling, a workload is stopped short of its container's limit" {
    mkdir -p cgroup/inner
    echo $((80 << 20)) >cgroup/memory.max
    echo max >cgroup/inner/memory.max
    exits 1 env SOAK_CGROUP="$PWD/cgroup/inner" "$SOAK" watch --json -- "$HOG" leak 60 5
    holds '.runs[0] | .ended == "memory-limit" and .series.private.limit == 80 * 1048576'
}

@test "a series' time to its limit uses its own limit" {
    ulimit -n 2000
    exits 1 soak watch --json -- "$HOG" fds 100 3
    holds '.runs[0].series.fds | .limit == 2000 and (.seconds_to_limit * .per_second + .last | near(2000; 0.02))'
}

@test "a kill that the cgroup counts is an OOM kill, of a child too; another kill is a failure" {
    mkdir cgroup
    printf 'oom 0\noom_kill 0\n' >cgroup/memory.events
    export SOAK_CGROUP=$PWD/cgroup
    exits 3 soak watch --json -- sh -c 'sleep 0.3; kill -9 $$'
    holds '.runs[0].ended == "failed"'
    exits 3 soak watch --json -- sh -c 'sleep 0.3; printf "oom 1\noom_kill 1\n" >cgroup/memory.events; kill -9 $$'
    holds '.runs[0].ended == "oom-killed"'
    exits 3 soak watch --json -- sh -c 'sleep 9 & sleep 0.3; printf "oom 2\noom_kill 2\n" >cgroup/memory.events; kill -9 $!; sleep 1'
    holds '.runs[0] | .ended == "oom-killed" and .exit_code == 0'
}

@test "doctor names each lack with its remedy, and makes no database" {
    exits 0 env PATH=/nonexistent "$SOAK" doctor --json
    holds '.checks | (.[] | select(.name == "memory").ok) and (.[] | select(.name == "plots").remedy | contains("gnuplot-nox"))'
    exits 0 soak doctor
    says out "OpenBLAS"
    [ ! -e soak.db ]
}

@test "a leak is growth although a wrapper lingers after it; one large allocation is not" {
    exits 1 soak watch -- sh -c '"$0" leak 40 3; sleep 0.5' "$HOG"
    exits 3 soak watch --max-memory 100MiB -- "$HOG" sleep 0.5 hold 300 sleep 2
}

@test "unreaped children are growth, and a figure reported once decides nothing" {
    exits 1 soak watch --json -- python3 -c '
import os, time
for _ in range(150): os.fork() or os._exit(0); time.sleep(0.02)'
    holds '.runs[0].series.processes.verdict == "growth"'
    exits 0 soak watch --duration 1s -- sh -c 'echo model_bytes=1000 >"$SOAK_PROGRESS"; exec sleep 60'
}

@test "a killed --pid target, and a server that leaves its load to fail, are failures" {
    background sh -c 'sleep 20 & echo $! >inner; exec sleep 30'
    eventually test -s inner
    { eventually sampled 1 && kill -9 "$(cat inner)"; } 3>&- &
    exits 3 soak watch --pid "$(cat inner)" --json
    holds '.runs[0].signal == 9'
    exits 3 soak watch --load 'sleep 1; exit 1' -- sleep 0.5
    exits 0 soak watch --load 'trap "" TERM; sleep 3; kill 0' -- sleep 30
}

@test "soak can be ended while nobody reads its output, and stores the run" {
    mkfifo pipe
    exec 4<>pipe
    background "$SOAK" watch --duration 0.5s -- sh -c 'echo $$ >inner; exec yes' >pipe
    eventually test -s inner
    eventually gone "$(cat inner)"
    kill "$PID"
    eventually gone "$PID"
    exits 0 soak show --json
    holds '.runs[0].ended == "duration"'
}

@test "a killed --pid target is a failure although its child lives on" {
    background sh -c 'sh -c "sleep 30 & echo \$! >>pids; echo \$\$ >master; wait" & exec sleep 30'
    eventually test -s master
    { eventually sampled 1 && kill -9 "$(cat master)"; } 3>&- &
    exits 3 soak watch --pid "$(cat master)" --duration 10s --json
    holds '.runs[0].signal == 9'
}

@test "a load is waited for in the background, but not its daemon" {
    soak watch --json --duration 10s --load '{ sleep 1.5; echo step=7 >$SOAK_PROGRESS; } & setsid sleep 30 &' -- sleep 30 >out || true
    holds '.runs[0] | .ended == "completed" and .steps == 7 and .seconds < 9'
}

@test "a signal that is passed on reaches a daemon, and not its workers" {
    cat >daemon.sh <<'END'
trap 'touch rotated' USR1
sleep 30 &
echo $! >worker
until [ -e finish ]; do sleep 0.05 & wait $!; done
kill $(cat worker)
END
    background "$SOAK" watch -- sh -c 'echo $$ >command; setsid sh daemon.sh &' >out 2>&1
    eventually test -s worker
    eventually test ! -e "/proc/$(cat command)"
    kill -USR1 "$PID"
    eventually test -e rotated
    sleep 0.2
    grep -q '^State:.S' "/proc/$(cat worker)/status"
    touch finish
}

@test "a phase that bears on the verdict is kept after too many others" {
    soak watch --json -- sh -c '{ seq -f phase=p%g 10050; echo phase=finishing; } >$SOAK_PROGRESS; sleep 0.3' >out || true
    holds '.runs[0].phases | length == 10001 and .[-1].name == "finishing"'
}

@test "a run that is still going passes in no report, and an older copy of it does not replace a newer" {
    background "$SOAK" watch -- sleep 30 >/dev/null 2>&1
    eventually shows '.runs[0].verdict == "stable"'
    exits 0 soak merge soak.db --db early.db
    early=$(soak show --json --db early.db | jq '.runs[0].seconds')
    eventually shows ".runs[0].seconds > $early"
    exits 0 soak merge soak.db early.db --db both.db
    shows ".runs[0].seconds > $early" --db both.db
    soak report 1 1 --out report >/dev/null || true
    says report/report.md "still running"
    says report/junit.xml "<skipped"
}

@test "the finding names the program that a launcher became, and not its larger first step" {
    exits 1 soak watch --json -- sh -c '"$0" hold 200 sleep 0.7; echo $$ >leaker; exec "$0" leak 20 4' "$HOG"
    holds ".runs[0].series.private.process == \"hog (pid $(cat leaker))\""
}
