#!/usr/bin/env bats
# What becomes of device memory when a CUDA context ends, on the fake CUPTI.
load common

@test "a context takes only its own plain allocations with it, at its last release too" {
    cp "$PROGRAMS/cupti.so" libcupti.so
    cat >calls.c <<'END'
#include <stdint.h>
#include <unistd.h>
void fake_driver_call(const char *, uintptr_t *, uintptr_t, uintptr_t, uintptr_t);
#define TAKE(name, mebibytes) fake_driver_call(name, &got, 0, mebibytes << 20, 0)
#define CALL(name, context) fake_driver_call(name, 0, context, 0, 0)
int main(void) {
    for (uintptr_t i = 0, got; i < 200; i++, usleep(10000)) {
        CALL("cuCtxSetCurrent", 2), TAKE("cuMemAlloc_v2", 4); /* kept */
        CALL("cuCtxSetCurrent", 3), TAKE("cuMemAlloc_v2", 8);
        TAKE("cuMemCreate", 2); /* kept */
        TAKE("cuMemAllocAsync", 1); /* kept */
        if (i % 5 == 0) CALL("cuCtxDestroy_v2", 3);
    }
}
END
    sed 's/CALL("cuCtxSetCurrent", 3)/CALL("cuCtxSetCurrent", 1), CALL("cuDevicePrimaryCtxRetain", 0)/
        s/if (i % 5.*/CALL("cuDevicePrimaryCtxRelease_v2", 0);/' calls.c >primary.c
    for name in calls primary; do
        cc -g -o $name $name.c -L. -lcupti -Wl,-rpath,"$PWD"
        background "$SOAK" watch --sites --json --db $name.db -- ./$name >$name.json
    done
    wait
    for run in calls.json primary.json; do
        holds '[.runs[0].sites[] | [.kind, .frames[.lead].line]] == [["gpu", 8], ["gpu", 10], ["gpu", 11]]' $run
    done
}
