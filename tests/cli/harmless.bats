#!/usr/bin/env bats
# The probes change nothing that a program can tell.
# shellcheck disable=SC2016 # quoted for an inner shell
load common
load gate

@test "threaded C++, Python with its loaded modules, make -j2 and a script's descriptors are unchanged" {
    same_under_sites "$PROGRAMS/threads"
    same_under_sites python3 -c '
import concurrent.futures as f, hashlib, json, sqlite3
with f.ProcessPoolExecutor(2) as pool: print(hashlib.sha1(json.dumps(list(pool.map(str, range(2000)))).encode()).hexdigest())'
    echo 'int f(int x) { return x * 2; }' | tee a.c >b.c
    same_under_sites sh -c 'make -s -B -j2 a.o b.o && cksum a.o b.o'
    same_under_sites bash -c 'x=$(seq 99999); exec 3>three 4>four; x=$x$x; y=$x$x; cat three four; echo ${#y}'
}

@test "Node.js and Java are unchanged" {
    command -v node >/dev/null && command -v java >/dev/null || skip "node or java is not installed"
    same_under_sites node -e 'let n = 0; for (let i = 0; i < 2e4; i++) n += Buffer.alloc(9999, i).toString("hex").length; console.log(n)'
    echo 'class Sum { public static void main(String[] a) { System.out.println(java.util.stream.IntStream.range(0, 999999).parallel().mapToObj(String::valueOf).mapToLong(String::length).sum()); } }' >Sum.java
    same_under_sites java Sum.java
}

@test "where it cannot work, it says why and carries on" {
    cc -static -pthread -o static "$ROOT/tests/programs/hog.c" 2>/dev/null
    exits 1 soak watch --sites -- ./static leak 20 3
    says err "statically linked"
    background sleep 60
    exits 0 soak watch --sites --pid "$PID" --duration 1s
    says out "enters a running program only if"
}

@test "the tracker keeps no descriptor, is no cancellation point, strands no lock, and walks any stack" {
    for mode in descriptors cancel forks coroutines; do
        same_under_sites "$PROGRAMS/hostile" $mode 3>&- 4>&-
    done
}

@test "a collector may map memory while it has other threads stopped by a signal" {
    same_under_sites "$PROGRAMS/hostile" stop-the-world
}

@test "an allocation fits on a stack of 4 KiB" {
    same_under_sites "$PROGRAMS/hostile" small-stack
}

@test "starting a thread neither clears the loader's error nor waits for its lock" {
    cat >plugin.c <<'END'
#include <pthread.h>
#include <semaphore.h>
static sem_t ready;
static void *work(void *unused) { pthread_detach(pthread_self()); sem_post(&ready); return unused; }
__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    sem_init(&ready, 0, 0), pthread_create(&thread, 0, work, 0), sem_wait(&ready);
}
END
    echo 'int main(void) { alarm(10); return !dlopen("./plugin.so", RTLD_NOW); }' >host.c
    cc -shared -fPIC -pthread -o plugin.so plugin.c
    cc -include dlfcn.h -include unistd.h -pthread -o host host.c -ldl
    same_under_sites ./host
    same_under_sites "$PROGRAMS/hostile" loader-error
}

@test "a library that was unloaded behind the tracker's back is not read" {
    cat >host.c <<'END'
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
int main(void) {
    /* As libc does for its own modules, and a library that was opened with RTLD_DEEPBIND. */
    int (*unload)(void *) = dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlclose");
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(i ? "./second.so" : "./first.so", RTLD_NOW);
        for (int j = 0; j < 9; j++) free(((void *(*)(void))dlsym(library, "take"))());
        unload(library);
    }
}
END
    echo 'void *take(void) { return __builtin_malloc(1 << 24); }' >take.c
    # They are as large, but the second has a hole where the first has its rules for unwinding.
    echo 'const char before[1 << 19] = {1}; char after[1 << 19];' >first.c
    cc -shared -fPIC -o first.so take.c first.c
    echo 'char after[1 << 16]; void shift(void) {}' >second.c
    cc -shared -fPIC -Wl,-Tdata=0xf4000 -o second.so second.c take.c
    cc -o host host.c -ldl
    same_under_sites ./host
}

@test "a sanitized build runs, and the tracker says that it stood aside" {
    echo 'int main(void) { return 0; }' >empty.c
    for sanitizer in address thread; do
        { cc -fsanitize=$sanitizer -o empty empty.c && ./empty; } || continue
        same_under_sites ./empty
        holds '.runs[0].warnings | add | contains("sanitizer")'
    done
    [ -s out ] || skip "no sanitizer works here"
}

@test "low limits on file size and address space only switch the tracker off" {
    for limit in '-f 1000' '-v 60000'; do
        same_under_sites bash -c "ulimit $limit; exec '$PROGRAMS/hog' hold 30"
        holds ".runs[0].warnings | add | contains(\"ulimit ${limit% *}\")"
    done
}

@test "a full temporary folder harms nothing, and the missing stacks are reported" {
    chmod 755 . && mkdir small
    mount -t tmpfs -o size=600k tmpfs small 2>/dev/null || skip "needs to mount a tmpfs"
    TMPDIR=$PWD/small soak watch --sites --json -- bash -c 'cat /dev/zero >small/fill; for i in $(seq 9000); do x[i]=$i$i; done; ls /usr; echo alive' >out 2>err || true
    umount small
    says err alive
    holds '.runs[0] | .exit_code == 0 and (.remarks | add | contains("tables was full"))'
}

@test "short-lived children leave little in the temporary folder, however seldom soak samples" {
    mkdir tmp
    TMPDIR=$PWD/tmp soak watch --sites --interval 25s -- sh -c \
        'for i in $(seq 100); do ls -l /usr/lib >/dev/null; done; du -sm tmp | cut -f1 >mib; sleep 1.5; find tmp -type f | wc -l >files' >out || true
    [ "$(cat mib)" -lt 20 ]
    [ "$(cat files)" -lt 20 ]
}

@test "naming asks no debuginfod server unless told to, and the program still gets the variable" {
    background python3 -u -m http.server --bind 127.0.0.1 0 >server.log 2>asked.log
    eventually says server.log port
    strip -o bare "$PROGRAMS/threads"
    DEBUGINFOD_URLS=http://127.0.0.1:$(sed -E 's/.* port ([0-9]+).*/\1/' server.log)
    export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache
    exits 1 soak watch --sites --json -- sh -c 'echo $DEBUGINFOD_URLS; exec ./bare 2600'
    holds '.runs[0] | (.sites | length > 0) and (.output | contains("127.0.0.1"))'
    lacks asked.log GET
    [[ $(ldconfig -p) == *libdebuginfod* ]] || skip "libdw has no client to ask with"
    SOAK_DEBUGINFOD=1 exits 1 soak watch --sites -- ./bare 2600
    says asked.log GET
}
