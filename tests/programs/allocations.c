/* Usage: allocations MODE ROUNDS. A round of the paced modes takes 10 ms. Each leaking line has a
 * comment that the tests look for. */
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static void *volatile sink;
static void *kept[1 << 20];
static size_t kept_count;

static void *touched(void *block, size_t size)
{
    return sink = memset(block, 1, size);
}

static void keep_pace(void)
{
    static struct timespec due;
    if (!due.tv_sec)
        clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_nsec += 10000000;
    due.tv_sec += due.tv_nsec / 1000000000, due.tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static inline __attribute__((always_inline)) void remember(void)
{
    kept[kept_count++] = touched(malloc(1000), 1000); /* the 1% leak */
}

/* A cache of 100 MB, and 10 MB of churn a round, of which 1% leaks: 10 MB a second. */
static void churn(long rounds)
{
    for (int i = 0; i < 10000; i++)
        kept[kept_count++] = touched(malloc(10000), 10000);
    for (long round = 0; round < rounds; round++, keep_pace()) {
        for (int i = 0; i < 10000; i++) {
            if (i % 100 == 0)
                remember();
            else
                free(sink = malloc(1000));
        }
    }
}

static void *map(size_t size)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    return sink = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0); /* by mmap */
}

/* Each of these leaks 64 KiB a round. */
static void family(long rounds)
{
    enum { SIZE = 65536 };
    void *block;
    for (long round = 0; round < rounds; round++, keep_pace()) {
        for (int i = 0; i < 4; i++) {
            touched(calloc(1, SIZE / 4), SIZE / 4);                 /* by calloc */
            touched(realloc(sink = malloc(9), SIZE / 4), SIZE / 4); /* by realloc */
            touched(aligned_alloc(64, SIZE / 4), SIZE / 4);         /* by aligned_alloc */
            if (!posix_memalign(&block, 64, SIZE / 4))              /* by posix_memalign */
                touched(block, SIZE / 4);
        }
        char *pages = map(3 * SIZE);
        munmap(pages, SIZE);
        munmap(pages + 2 * SIZE, SIZE);
        touched(pages + SIZE, SIZE);
        touched(mremap(map(4096), 4096, SIZE, MREMAP_MAYMOVE), SIZE); /* by mremap */
    }
}

/* Ever larger blocks are shrunk to a few bytes, which pin holes that no later one fits into. */
static void fragment(long rounds)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    void *previous = NULL;
    for (long round = 0; round < rounds; round++, keep_pace()) {
        const size_t size = 200000 + 64 * (size_t)round;
        void *large = touched(malloc(size), size);
        kept[kept_count++] = realloc(previous, 24);
        previous = large;
    }
    free(previous);
}

/* For the benchmark: `spins` steps of arithmetic between allocations. */
static void loop(long rounds, int spins)
{
    uint64_t state = 1;
    for (long round = 0; round < rounds; round++) {
        for (int i = 0; i <= spins; i++)
            state = (state ^ state >> 29) * 0xBF58476D1CE4E5B9u;
        free(kept[round % 64]);
        kept[round % 64] = malloc(16 + state % 496);
    }
}

int main(int argc, char **argv)
{
    const long rounds = argc == 3 ? atol(argv[2]) : 0;
    const char *mode = argv[argc > 1];
    if (!strcmp(mode, "family"))
        family(rounds);
    else if (!strcmp(mode, "fragment"))
        fragment(rounds);
    else if (!strcmp(mode, "bare") || !strcmp(mode, "work"))
        loop(rounds, *mode == 'w' ? 600 : 0);
    else
        churn(rounds);
    if (!strcmp(mode, "killed"))
        raise(SIGKILL);
    while (kept_count)
        free(kept[--kept_count]);
    return 0;
}
