#!/usr/bin/env bats
# Slow: each leak needs some seconds to show.
# shellcheck disable=SC2016 # quoted for jq
load common
load python
load attach

write_leak() {
    cat >leak.py <<'END'
import ctypes, os, random, sys, time
latest, audit, libc = {key: bytes(8000) for key in range(2000)}, [], ctypes.CDLL(None)
began = print("ready", flush=True) or time.monotonic()
for n in range(20000):
    latest[random.randrange(2000)] = bytes(8000)
    audit.append(bytes(2500))
    try:
        os.stat("/nowhere")
    except FileNotFoundError:
        time.sleep(max(began + n / 300 - time.monotonic(), 0))
END
}

@test "a running Python gives its holder, and not a cache that only replaces its entries" {
    needs_python && write_leak
    running leak "$PYTHON" leak.py
    visit plain "$PID" --duration 1s
    lacks "/proc/$PID/maps" soak
    visit sites "$PID" --sites --duration 7s --extend 20s
    says sites.err 'pauses it for a few milliseconds'
    holds '.runs[0] | .verdict == "growth" and .unseen == [] and .holders[0].path == ["module __main__", "audit"] and
        ([.holders[].path[-1]] | index("latest") | not) and ([.sites[] | .frames[.lead].line] | index(6))' sites.json
    eventually not has_thread "$PID" soak
    diff - leak.log <<<ready
}

@test "after kill -9 nothing of soak's runs in a Python or is left on disk, and a second visit works" {
    needs_python && write_leak
    running leak "$PYTHON" leak.py
    killed_visit "$PID" has_table "$PID"
    folder=$(grep -o '.*/\.soak-[^/]*' table)
    eventually not has_thread "$PID" soak
    eventually test ! -e "$folder"
    not has_table "$PID"
    visit again "$PID" --heap --duration 7s --extend 20s
    holds '.runs[0] | .series.live_heap_bytes.verdict == "growth" and .unseen == []' again.json
    [ "$(grep -c 'r-xp.*soak-sites' "/proc/$PID/maps")" = 1 ]
    diff - leak.log <<<ready
}

@test "a Python that only waits is entered, and its wait goes on" {
    needs_python
    running wait "$PYTHON" -c 'import signal; print("ready", flush=True); signal.pause(); print("woke")'
    visit wait "$PID" --sites --duration 1s
    holds '.runs[0].series.live_heap_bytes.last > 100000' wait.json
    diff - wait.log <<<ready
}

@test "a user who may not debug a process is told so, and it is still judged from outside" {
    [ "$(id -u)" = 0 ] || skip "needs root"
    needs_python && write_leak
    running leak "$PYTHON" leak.py
    chmod 777 . && cp "$SOAK" ./soak
    setpriv --reuid 65534 --regid 65534 --clear-groups ./soak watch --json --pid "$PID" --sites --duration 1s >out 2>err || true
    says err 'it belongs to another user. Run soak as that user, or as root'
    holds '.runs[0].series.rss.last > 1e7'
}

@test "--log reads steps and series from the end of a file, through a rename and a truncation" {
    cat >job <<'END'
for ((step = 101; ; step++)); do
    echo "epoch $step queue $((step * 1000))" >>job.log
    ((step != 120)) || mv job.log job.log.1
    ((step != 150)) || { sleep 0.3 && : >job.log; }
    ((step != 160)) || exec sleep 60
    sleep 0.02
done
END
    echo 'epoch 99999 queue 1' >job.log
    background bash -c 'sleep 1; exec bash job'
    soak watch --json --pid "$PID" --log job.log --step-regex 'epoch (\d+)' --pattern 'queue (?<queue>\d+)' --duration 6s >out || true
    holds '.runs[0] | .steps == 160 and .series.queue.last == 160000 and .series.queue.first > 100000'
    exits 2 soak watch --pid "$PID" --log absent.log --step-regex 'epoch (\d+)'
    says err 'absent.log is not there'
}

@test "small objects count in a visit's live heap, and a Python that calls exec is entered again" {
    needs_python
    cat >again.py <<'END'
import os, sys, time
kept = []
print("ready", flush=True)
if len(sys.argv) < 2:
    time.sleep(2), os.execv(sys.executable, [sys.executable, "again.py", "leak"])
for n in range(30000):
    kept.append([str(n + i) for i in range(20)]), time.sleep(0.002)
END
    running again "$PYTHON" again.py
    visit again "$PID" --sites --duration 10s --extend 20s
    holds '.runs[0] | .series.live_heap_bytes.per_second > 0.6 * .series.private.per_second and .holders[0].path[-1] == "kept"' again.json
}
