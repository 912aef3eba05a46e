#!/usr/bin/env bats
# Slow: what grows, and what a runtime accounts for.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

HOG=$PROGRAMS/hog

# judged RUNTIME SECONDS NAME=EXPRESSION...: imports series that are functions of t, in MiB or as counts.
judged() {
    local names=seconds values='t' each
    for each in "${@:3}"; do
        names+=,${each%%=*}
        case ${each%%=*} in
        fds | threads | maps | processes | step | *_total) values+=", int(${each#*=})" ;;
        *) values+=", int((${each#*=}) * 1048576)" ;;
        esac
    done
    awk "BEGIN { OFS = \",\"; OFMT = \"%.0f\"; print \"$names\"; for (t = 0; t < $2; t++) print $values }" >made.csv
    soak import --json --runtime "$1" made.csv >out || true
}

@test "recordings of real programs keep their verdicts" {
    while IFS=$'\t' read -r file runtime allowed _; do
        gzip -dc "$ROOT/tests/recordings/$file" | soak import --json --runtime "$runtime" --name "$file" - >out || true
        holds ".runs[0].verdict | IN(\"$allowed\" | split(\" \")[])"
    done < <(tail -n +2 "$ROOT/tests/recordings/index.tsv")
    [ -s out ]
}

@test "under a collector, a rise that warm-up could explain is inconclusive, and one beyond it is growth" {
    judged node 120 'private=10 + t / 4'
    holds '.runs[0] | .verdict == "inconclusive" and .series.private.rule == "collector-warm-up" and (.summary | contains("Logging the heap") and contains("Log for about"))'
    exits 1 soak check --runtime python
    judged node 900 'private=10 + t / 10'
    holds '.runs[0].verdict == "growth"'
    judged jvm 900 'private=50 + t / 4' commit=500
    holds '.runs[0].verdict == "inconclusive"'
    judged jvm 300 private=50
    holds '.runs[0] | .verdict == "inconclusive" and .series.private.rule == "heap-unseen" and .runtime == "jvm"'
    judged jvm 3700 private=50
    holds '.runs[0] | .verdict == "stable" and .series.private.rules_out_per_second * 3700 > 50 * 1048576'
    exits 2 soak check --runtime perl
}

@test "with a live heap, that decides, and private only for what lies outside the heap" {
    judged jvm 120 'private=50 + t' 'heap_size_bytes=30 + t' live_heap_bytes=5
    holds '.runs[0] | .verdict == "stable" and .series.private.reason == "in-heap"'
    judged jvm 120 private=50 heap_size_bytes=30 'live_heap_bytes=5 + t / 100'
    holds '.runs[0] | .verdict == "growth" and .cause == "live-heap"'
    judged node 120 'private=21 + 2.3 * int((t - 20) / 38)' heap_size_bytes=5 live_heap_bytes=3
    holds '.runs[0].verdict == "inconclusive"'
    judged jvm 120 'private=38 + 6 * (t > 70)' heap_size_bytes=20 live_heap_bytes=3
    holds '.runs[0].verdict == "stable"'
    judged node 120 'private=50 + t' heap_size_bytes=30 live_heap_bytes=5
    holds '.runs[0] | .verdict == "growth" and .cause == "native"'
}

