#include "harness/runtimes/jvm/counters.h"
#include "tests/unit/test.h"

enum { PROLOGUE = 32, ENTRY = 96, NAME_AT = 20, DATA_AT = 64, ENTRIES = 8 };

typedef struct {
    uint8_t bytes[PROLOGUE + ENTRIES * ENTRY];
} File;

/* A heap of 30 MB, whose full collection from time 100 to 110 left 5 MB. */
static File file_with(const char *collector, int64_t young_began)
{
    const struct {
        const char *name;
        int64_t value;
    } counters[ENTRIES] = {{"collector.1.name"},
                           {"generation.0.capacity", 10000000},
                           {"generation.1.capacity", 20000000},
                           {"generation.1.space.0.used", 5000000},
                           {"collector.0.lastEntryTime", young_began},
                           {"collector.1.lastEntryTime", 100},
                           {"collector.1.lastExitTime", 110},
                           {"collector.1.invocations", 1}};
    File file = {{0xCA, 0xFE, 0xC0, 0xC0, 1, 2, 0, 1}};
    memcpy(file.bytes + 24, (uint32_t[]){PROLOGUE, ENTRIES}, 8);
    for (size_t i = 0; i < ENTRIES; i++) {
        char *entry = (char *)file.bytes + PROLOGUE + i * ENTRY;
        memcpy(entry, (uint32_t[]){ENTRY, NAME_AT, 0, i ? 'J' : 'B', DATA_AT}, NAME_AT);
        snprintf(entry + NAME_AT, DATA_AT - NAME_AT, "sun.gc.%s", counters[i].name);
        memcpy(entry + DATA_AT, &counters[i].value, 8);
    }
    snprintf((char *)file.bytes + PROLOGUE + DATA_AT, ENTRY - DATA_AT, "%s", collector);
    return file;
}

static JvmCounters parsed(File file)
{
    JvmCounters counters;
    assert_true(jvm_counters_parse(file.bytes, sizeof file.bytes, &counters));
    return counters;
}

TEST(a_jvms_old_generation_is_its_live_heap_only_just_after_a_full_collection)
{
    assert_near(parsed(file_with("G1 full collection pauses", 90)).size_bytes, 30e6, 0);
    assert_near(parsed(file_with("G1 full collection pauses", 90)).live_bytes, 5e6, 0);
    assert_true(isnan(parsed(file_with("G1 full collection pauses", 120)).live_bytes));
    assert_true(isnan(parsed(file_with("Shenandoah full", 90)).live_bytes));
}

/* Each is in a block of its own size, so that the sanitizer sees a read beyond it. */
TEST(damaged_jvm_counters_give_sane_figures_or_none)
{
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        File file = file_with("MSC", 90);
        for (int i = 0; i < 6; i++)
            file.bytes[random_next(&seed) % sizeof file] = (uint8_t)random_next(&seed);
        const size_t size = round % 2 ? sizeof file : 1 + random_next(&seed) % sizeof file;
        uint8_t *bytes = memcpy(memory_new(size, 1), file.bytes, size);
        JvmCounters counters;
        if (jvm_counters_parse(bytes, size, &counters))
            assert_true(counters.size_bytes > 0 && !(counters.live_bytes > counters.size_bytes));
        free(bytes);
    }
}
