#!/usr/bin/env bats
# The Python probe, in python3 or in $PYTHON.
load common
load python

LEAKS=$ROOT/tests/programs/leaks.py

watch_python() { soak watch --json --max-memory 500MiB --duration 60s "$1" -- "$PYTHON" -S "${@:2}" >out 2>err || true; }

# names WAY [FILE]: the sites that lead with that way's line grow by 20,000 bytes a step. The
# standard error is up to 5%.
names() {
    local line
    line=$(grep -n "# by $1" "$LEAKS" | cut -d: -f1)
    holds "[.runs[0].sites[] | select(.frames[.lead] | .language == \"python\" and .line == $line and
        (.file | endswith(\"leaks.py\"))).per_step] | add | near(20000; 0.3)" "${2:-out}"
}

@test "a leak's line and rate are found after a clean exit and after SIGKILL" {
    needs_python
    for ending in exit kill; do
        watch_python --sites "$LEAKS" $ending
        names small
        holds '.runs[0].sites | length == 1 and (.[0] | .kind == "objects" and (.frames | map(.function)) == ["small", "lose", "<module>"])'
        holds '.runs[0].series.live_heap_bytes.per_step | near(20000; 0.25)'
    done
}

@test "threads, a forked child, large and shrunk objects and malloc without the GIL each count once" {
    needs_python
    watch_python --sites "$LEAKS" kill thread child large shrunk native
    for way in small thread child large shrunk native; do names $way; done
    holds '.runs[0].sites | any(.frames[.lead].function == "größe") and (map(.per_step) | add | near(6 * 20000; 0.2))'
    holds '.runs[0] | .cause == "live-heap" and ([.sites[] | select(.kind != "objects") | .frames[.lead].function] == ["native"])'
}

@test "the healthy twin lists no site" {
    needs_python
    watch_python --sites "$LEAKS" healthy thread child large shrunk native
    holds '.runs[0] | .seconds > 3 and .sites == [] and .series.live_heap_bytes.peak > 1e6'
}

@test "objects are still seen under -X dev, PYTHONMALLOC, and after tracemalloc has stopped" {
    needs_python
    for setting in DEVMODE=1 MALLOC=malloc TRACEMALLOC=1; do
        background env "PYTHON$setting" "$SOAK" watch --sites --json --db $setting.db --max-memory 500MiB -- \
            "$PYTHON" -S "$LEAKS" kill >$setting.json
    done
    wait
    for run in *.json; do names small "$run"; done
}

@test "threads that pile up are named by the line that starts them" {
    needs_python
    printf '%s\n' 'import threading, time' 'for _ in range(100):' \
        '    threading.Thread(target=time.sleep, args=[60], daemon=True).start()' '    time.sleep(0.025)' >start.py
    watch_python --sites start.py
    holds '.runs[0].sites | any(.kind == "threads" and (.frames[.lead] | .line == 3 and .language == "python"))'
}

@test "--heap follows small objects into free pools, in children's threads that never yield, and collects nothing" {
    needs_python
    cat >fill.py <<'END'
import gc, os, threading, time
gc.disable()
collections = gc.get_stats()
def spin():  # until the count of readings in this process's table has risen twice
    table = os.open(f"{os.environ['SOAK_PROBES']}/{os.getpid()}.native", os.O_RDONLY)
    seen, until = set(), time.monotonic() + 15
    while len(seen) < 3 and time.monotonic() < until:
        seen.add(os.pread(table, 4, 8))
def fill():
    for i in range(1, 20000, 2):
        kept[i] = bytes(463)
    spin()
kept = [bytes(463) for _ in range(20000)]
for i in range(1, 20000, 2):
    kept[i] = None
spin()
(reader, writer), (release, hold) = os.pipe(), os.pipe()
for _ in range(2):
    if os.fork() == 0:
        thread = threading.Thread(target=fill)
        thread.start()
        thread.join()
        print("untouched" if gc.get_stats() == collections else "collected", flush=True)
        os.write(writer, b".")
        os.close(hold), os.read(release, 1), os._exit(0)
os.read(reader, 1), os.read(reader, 1), time.sleep(1)
END
    watch_python --heap fill.py
    says err untouched
    lacks err collected
    # The parent keeps 10,000 blocks of 496 bytes, and each child puts as many in the gaps.
    holds '.runs[0] | .sites == [] and (.series.live_heap_bytes.peak - 30000 * 496 | . > 0 and below(4e6))'
    holds '.runs[0].series.heap_size_bytes.peak | . > 20000 * 496 and below(16e6)'
}

@test "PyTorch's CUDA bytes are read only once it has initialised CUDA, and its errors stay unseen" {
    needs_python
    mkdir torch
    echo 'raise SystemExit("imported")' >torch/__init__.py
    cat >train.py <<'END'
import sys, time, types
def work():
    until = time.monotonic() + 0.8
    while time.monotonic() < until:
        [str(i) for i in range(1000)], time.sleep(0.01)
def device(allocated, reserved):
    return {"allocated_bytes": {"all": {"current": allocated}}, "reserved_bytes": {"all": {"current": reserved}}}
work()
cuda = sys.modules["torch.cuda"] = types.ModuleType("cuda")
core = sys.modules["torch._C"] = types.ModuleType("core")
devices = [device(9000, 9000)] * 2
# Like PyTorch's, these are written in C. They give False, 2 and a device's figures.
core._cuda_isInBadFork, core._cuda_getDeviceCount = (0.5).is_integer, (3).bit_length
core._cuda_memoryStats = devices.__getitem__
cuda._initialized = False
work()
devices[:] = device(100, 1000), device(20, 2000)
cuda._initialized = True
work(), work()
devices.pop()
work()
print("done")
END
    watch_python --heap train.py
    says err 'done'
    holds '.runs[0] | .exit_code == 0 and .series.torch_allocated_bytes.peak == 120 and .series.torch_reserved_bytes.peak == 3000'
}

@test "Python ends as usual while daemon threads allocate without the GIL" {
    needs_python
    same_under_sites "$PYTHON" -c '
import threading, time, zlib
def squeeze():
    while True: zlib.compress(bytes(9999))
for _ in range(4): threading.Thread(target=squeeze, daemon=True).start()
time.sleep(0.2)
print("end")'
}

@test "in an unknown Python the probe says so, and gives no figure for the heap" {
    cat >future.c <<'END'
#include <stdlib.h>
#include <unistd.h>
const char *Py_GetVersion(void) { return "3.99.0 (main)"; }
int main(void) { for (int i = 0; i < 50; i++) free(malloc(99999)), usleep(10000); }
END
    cc -O0 -rdynamic -o future future.c
    same_under_sites ./future
    holds '.runs[0] | (.warnings | add | contains("3.99.0, is not one of")) and .series.live_heap_bytes.peak == null'
}

# Makes ./linked and ./opened, which run each argument in a Python of its own.
build_hosts() {
    needs_python
    library=$(setting LIBDIR)/$(setting INSTSONAME)
    [[ $library == *.so* ]] || library=$(setting LIBDIR)/libpython$(setting LDVERSION).so.1.0
    [ -e "$library" ] || skip "this Python has no shared library"
    cat >linked.c <<'END'
void Py_Initialize(void), Py_Finalize(void);
int PyRun_SimpleString(const char *);
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) Py_Initialize(), PyRun_SimpleString(argv[i]), Py_Finalize();
}
END
    cat >opened.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define CALL(name) ((int (*)())dlsym(python, #name))
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *python = dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL);
        CALL(Py_Initialize)(), CALL(PyRun_SimpleString)(argv[i]), CALL(Py_Finalize)(), dlclose(python);
        puts(dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD) ? "kept" : "unloaded"), fflush(stdout);
        for (int j = 0; j < 30; j++) free(malloc(999999)), usleep(1000);
    }
}
END
    cc -o linked linked.c "$library" -Wl,-rpath,"$(setting LIBDIR)"
    cc -o opened opened.c -DLIBRARY="\"$library\"" -ldl
    PYTHONHOME=$(setting prefix)
    export PYTHONHOME
}