@test "each cause follows from its evidence, and without any it is unknown" {
    while read -r cause runtime series; do
        # shellcheck disable=SC2086 # a list of words
        judged "$runtime" 120 $series
        holds ".runs[0].cause == \"$cause\""
    done <<'END'
native native private=9+t live_heap_bytes=t heap_size_bytes=t
fragmentation native private=9+t live_heap_bytes=t/100 heap_size_bytes=t
live-heap python private=9+t live_heap_bytes=t heap_size_bytes=t
copy-on-write python private=90+t rss=400 commit=500 processes=3
threads native private=9+t/100 commit=8*t maps=30+2*t threads=1
threads jvm private=90+t/10 threads=20+t
descriptors python private=9 fds=4+t
descriptors python private=9+t/200 live_heap_bytes=t/200 fds=4+t
live-heap python private=9+t/10 live_heap_bytes=t/10 fds=4+t
mappings native private=9+t/256 maps=30+t
shared-memory python private=9 shared=t
gpu python private=900 gpu=t
tensors node private=90+t live_heap_bytes=9 heap_size_bytes=30 tfjs_bytes=t
tensors node private=90 live_heap_bytes=9 heap_size_bytes=30 tfjs_bytes=t
native node private=90+t live_heap_bytes=9 heap_size_bytes=30 tfjs_bytes=t/50
live-heap node private=90 live_heap_bytes=9+t/10 heap_size_bytes=30 tfjs_bytes=t/50
tensors node private=90+(t>60)*(t-60)*9 live_heap_bytes=9 heap_size_bytes=30 tfjs_ids_total=2^31+t-60
native node private=90+9*t live_heap_bytes=9 heap_size_bytes=30 tfjs_ids_total=2^31+t-60
unknown native private=9+t in_use_bytes=t
native jvm private=50+t live_heap_bytes=(t<30?t:30) heap_size_bytes=300
untouched native private=9 commit=t
unknown native private=9+t fds=4+t
END
    holds '.runs[0].remarks | add | contains("--sites")'
    judged native 120 private=9
    holds '.runs[0].cause == null'
}

@test "a live heap that has only just come to rest is not ruled out" {
    judged jvm 120 private=50+t 'live_heap_bytes=t < 105 ? t : 105' heap_size_bytes=300
    holds '.runs[0] | .cause == "unknown" and (.remarks | add | contains("live heap") | not)'
}

@test "start-up ends at the first step, a warm-up can be counted in steps, and no step proves nothing" {
    judged python 240 'step=t < 200 ? 0 : 9 * (t - 199)' 'private=t < 200 ? t : 200'
    holds '.runs[0].verdict == "stable"'
    judged python 240 'step=t < 200 ? 0 : 8 * (t - 199)' 'private=t < 200 ? t : 150 + t / 4'
    holds '.runs[0].series.private | .verdict == "growth" and (.per_step | near(32768; 0.01))'
    judged python 240 'step=10 * t' 'private=t < 215 ? t : 215'
    exits 0 soak check --warmup 2150steps
    exits 125 soak check --warmup 5000steps
    exits 125 soak watch --duration 1s --step-regex 'epoch (\d+)' -- sleep 9
    says out "the run reported no step"
}

@test "a cache that fills late in a long run, or again after a restart, is not growth" {
    judged native 7200 'private=100 + (t < 5400 ? t : 5400) / 20'
    holds '.runs[0].verdict == "stable"'
    judged native 600 'private=400 - 300 * exp(-(t < 420 ? t : t - 420) / 60)'
    holds '.runs[0].verdict != "growth"'
}

@test "a zero does not hide a late leak, nor a late restart a long one" {
    judged native 600 'private=t == 301 ? 0 : 100 + (t == 300) / 10 + (t > 400 ? t - 400 : 0) / 50'
    holds '.runs[0].verdict == "growth"'
    judged native 600 'private=t == 590 ? 0 : 100 + (t > 400 ? t - 400 : 0) / 50'
    holds '.runs[0].verdict == "growth"'
    judged native 600 'private=100 + (t < 550 ? t : t - 550) / 50'
    holds '.runs[0].verdict == "growth"'
}

@test "under a collector, a zero or idle time neither hides a leak nor makes one" {
    judged node 900 'private=t == 880 ? 0 : 100 + t'
    holds '.runs[0].verdict == "growth"'
    judged node 1800 'step=t < 900 ? t : 900' 'private=100 + (t < 900 ? t : 900)'
    holds '.runs[0].verdict == "growth"'
    judged node 900 'private=t == 550 ? 0 : 100 + t / 60'
    holds '.runs[0].verdict == "inconclusive"'
}

@test "no cause or warning contradicts the table" {
    judged native 120 'private=90 + t' 'heap_size_bytes=80 + t' 'live_heap_bytes=130 - 120 * exp(-t / 52)'
    holds '.runs[0] | .series.live_heap_bytes.verdict == "inconclusive" and .cause == "unknown" and .warnings == []'
    judged native 120 private=10 'commit=40 * t' 'fds=4 + t'
    holds '.runs[0].cause == "untouched"'
    judged native 120 private=10 'queue_bytes=t' 'fds=4 + t'
    exits 1 soak check --json --ignore fds
    holds '.runs[0].cause == "unknown"'
}

