#!/usr/bin/env bats
# Slow: a live heap takes several collections to judge.
# Which heaps are read, and what is said of the others.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

# start NAME ARGUMENTS...: watches in the background, into NAME.json. `wait` for it.
start() {
    SOAK_PATIENCE=20 background "$SOAK" watch --db "$1.db" --json --max-memory 900MiB "${@:2}" >"$1.json" 2>"$1.err"
}

@test "with no flag, a leak in Node.js is found behind a start script, or else is unseen" {
    needs_node
    echo 'const kept = []; setInterval(() => kept.push(new Array(2560).fill(0.5)), 20)' >leak.js
    echo 'require("child_process").spawn(process.execPath, ["leak.js"], { env: {} })' >parent.js
    start script --duration 16s -- sh -c 'NODE_OPTIONS=--max-old-space-size=200 node leak.js'
    start parent --duration 16s -- node parent.js
    start hidden --duration 6s -- python3 -c 'import subprocess; subprocess.run(["node", "leak.js"])'
    echo 'new (require("worker_threads").Worker)("./leak.js", { env: {} })' >worker.js
    start worker --duration 8s -- node worker.js
    start refused --duration 6s --no-heap -- node leak.js
    wait
    for run in script.json parent.json; do
        holds '.runs[0] | .verdict == "growth" and .cause == "live-heap" and .unseen == []' $run
    done
    holds '.runs[0].series.live_heap_bytes | (.per_second | near(1e6; 0.4)) and .limit > 2e8 and .limit < 5e8' script.json
    for run in hidden.json refused.json; do
        holds '.runs[0] | .verdict != "stable" and (.unseen | all(.process == "node leak.js" and .runtime == "node"))' $run
    done
    holds '.runs[0].warnings | any(test("`node leak.js` was not read: .*--heap"))' hidden.json
    holds '.runs[0] | .verdict != "stable" and (.unseen | all(.reason | test("worker thread")))' worker.json
    soak show --json --db hidden.db >out
    holds '.runs[0].unseen | length == 1'
}

@test "with no flag, a JVM's leak is held against -Xmx, and classes that pile up are the cause" {
    needs javac
    cat >Pile.java <<'END'
import java.nio.file.*;
import java.util.*;
public class Pile extends ClassLoader {
    public static void main(String[] arguments) throws Exception {
        byte[] code = Files.readAllBytes(Path.of("Wide.class"));
        for (List<Object> kept = new ArrayList<>();; Thread.sleep(10))
            kept.add(arguments.length == 0 ? new byte[10000] : new Pile().defineClass("Wide", code, 0, code.length));
    }
}
END
    echo "class Wide { $(printf 'void m%d() {} ' {1..150}) }" >Wide.java
    javac Pile.java Wide.java
    start objects --duration 18s -- java -Xmx48m -XX:TieredStopAtLevel=1 Pile
    start classes --duration 18s -- java -Xmx48m -XX:TieredStopAtLevel=1 Pile classes
    wait
    holds '.runs[0] | .verdict == "growth" and .cause == "live-heap" and .unseen == []' objects.json
    holds '.runs[0].series.live_heap_bytes | (.limit | near(48 * 1048576; 0.05)) and (.seconds_to_limit | below(120))' objects.json
    holds '.runs[0] | .cause == "classes" and .series.class_bytes.verdict == "growth"' classes.json
    [ -z "$(find . -name '.attach_pid*')" ]
}

@test "with no flag, dead objects in a JVM's full cache are not growth, and no collection writes a dump" {
    needs javac
    cat >Cache.java <<'END'
public class Cache {
    public static void main(String[] arguments) throws Exception {
        byte[][] entries = new byte[30000][1000];
        for (java.util.Random random = new java.util.Random(1);; Thread.sleep(12))
            entries[random.nextInt(entries.length)] = new byte[1000];
    }
}
END
    javac Cache.java
    start cache --duration 14s -- java -XX:+UseG1GC -Xmx200m Cache
    start dumps --duration 6s -- java -XX:+HeapDumpBeforeFullGC -Xmx200m Cache
    wait
    holds '.runs[0] | .verdict != "growth" and .series.live_heap_bytes.count >= 8' cache.json
    holds '.runs[0].unseen | all(.reason | test("dump"))' dumps.json
    [ -z "$(find . -name '*.hprof*')" ]
}

@test "a run is compared only with runs that had the same probes" {
    for flag in --heap --no-heap --heap; do
        exits 0 soak watch --name hog --duration 3s $flag -- sleep 60
    done
    soak compare --json 2 >out || true
    holds '.base == null'
    soak compare --json 3 >out || true
    holds '.base.id == 1'
}

@test "a run that is extended waits for Python's imports to end" {
    echo 'import time
kept = [(bytearray(200000), [[] for _ in range(999)], time.sleep(0.05)) for _ in range(90)]' >slow.py
    exits 0 soak watch --json --heap --duration 3.5s --extend 40s --max-memory 500MiB -- python3 -B -c 'import slow, time; time.sleep(60)'
    holds '.runs[0] | .seconds > 4.5 and (.remarks | any(test("Its imports took")))'
}

@test "a site does not explain the growth of a process that was not read" {
    needs node
    echo 'const kept = []; setInterval(() => kept.push(new Array(50000).fill(0.5)), 20)' >leak.js
    echo 'import time
kept = [(time.sleep(0.02), b"x" * (200000 + i)) for i in range(9999)]' >leak.py
    exits 1 soak watch --json --sites --duration 7s --max-memory 900MiB -- sh -c '(ulimit -n 40; exec node leak.js) & python3 leak.py'
    holds '.runs[0] | (.unseen | length == 1) and (.sites | map(select(.kind == "objects") | .share) | add | below(0.6))'
}
