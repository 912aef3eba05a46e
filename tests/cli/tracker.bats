#!/usr/bin/env bats
# Slow: what the tracker samples and counts, and the heap that it reads.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

ALLOCATIONS=$PROGRAMS/allocations
line_of() { grep -n -m 1 -- "$2" "$ROOT/$1" | cut -d: -f1; }

@test "the whole malloc family and mappings are covered, through exec and beside another preload" {
    exits 1 soak_with_fake nfs watch --sites --json -- \
        sh -c 'stat -f -c %T .; exec "$0" family 300' "$ALLOCATIONS"
    says err nfs
    for call in calloc realloc aligned_alloc posix_memalign mmap mremap; do
        line=$(line_of tests/programs/allocations.c "by $call")
        holds "[.runs[0].sites[] | select(.frames[0].line == $line)] |
            length == 1 and (.[0].per_second | near(6553600; 0.3))"
    done
}

@test "an allocator that maps memory inside malloc hides no samples" {
    cat >blocks.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) { for (int i = 0; i < 1500; i++) memset(malloc(50000), 1, 50000), usleep(1800); usleep(50000); }
END
    cc -O0 -o blocks blocks.c
    exits 1 soak watch --sites --max-memory 1GiB --json -- \
        sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec ./blocks' "$PROGRAMS/mapping_allocator.so"
    holds '.runs[0].sites[0].live_bytes | near(1500 * 50000; 0.2)'
}

@test "waiting for the processor thins no readings, and a heap that was hardly read is not called flat" {
    exits 1 soak_with_fake slow_folders watch --sites --max-memory 1GiB --json -- "$PROGRAMS/threads" 2700
    holds '.runs[0].sites[0].frames[0].function == "shop::take_order(int)"'
    SLOW_FOLDERS_WORK=1 exits 1 soak_with_fake slow_folders watch --sites --max-memory 1GiB --json -- "$PROGRAMS/hog" leak 20 3
    holds '.runs[0].remarks | add | contains("too few readings") and (contains("--sites would") | not)'
}

@test "growth under a flat live heap is called fragmentation" {
    exits 1 soak watch --sites -- "$ALLOCATIONS" fragment 300
    says out "trapped in it: fragmentation"
}

@test "stacks that hold nothing give up their places and are no growth" {
    cat >paths.c <<'END'
#include <stdlib.h>
#include <unistd.h>
void *volatile sink;
void left(int), right(int);
void walk(int path) { if (path > 1) (path & 1 ? left : right)(path / 2); else free(sink = malloc(1 << 24)); }
void left(int path) { walk(path); }
void right(int path) { walk(path); }
int main(void) { for (int i = 0; i < 30000; i++) walk(32768 + i), usleep(50); }
END
    cc -O0 -o paths paths.c
    exits 0 soak watch --sites --warmup 1s -- ./paths
    lacks out "tables was full"
}

@test "a leak of 8 KiB a second inside a library leads with the line that called it" {
    cat >small.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>
int main(int argc, char **argv) {
    unsigned long ticks = 0, clock = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(clock, 0, &(struct itimerspec){{0, 10000000}, {0, 10000000}}, 0);
    for (int i = 0; i < 3000 && (ticks || read(clock, &ticks, 8)); i++, ticks--) {
        char *line;
        asprintf(&line, "%*d", 79, i);
        if (argc > 1) free(line);
    }
}
END
    cc -D_GNU_SOURCE -O0 -g -o small small.c
    background "$SOAK" watch --sites --json -- ./small fixed >fixed.json
    soak watch --sites --json --tolerance 1KiB/s -- ./small >out || true
    holds '.runs[0].sites | length == 1 and (.[0] | (.per_second | near(8000; 0.4)) and .frames[.lead].line == 10 and .frames[.lead].file == "small.c")'
    holds '.runs[0].sites[0] | .frames[.lead - 1] | (.function | contains("asprintf")) and .language == "native"'
    wait "$PID"
    holds '.runs[0].sites == []' fixed.json
}

@test "--heap gives malloc's own figures, with a forked child's gains and without what it inherits" {
    cat >heap.c <<'END'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    for (int i = 0; i < 1000; i++) calloc(1, 50000), usleep(100);
    if (fork()) return wait(0) < 0;
    for (int i = 0; i < 2000; i++) *(char *)malloc(10000) = 1, usleep(1300);
}
END
    echo 'void *(*address_of_malloc(void))(size_t) { return malloc; }' >>heap.c
    cc -O0 -w -fno-pie -no-pie -o heap heap.c
    exits 1 soak watch --heap --json -- ./heap
    holds '.runs[0] | .sites == [] and (.series.live_heap_bytes | .verdict == "growth" and (.peak | near(70e6; 0.1)))'
    holds '.runs[0].series.heap_size_bytes | .reason == "ignored" and .peak > 60e6'
    exits 1 soak watch --sites --no-heap --json -- ./heap
    holds '.runs[0] | (.series | has("live_heap_bytes") | not) and (.sites | length > 0)'
}