@test "the remedy for a heap that is not seen is one that would help" {
    judged go 120 'private=10 + t / 4'
    holds '.runs[0].summary | contains("Logging the heap") and (contains("--heap") | not)'
    judged node 120 'private=100 + t / 6' heap_size_bytes=30 'live_heap_bytes=22 - 12 * exp(-t / 60)'
    holds '.runs[0] | .verdict == "inconclusive" and (.summary | contains("--heap") | not)'
    judged node 900 'private=10 + t'
    judged node 900 private=10
    exits 0 soak compare 3 4
    says out "without its live heap"
}

@test "--fail-fast waits for a warm-up in steps, and half as long again" {
    exits 1 soak watch --json --fail-fast --warmup 80steps --duration 20s --max-memory 300M -- python3 -c '
import os, time
progress, kept, began = open(os.environ["SOAK_PROGRESS"], "w", 1), [], time.monotonic()
for step in range(1, 400):
    kept.append(b"x" * 200000), print(f"step={step}", file=progress)
    time.sleep(max(began + step / 20 - time.monotonic(), 0))'
    holds '.runs[0] | .ended == "verdict" and .steps >= 115'
}

@test "the headline is the series that reaches its limit first, and summed rss decides nothing" {
    ulimit -n 3000
    exits 1 soak watch --json -- sh -c '"$0" leak 5 3 & exec "$0" fds 200 3' "$HOG"
    holds '.runs[0].summary | startswith("The descriptor count")'
    judged native 120 'rss=100 + t' private=13 'shared=50 + 20 * (1 - exp(-t / 70))' processes=9
    holds '.runs[0] | .verdict != "growth" and .series.rss.decides == false'
}

@test "--extend goes on only while the run is inconclusive" {
    exits 0 soak watch --json --duration 1s --extend 30s -- sleep 60
    holds '.runs[0] | .ended == "duration" and (.seconds | below(10))'
    exits 0 soak watch --json --duration 1s --warmup 2s --extend 30s -- sleep 60
    holds '.runs[0].seconds | . > 2 and . < 20'
    exits 125 soak watch --duration 0.5s --warmup 1h --extend 0.5s -- sleep 60
    exits 2 soak watch --extend 1s -- true
}

@test "descriptors and threads that pile up are told by name, with their numbers folded" {
    mkdir logs
    exits 1 soak watch --json -- python3 -c '
import time
kept = [(open(f"logs/job-{i}.log", "w"), time.sleep(0.01)) for i in range(300)]'
    holds '.runs[0] | .cause == "descriptors" and .runtime == "python" and (.remarks | add | contains("more open descriptors, all `logs/job-*.log`"))'
    exits 1 soak watch --json -- python3 -c '
import ctypes, threading, time
def work(i): ctypes.CDLL(None).prctl(15, f"pool-{i}".encode()); time.sleep(99)
for i in range(150): threading.Thread(target=work, args=[i], daemon=True).start(); time.sleep(0.02)'
    holds '.runs[0] | .cause == "threads" and (.remarks | add | contains("`pool-*`"))'
}

@test "workers that each grow and are replaced get a warning with their rate, and healthy ones none" {
    background "$SOAK" watch --db healthy.db --json -- sh -c 'for i in 1 2 3 4 5; do "$0" hold 20 sleep 1.5; done' "$HOG" >healthy.json
    soak watch --json -- sh -c 'for i in 1 2 3 4 5; do "$0" leak 10 1.5; done' "$HOG" >out || true
    holds '.runs[0] | (.warnings | add | contains("`sh > hog` each grow by about")) and .groups["sh > hog"].restarts == 4'
    wait "$PID" || true
    holds '.runs[0] | (.warnings | any(contains("each grow")) | not) and (.groups | has("sh > hog"))' healthy.json
}