@test "an embedded Python is seen, whether it is linked or opened later" {
    build_hosts
    for host in linked opened; do
        background "$SOAK" watch --sites --json --db $host.db --max-memory 500MiB --duration 60s -- ./$host \
            "import runpy, sys; sys.argv[1:] = ['exit']; runpy.run_path('$LEAKS')" >$host.json
    done
    wait
    for run in linked.json opened.json; do
        names small $run
        holds '.runs[0].series.live_heap_bytes.per_step | near(20000; 0.25)' $run
        lacks $run "second time"
    done
}

@test "a Python whose arena allocator was replaced has no live heap, and says why" {
    build_hosts
    cat >arenas.c <<'END'
#include <sys/mman.h>
typedef struct { void *context, *take, *give_back; } Allocator;
void PyObject_SetArenaAllocator(Allocator *), Py_Initialize(void);
int PyRun_SimpleString(const char *);
void *take(void *context, size_t size) { return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
void give_back(void *context, void *arena, size_t size) { munmap(arena, size); }
int main(int argc, char **argv) {
    PyObject_SetArenaAllocator(&(Allocator){0, take, give_back});
    Py_Initialize();
    return PyRun_SimpleString(argv[1]);
}
END
    cc -o arenas arenas.c "$library" -Wl,-rpath,"$(setting LIBDIR)"
    same_under_sites ./arenas 'import time; print(len([[str(i) for i in range(999)] for _ in range(100) if not time.sleep(0.005)]))'
    holds '.runs[0].warnings | add | contains("arena allocator")'
}

@test "a second start of Python switches the probe off, and its library can still be unloaded" {
    build_hosts
    script='import time; print(len([[str(i) for i in range(999)] for _ in range(100) if not time.sleep(0.001)]))'
    for host in linked opened; do
        same_under_sites ./$host "$script" "$script"
        holds '.runs[0].warnings | add | contains("second time")'
    done
}

# Writes modules that print the gauge `starting`, and a library with which they put the clock forward.
write_importers() {
    needs_python
    cat >clock.c <<'END'
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
static int ahead;
void skip_seconds(int seconds) { ahead += seconds; }
int clock_gettime(clockid_t clock, struct timespec *time) {
    const int failure = syscall(SYS_clock_gettime, clock, time);
    time->tv_sec += ahead;
    return failure;
}
END
    cc -shared -fPIC -o clock.so clock.c
    cat >gauge.py <<'END'
import ctypes, os, struct
skip = ctypes.CDLL(None).skip_seconds
table = os.open(f"{os.environ['SOAK_PROBES']}/{os.getpid()}.native", os.O_RDONLY)
def show(label, header=None):
    header = header or os.pread(table, 4096, 0)
    print(label, int(struct.unpack_from("d", header, header.index(b"starting") + 40)[0]), end="; ", flush=True)
def work():
    [str(i) for i in range(9999)]
END
    echo 'import gauge; gauge.skip(10); gauge.work(); gauge.show(__name__)' | tee slow.py slower.py late.py >main.py
    echo 'import gauge; gauge.show(__name__); raise ImportError' >broken.py
}

# starting_is TEXT FLAG ARGUMENTS...
starting_is() {
    # shellcheck disable=SC2016 # for the inner shell
    soak watch "$2" --json --duration 60s -- sh -c 'LD_PRELOAD=$LD_PRELOAD:./clock.so exec "$@"' - "$PYTHON" -S "${@:3}" >out 2>err || true
    says err "$1"
}

@test "the opening imports are start-up, and their end is seen before the program frees anything" {
    write_importers
    cat >opening.py <<'END'
from gauge import *
import slow, slower
show("after", os.pread(table, 4096, 0))
try:
    import broken
except ImportError:
    show("failed", os.pread(table, 4096, 0))
skip(2)
import late
END
    for flag in --heap --sites; do
        starting_is 'slow 1; slower 1; after 0; broken 1; failed 0; late 0;' $flag opening.py
    done
}

@test "work that is done inside an import, or under -m, is not start-up" {
    write_importers
    starting_is '__main__ 0;' --heap -m main
    echo 'from gauge import *; show("first"); work(); skip(16); work(); show("later"); import late' >worker.py
    starting_is 'first 1; later 0; late 0;' --heap -c 'import worker'
    cat >waiter.py <<'END'
import select, threading
from gauge import *
def wait(seconds):
    select.select([], [], [], seconds)
def serve():
    show("first"), skip(16), [(bytes(999999), wait(0.01)) for _ in range(30)], show("later")
thread = threading.Thread(target=lambda: (wait(0.1), serve()))
thread.start(), thread.join()
END
    starting_is 'first 1; later 0;' --heap -c 'import waiter'
}
