/* Go's own sampling profiler, read from outside, and written as a probe's table. */
#pragma once

#include "harness/runtimes/go/layout.h"

/* The bytes between two samples. soak's own rates are odd, which tells them from a program's. */
enum { GO_FIRST_RATE = 8191, GO_DEFAULT_RATE = 512 * 1024 };

static inline bool go_rate_is_soaks(uint64_t rate)
{
    return rate >= GO_FIRST_RATE && (rate & (rate + 1)) == 0;
}

typedef struct {
    uint64_t start; /* the return address of the statement that started it */
    double stack_bytes;
} Goroutine;

typedef struct GoProfile GoProfile;

/* It borrows the layout. NULL if there can be no table. */
GoProfile *go_profile_open(const GoLayout *layout, const char *folder, const char *trouble);
void go_profile_close(GoProfile *profile); /* it takes NULL */
/* Just after a collection. */
void go_profile_update(GoProfile *profile, const Goroutine *goroutines, size_t count, double age);
