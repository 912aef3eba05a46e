#include "harness/snapshots/exchange.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "os/clock.h"

static const double POLL_SECONDS = 0.005, WAKING_SECONDS = 0.5;
/* A probe may be in the middle of a reading, or its program in a long native call. */
static const double HEARING_SECONDS = 30;
enum { LONGEST_ANSWER = 256, MOST_SAMPLES = 1 << 22 };

static char *path_of(const char *table, const char *ending)
{
    const char *name = os_path_name(table);
    return string_printf("%.*s.%s%s", (int)(name - table), table, name, ending);
}

static bool has(const char *table, const char *ending)
{
    char *path = path_of(table, ending);
    const bool is_there = os_file_facts(path).kind == OS_FILE;
    free(path);
    return is_there;
}

static void set(const char *table, const char *ending, bool is_there)
{
    char *path = path_of(table, ending);
    if (is_there)
        os_file_replace(path, &(Text){0});
    else
        remove(path);
    free(path);
}

/* As soon as it is there, since its writer needs no name to go on. */
static void seize(const char *table, const char *ending, OsHandle *file)
{
    char *path = path_of(table, ending);
    if (*file == OS_NO_HANDLE)
        *file = os_file_open(path);
    if (*file != OS_NO_HANDLE && os_file_size(*file) > 0)
        remove(path);
    free(path);
}

void exchange_set_wanted(const char *table, bool is_wanted)
{
    set(table, SNAPSHOT_WANTED, is_wanted);
    if (!is_wanted)
        set(table, SNAPSHOT_ENDING, false);
}

bool exchange_is_ending(const char *table)
{
    return has(table, SNAPSHOT_ENDING);
}

/* Its line, once that is whole; else NULL. */
static char *read_answer(const char *table)
{
    char line[LONGEST_ANSWER] = "", *path = path_of(table, SNAPSHOT_ANSWER);
    OsHandle file = os_file_open(path);
    const bool is_whole = file != OS_NO_HANDLE && os_file_read_at(file, 0, line, sizeof line - 1) &&
                          strchr(line, '\n');
    os_close(&file);
    free(path);
    return is_whole ? string_clean(line, strcspn(line, "\n")) : NULL;
}

static bool is_alive(OsPid pid)
{
    OsProcess process;
    return os_process_find(pid, &process) && !process.zombie;
}

static char *await_answer(const Request *request, double began, Taken *taken)
{
    const double asked = os_seconds();
    for (double next_waking = asked + WAKING_SECONDS;; os_sleep(POLL_SECONDS)) {
        const double now = os_seconds();
        const bool was_alive = is_alive(request->pid);
        char *answer = read_answer(request->table);
        if (isnan(taken->second) && has(request->table, SNAPSHOT_TAKEN))
            taken->second = now - began;
        seize(request->table, SNAPSHOT_DUMP, &taken->dump);
        if (answer)
            return answer;
        if (request->is_called_off(request->context))
            return string_copy("the program had to be stopped first");
        if (!was_alive)
            return string_copy("its process ended first");
        if (isnan(taken->second) && now - asked > patience(HEARING_SECONDS))
            return string_copy("its probe did not answer. It may have been in a long native call");
        if (now - asked > patience(SNAPSHOT_LONGEST_SECONDS))
            return string_copy(
                "its snapshot took too long. Try a shorter run, with a smaller heap");
        if (request->needs_waking && isnan(taken->second) && now >= next_waking) {
            os_process_wake(request->pid);
            next_waking = now + WAKING_SECONDS;
        }
    }
}

char *exchange_take(const Request *request, double began, Taken *taken)
{
    static const char *const FILES[] = {SNAPSHOT_REQUEST, SNAPSHOT_SAMPLES, SNAPSHOT_DUMP,
                                        SNAPSHOT_ANSWER, SNAPSHOT_TAKEN};
    *taken = (Taken){OS_NO_HANDLE, OS_NO_HANDLE, NAN};
    set(request->table, SNAPSHOT_REQUEST, true);
    char *answer = await_answer(request, began, taken);
    seize(request->table, SNAPSHOT_SAMPLES, &taken->samples);
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        set(request->table, FILES[i], false);
    if (!string_is_digits(answer)) {
        taken_close(taken);
        return answer;
    }
    taken->pause_seconds = strtod(answer, NULL) / 1e6;
    free(answer);
    return NULL;
}

bool taken_read(const Taken *taken, const DumpKind *kind, HeapMap *map)
{
    Graph *graph = heap_map_begin(map);
    graph->sample_count = (size_t)MIN_OF(os_file_size(taken->samples) / sizeof *graph->samples,
                                         (uint64_t)MOST_SAMPLES);
    graph->samples = memory_new(graph->sample_count, sizeof *graph->samples);
    os_file_read_at(taken->samples, 0, graph->samples,
                    graph->sample_count * sizeof *graph->samples);
    Dump *dump = dump_open(taken->dump);
    if (taken->attached)
        snprintf(dump->root, sizeof dump->root, "/proc/%d/root", taken->attached);
    const bool is_whole = kind->read(dump, graph);
    free(dump);
    if (is_whole)
        heap_map_finish(map, taken->second, taken->pause_seconds);
    return is_whole;
}

void taken_close(Taken *taken)
{
    os_close(&taken->dump);
    os_close(&taken->samples);
}