@test "blocks that are freed behind the tracker's back are no site" {
    cat >unseen.c <<'END'
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    /* As a library does that was opened with RTLD_DEEPBIND, or that calls jemalloc's sdallocx. */
    void (*release)(void *) = dlsym(dlopen("libc.so.6", RTLD_NOW), "free");
    for (int i = 0; i < 2000; i++) release(malloc(50000)), usleep(1000);
}
END
    cc -g -o unseen unseen.c -ldl
    soak watch --sites --json -- ./unseen >out || true
    holds '.runs[0] | .exit_code == 0 and .sites == []'
}

# leak_beside STATEMENT CC_ARGUMENTS...: line 8 gives its block back, and line 9 leaks at its address.
leak_beside() {
    cat >beside.c <<END
#include <stdlib.h>
#include <unistd.h>
void __libc_free(void *);
int main(void) {
    for (int i = 0; i < 1500; i++) {
        void *block;
        usleep(1800);
        block = malloc(4000), $1;
        block = calloc(1, 4000);
    }
}
END
    cc -g -fno-builtin -o beside beside.c "${@:2}"
    exits 1 soak watch --sites --max-memory 1GiB --json -- ./beside
}

@test "blocks that are freed behind the tracker's back get no site beside a real leak, and it says so" {
    leak_beside '__libc_free(block)'
    holds '[.runs[0].sites[] | .frames[.lead].line] == [9]'
    says out "cannot tell whether the lines that allocate them leak"
}

@test "a block that two hooks sample, as when calloc calls malloc, was not freed in between" {
    echo 'void *calloc(__SIZE_TYPE__ count, __SIZE_TYPE__ size) { return __builtin_memset(__builtin_malloc(count * size), 0, count * size); }' >nested.c
    cc -O0 -shared -fPIC -o nested.so nested.c
    leak_beside 'free(block)' -Wl,--no-as-needed ./nested.so
    holds '.runs[0].sites | length > 0 and all(any(.frames[]; .line == 9))'
    lacks out "cannot tell"
}

@test "a child that frees what it inherited still shows its own leak in the live heap" {
    cat >heir.c <<'END'
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    static void *kept[2000];
    for (int i = 0; i < 2000; i++) kept[i] = malloc(10000), usleep(i % 50 ? 0 : 2000);
    if (fork()) return 0;
    for (int i = 0; i < 2000; i++) free(kept[i]);
    for (int i = 0; i < 3000; i++) kept[i] = malloc(2000), usleep(2000);
}
END
    cc -o heir heir.c
    soak watch --heap --json -- ./heir >out || true
    holds '.runs[0].series.live_heap_bytes.verdict == "growth"'
}

@test "reallocarray reaches an allocator that is linked into the program" {
    cat >own.c <<'END'
#include <stdlib.h>
#include <string.h>
static _Alignas(64) char room[1 << 24];
static size_t used = 64;
void *malloc(size_t size) { return room + (used += size + 64 - size % 64) - (size + 64 - size % 64); }
void *calloc(size_t count, size_t size) { return realloc(NULL, count * size); }
void *realloc(void *block, size_t size) { return memmove(malloc(size), block ? block : room + used, size); }
void free(void *block) { (void)block; }
int main(void) { return !reallocarray(malloc(64), 100, 8); }
END
    cc -fno-builtin -o own own.c
    soak watch --sites --json -- ./own >out || true
    holds '.runs[0].exit_code == 0'
}

@test "a mapped file that is made longer is no site, and anonymous memory is" {
    for what in 'file.fileno():0' '-1:1'; do
        soak watch --sites --json -- python3 -c "
import mmap, time
file = open('log', 'w+b'); file.truncate(4096)
pages = mmap.mmap(${what%:*}, 4096, mmap.MAP_PRIVATE)
for _ in range(150):
    pages.resize(len(pages) + 131072); time.sleep(0.02)" >out || true
        holds ".runs[0] | .exit_code == 0 and (.sites | length) == ${what#*:}"
    done
}

