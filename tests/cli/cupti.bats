#!/usr/bin/env bats
# What becomes of device memory when a CUDA context ends, on the fake CUPTI.
load common

# watch_ending NAME CONTEXT CALLS: in each round, CONTEXT allocates in every way, and CALLS follow.
watch_ending() {
    cat >"$1.c" <<END
#include <stdint.h>
#include <unistd.h>
void fake_driver_call(const char *, uintptr_t *, uintptr_t, uintptr_t, uintptr_t);
#define TAKE(name) fake_driver_call(name, &got, 0, 4 << 20, 0)
#define CALL(name, first) fake_driver_call(name, 0, first, 0, 0)
#define RETAIN CALL("cuDevicePrimaryCtxRetain", 0)
#define RELEASE CALL("cuDevicePrimaryCtxRelease_v2", 0)
int main(void) {
    for (uintptr_t i = 0, got; i < 200; i++, usleep(10000)) {
        CALL("cuCtxSetCurrent", 2), TAKE("cuMemAlloc_v2"); /* outlives: another context's */
        CALL("cuCtxSetCurrent", $2), RETAIN, TAKE("cuMemAlloc_v2"); /* its own */
        TAKE("cuMemAllocManaged"); /* its own */
        TAKE("cuMemCreate"); /* outlives */
        TAKE("cuMemCreate"), fake_driver_call("cuMemMap", 0, got << 1, 4 << 20, got), CALL("cuMemRelease", got); /* outlives */
        TAKE("cuMemAllocFromPoolAsync"); /* outlives */
        TAKE("cuMemAlloc_v2"), CALL("cuMemFree_v2", got);
        TAKE("cuMemAllocAsync"); /* outlives, at an address that was the context's */
        $3;
    }
}
END
    cc -g -o "$1" "$1.c" -L. -lcupti -Wl,-rpath,"$PWD"
    background "$SOAK" watch --sites --json --db "$1.db" -- "./$1" >"$1.json"
}

# leaks_at NAME PATTERN: the sites are the lines that match.
leaks_at() {
    holds "[.runs[0].sites[] | select(.kind == \"gpu\") | .frames[.lead].line] | sort ==
        [$(grep -nE "$2" "$1.c" | cut -d: -f1 | paste -sd,)]" "$1.json"
}

@test "a context takes only its own plain allocations with it, and a primary one ends at its last release" {
    cp "$PROGRAMS/cupti.so" libcupti.so
    watch_ending destroyed 3 'CALL("cuCtxDestroy_v2", 3)'
    watch_ending reset 1 'CALL("cuDevicePrimaryCtxReset_v2", 0)'
    watch_ending released 1 RELEASE
    watch_ending shared 1 'RETAIN, RELEASE'
    wait
    for name in destroyed reset released; do leaks_at $name outlives; done
    leaks_at shared 'outlives|its own'
}
