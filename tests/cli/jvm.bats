#!/usr/bin/env bats
# Slow: a reading of the live heap takes a collection, and those are spaced out.
# shellcheck disable=SC2016 # quoted for jq
load common

setup_file() {
    command -v javac >/dev/null && [ -f "$(dirname "$SOAK")/soak-jvm.so" ] || return 0
    javac -d "$BATS_FILE_TMPDIR" "$ROOT/tests/programs/Leaks.java"
}

needs_jdk() { [ -f "$BATS_FILE_TMPDIR/Leaks.class" ] || skip "no JDK is installed"; }
line_of() { grep -n -m 1 -- "// $1" "$ROOT/tests/programs/Leaks.java" | cut -d: -f1; }
JAVA=(java -Xmx32m -XX:TieredStopAtLevel=1 -cp "$BATS_FILE_TMPDIR")
# start NAME ARGUMENTS...: watches in the background. `finish` waits, and leaves NAME.json.
start() {
    SOAK_PATIENCE=${PATIENCE:-20} background "$SOAK" watch --json --db "$1.db" --max-memory 900MiB "${@:2}" >"$1.json" 2>"$1.err"
}
# shellcheck disable=SC2046 # one pid a line
finish() { wait $(cat pids) || true; rm pids; }

@test "a leak has its line, class and rate, after an exit and after SIGKILL, and its twin has no site" {
    needs_jdk
    start exit --sites -- "${JAVA[@]}" -XX:+UseSerialGC Leaks 20 exit objects
    start kill --sites -- "${JAVA[@]}" -XX:+UseG1GC Leaks 20 kill objects
    start healthy --sites -- "${JAVA[@]}" -XX:+UseSerialGC Leaks 20 exit healthy ended plugins
    finish
    for run in exit.json kill.json; do
        holds '.runs[0].sites[0] | .class == "Leaks$Order" and (.per_step | near(5120; 0.25))' $run
        holds ".runs[0].sites[0] | .frames[.lead] | [.function, .file, .line] == [\"Leaks.takeOrders\", \"Leaks.java\", $(line_of "the objects")]" $run
        holds '.runs[0].series.live_heap_bytes.per_step | near(5120; 0.25)' $run
    done
    holds '.runs[0].exit_code != 0' kill.json
    holds '.runs[0] | .exit_code == 0 and .sites == [] and (.series.live_heap_bytes | .count >= 8 and (.peak | below(3e6)))' healthy.json
}

@test "threads, direct buffers, and native memory that only forcing frees lead with their Java lines" {
    needs_jdk
    start sites --sites -- "${JAVA[@]}" Leaks 16 exit threads buffers
    start heap --heap -- "${JAVA[@]}" Leaks 16 exit deflaters
    finish
    holds ".runs[0].sites | any(.kind == \"threads\" and .frames[.lead].line == $(line_of "the threads"))" sites.json
    holds ".runs[0].sites | any(.kind == \"native\" and .frames[.lead].line == $(line_of "the buffers"))" sites.json
    # zlib takes 262 KiB for each of 25 a second.
    holds ".runs[0].sites[0] | .kind == \"uncollected\" and (.per_second | near(6.7e6; 0.4)) and .frames[.lead].line == $(line_of "the native memory")" heap.json
    holds '.runs[0] | .verdict != "stable" and (.warnings | add | contains("piled up") and contains("Leaks.compress"))' heap.json
}

@test "without --heap nothing is forced, and the program's own full collections give the readings" {
    needs_jdk
    start sites --sites --no-heap -- "${JAVA[@]}" Leaks 16 exit objects collect
    background "${JAVA[@]}" -XX:+UseG1GC Leaks 16 exit objects collect
    start full --pid "$PID"
    background "${JAVA[@]}" -XX:+UseSerialGC -Xmn8m Leaks 16 wait healthy
    start young --pid "$PID"
    finish
    holds '.runs[0].sites[0] | .class == "Leaks$Order" and (.per_step | near(5120; 0.35))' sites.json
    lacks sites.json "soak forced"
    holds '.runs[0].series | (.live_heap_bytes | .count <= 17 and (.peak | . > 1e6 and . < 16e6)) and .heap_size_bytes.count > .live_heap_bytes.count' full.json
    holds '.runs[0].series | (has("live_heap_bytes") | not) and (.heap_size_bytes.last | near(32 * 1048576; 0.05))' young.json
}