@test "shared memory that is held and not mapped counts in the verdict and the ceiling" {
    for make in 'os.memfd_create("leak")' 'os.open("/dev/shm", os.O_TMPFILE | os.O_RDWR)'; do
        exits 1 soak watch --json --interval 1s --max-memory 50MiB -- python3 -c "
import os, time
held = $make
for _ in range(400): os.write(held, bytes(1 << 18)); time.sleep(0.01)"
        holds '.runs[0] | .ended == "memory-limit" and .cause == "shared-memory"'
    done
}

@test "detached System V segments are the tree's, and a mapped file counts once" {
    exits 1 soak watch --json --max-memory 300MiB -- python3 -c '
import ctypes, time
c = ctypes.CDLL(None); c.shmat.restype = ctypes.c_void_p; made = []
try:
    for _ in range(40):
        made.append(c.shmget(0, 1 << 20, 0o600)); at = c.shmat(made[-1], None, 0)
        ctypes.memset(at, 1, 1 << 20); c.shmdt(ctypes.c_void_p(at)); time.sleep(0.07)
finally:
    for each in made: c.shmctl(each, 0, None)'
    holds '.runs[0].series.shared.peak | near(40 * 1048576; 0.15)'
    soak watch --json -- python3 -c '
import mmap, os, time
held = os.memfd_create("both"); os.ftruncate(held, 30 << 20); pages = mmap.mmap(held, 0); pages.write(bytes(30 << 20)); time.sleep(1)' >out || true
    holds '.runs[0].series.shared.peak | near(30 * 1048576; 0.1)'
}

@test "files that are left in /dev/shm get a warning that names them" {
    for _ in 1 2 3; do # the figure is the machine's, so a test beside this one can still hide it
        head -c 100000000 /dev/zero >/dev/shm/left$$ # as if another program's, which it lets go
        soak watch --json -- sh -c 'sleep 0.2; rm "$0"
            for i in $(seq 60); do head -c 1000000 /dev/zero >"$0-$i"; sleep 0.05; done' /dev/shm/left$$ >out || true
        rm -f /dev/shm/left$$ /dev/shm/left$$-*
        ! grep -qF '/dev/shm/left*-*' out || break
    done
    holds '.runs[0].warnings | add | contains("`/dev/shm/left*-*`")'
    soak watch --json -- sh -c 'sleep 0.6; head -c 20000000 /dev/zero >/dev/shm/brief$$; sleep 1; rm /dev/shm/brief$$; sleep 3' >out || true
    holds '.runs[0].warnings | any(contains("brief")) | not'
}

@test "pages that were given back lazily are not in use, even while they are being unmapped" {
    soak watch --json --interval 5ms --max-memory 60MiB -- python3 -c '
import mmap, time
for _ in range(6):
    with mmap.mmap(-1, 120 << 20, mmap.MAP_PRIVATE) as pages:
        for i in range(120): pages.write(bytes(1 << 20)); pages.madvise(mmap.MADV_FREE, i << 20, 1 << 20); time.sleep(0.005)' >out || true
    holds '.runs[0] | .ended == "completed" and (.series.private.peak | below(30 * 1048576))'
}

@test "a cgroup's use is recorded where the tree has it to itself" {
    mkdir cgroup && echo 5000000 >cgroup/memory.current
    background sleep 60
    echo "$PID" >cgroup/cgroup.procs
    exits 0 env SOAK_CGROUP="$PWD/cgroup" "$SOAK" watch --json --pid "$PID" --duration 1s --extend 20s
    holds '.runs[0].series.cgroup_bytes | .last == 5000000 and .decides == false'
    echo 1 >>cgroup/cgroup.procs
    exits 0 env SOAK_CGROUP="$PWD/cgroup" "$SOAK" watch --json --pid "$PID" --duration 1s --extend 20s
    holds '.runs[0].series | has("cgroup_bytes") | not'
}

@test "growth after a long fall begins where the fall ends" {
    trace valley.csv '300 + 2 * (t < 300 ? 300 - t : t - 300)' 600
    exits 1 soak import valley.csv --json
    holds '.runs[0] | (.series.private.onset_second | near(300; 0.1)) and (.summary | contains("did not grow for 5 min"))'
}