@test "one buffer that only grows is a site and a growing heap, however slowly or often it is resized" {
    cat >buffer.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(void) { char *b = 0; struct timespec due; clock_gettime(CLOCK_MONOTONIC, &due); for (size_t n = 1 << 17; n <= 200 << 17; n += 1 << 17) { b = realloc(b, n); memset(b + n - (1 << 17), 1, 1 << 17);
    due.tv_nsec += 20000000, due.tv_sec += due.tv_nsec / 1000000000, due.tv_nsec %= 1000000000, clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, 0); } }
END
    cc -O0 -g -o buffer buffer.c
    cat >buffer.py <<'END'
import time
def grow(text):
    for _ in range(200):
        for _ in range(512): text += "x" * 256
        time.sleep(0.015)
grow("")
END
    for command in 'LD_PRELOAD=$LD_PRELOAD:$0 exec ./buffer' 'exec python3 buffer.py'; do
        exits 1 soak watch --sites --max-memory 1GiB --json -- sh -c "$command" "$PROGRAMS/slow_realloc.so"
        holds '.runs[0] | .series.live_heap_bytes.verdict == "growth" and
            (.sites[0] | any(.frames[]; .line == 4) and .share > 0.7)'
        lacks out objects.c
    done
}

@test "a leak shows in the live heap beside brief resized buffers, and when it is made of resized blocks" {
    cat >resized.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
    for (int i = 0; i < 150; i++, usleep(20000)) {
        if (count > 1) free(realloc(malloc(16), (size_t)(1 + rand() % 40) << 20)), memset(malloc(16384), 1, 16384);
        else memset(realloc(malloc(16), 1 << 20), 1, 1 << 20);
    }
}
END
    cc -O0 -fno-builtin -o resized resized.c
    for command in './resized brief' ./resized; do
        soak watch --heap --max-memory 1GiB --json -- sh -c "exec $command" >out || true
        holds '.runs[0].series.live_heap_bytes.verdict == "growth"'
    done
}

@test "a program runs although its rules for unwinding were stripped, and their index was not" {
    { seq -f 'void f%g(void) {}' 3000 && echo 'int main(void) { return !__builtin_malloc(1 << 24); }'; } >bare.c
    cc -o bare bare.c
    strip -R .eh_frame bare
    same_under_sites ./bare
}

@test "no caller is guessed from a frame pointer that a function has put to other use" {
    [ "$(uname -m)" = x86_64 ] || skip "the test is in x86-64 assembly"
    cat >moved.c <<'END'
#include <unistd.h>
/* While it calls malloc, %rbp holds its argument, and %rbx its caller's %rbp. */
void take(void **words);
__asm__(".text; take: .cfi_startproc; push %rbx; .cfi_def_cfa_offset 16; mov %rbp, %rbx; .cfi_register %rbp, %rbx;"
        "mov %rdi, %rbp; mov $20000, %edi; call malloc@PLT; mov %rbx, %rbp; pop %rbx; ret; .cfi_endproc");
void *return_address(void) { return __builtin_return_address(0); }
void *innocent(void) { return return_address(); }
int main(void) {
    void *words[2] = {0, innocent()};
    for (int i = 0; i < 1500; i++, usleep(1800)) take(words);
}
END
    cc -O0 -g -o moved moved.c
    soak watch --sites --max-memory 1GiB --json -- ./moved >out || true
    holds '[.runs[0].sites[0].frames[].function] | index("main") and (index("innocent") | not)'
}

@test "before glibc 2.35, generated code is not taken for a library that once lay at its address" {
    cat >reuse.c <<'END'
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
void *call(void *(*allocate)(size_t)) { return allocate(20000); }
int main(void) {
    int (*unload)(void *) = dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlclose"); /* past the tracker */
    void *gone = dlopen("./gone.so", RTLD_NOW), *(*take)(void) = dlsym(gone, "take");
    free(take());
    unload(gone);
    __typeof__(call) *generated = mmap((void *)((size_t)take & -getpagesize()), 4096,
        PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    __builtin___clear_cache(memcpy(generated, call, 64), (char *)generated + 64);
    for (int i = 0; i < 1500; i++, usleep(1800)) generated(malloc);
}
END
    echo 'void *take(void) { return __builtin_malloc(1 << 24); }' >gone.c
    cc -shared -fPIC -o gone.so gone.c
    cc -D_GNU_SOURCE -O0 -o reuse reuse.c -ldl
    # This copy of the tracker finds no _dl_find_object.
    LC_ALL=C sed s/_dl_find_object/_dl_find_absent/ "$(dirname "$SOAK")/soak-sites.so" >old.so
    exits 1 soak watch --sites --max-memory 1GiB --json -- sh -c 'LD_PRELOAD=./old.so exec ./reuse'
    holds '.runs[0] | .exit_code == 0 and (.sites | length) == 1'
    lacks out gone.so
}