@test "it stops after a long pause, says that Epsilon cannot collect, and keeps the user's options" {
    needs_jdk
    PATIENCE=0.0001 start paused --heap -- "${JAVA[@]}" Leaks 16 wait healthy
    JAVA_TOOL_OPTIONS="-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC" start epsilon --heap -- "${JAVA[@]}" Leaks 12 wait threads
    finish
    holds '.runs[0] | (.warnings | add | contains("forced no more")) and (.series.live_heap_bytes.count // 0) <= 1' paused.json
    holds '.runs[0] | .exit_code == 0 and (.warnings | add | contains("Epsilon"))' epsilon.json
}

@test "javac writes the same classes" {
    needs_jdk
    soak watch --sites --json -- javac -d . "$ROOT/tests/programs/Leaks.java" >out || true
    holds '.runs[0].exit_code == 0'
    for class in "$BATS_FILE_TMPDIR"/*.class; do cmp "$class" "$(basename "$class")"; done
}

@test "the heap's limit is published, and pauses that a starved machine lengthens only thin the readings" {
    needs_jdk
    headers=$(dirname "$(realpath "$(command -v javac)")")/../include
    cat >starve.c <<'END'
#include <jvmti.h>
#include <unistd.h>
static void JNICALL wait_for_processor(jvmtiEnv *jvmti) { usleep(150000); }
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiEnv *jvmti;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
    (*jvmti)->SetEventCallbacks(jvmti, &(jvmtiEventCallbacks){.GarbageCollectionStart = wait_for_processor}, sizeof(jvmtiEventCallbacks));
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL);
}
END
    cc -shared -fPIC -I"$headers" -I"$headers/linux" -o starve.so starve.c
    PATIENCE=0.1 start starved --heap --duration 30s -- sh -c '"$@" && cp "$SOAK_PROBES"/*.jvm table' - \
        "${JAVA[@]}" -XX:+UseG1GC -agentpath:"$PWD/starve.so" Leaks 3 exit ended
    finish
    holds '.runs[0] | .exit_code == 0 and .seconds > 3.5 and .series.live_heap_bytes.count >= 2' starved.json
    lacks starved.json "forced no more"
    name_at=$(grep -abo -m 1 heap_limit_bytes table | cut -d: -f1)
    [ "$(od -An -tf8 -j $((name_at + 40)) -N8 table | xargs)" = $((32 << 20)) ]
}

@test "a class from the user's own loader is the user's, and generational Shenandoah's young cycles give no sites" {
    needs_jdk
    cat >Host.java <<'END'
public class Host extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] code = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("hidden/tax/Plugin.class"));
        Runnable plugin = (Runnable) new Host().defineClass(null, code, 0, code.length).getConstructor().newInstance();
        for (int i = 0; i < 400; i++, Thread.sleep(10)) plugin.run();
    }
}
END
    echo 'package tax; public class Plugin implements Runnable { Object kept;
        public void run() { kept = new Object[] {kept, java.nio.ByteBuffer.allocateDirect(40000)}; } }' >Plugin.java
    javac -J-XX:TieredStopAtLevel=1 -d hidden Host.java Plugin.java && mv hidden/Host.class .
    start loader --sites --duration 30s -- java -Xmx64m -XX:TieredStopAtLevel=1 -cp . Host
    young=(-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational)
    ! java "${young[@]}" -version >/dev/null 2>&1 ||
        start young --sites --no-heap --duration 30s -- "${JAVA[@]}" "${young[@]}" Leaks 12 wait healthy
    finish
    holds '.runs[0].sites[0] | .frames[.lead].function == "tax.Plugin.run"' loader.json
    [ ! -e young.json ] || holds '.runs[0] | .sites == [] and (.warnings | add | contains("generational Shenandoah"))' young.json
}

@test "a JVM starts with its AOT cache" {
    needs_jdk
    jdk=$(grep -ls 'JAVA_VERSION="\(2[5-9]\|[3-9][0-9]\)' "$(dirname "$(realpath "$(command -v java)")")/../release" /usr/lib/jvm/*/release | sed -n 1p) || true
    [ -n "$jdk" ] || skip "needs JDK 25"
    java=$(dirname "$jdk")/bin/java
    "$java" -XX:AOTCacheOutput=cache -version >/dev/null 2>&1
    same_under_sites "$java" -XX:AOTMode=on -XX:AOTCache=cache -version
}
