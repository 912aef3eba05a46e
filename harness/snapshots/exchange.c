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

static bool has_file(const char *table, const char *ending)
{
    char *path = path_of(table, ending);
    const bool is_there = os_file_facts(path).kind == OS_FILE;
    free(path);
    return is_there;
}

static void set_file(const char *table, const char *ending, bool is_there)
{
    char *path = path_of(table, ending);
    if (is_there)
        os_file_replace(path, &(Text){0});
    else
        remove(path);
    free(path);
}

/* The file has the program's data, so its name goes as soon as the writer has it open. */
static void open_and_unlink(const char *table, const char *ending, OsHandle *file)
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
    set_file(table, SNAPSHOT_WANTED, is_wanted);
    if (!is_wanted)
        set_file(table, SNAPSHOT_ENDING, false);
}

bool exchange_is_ending(const char *table)
{
    return has_file(table, SNAPSHOT_ENDING);
}

/* The probe's one line, once that is whole; else NULL. */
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

static char *await_answer(const SnapshotRequest *request, double began, SnapshotFiles *files)
{
    const double asked = os_seconds();
    for (double next_waking = asked + WAKING_SECONDS;; os_sleep(POLL_SECONDS)) {
        const double now = os_seconds();
        const bool was_alive = is_alive(request->pid);
        char *answer = read_answer(request->table);
        if (isnan(files->second) && has_file(request->table, SNAPSHOT_TAKEN))
            files->second = now - began;
        open_and_unlink(request->table, SNAPSHOT_DUMP, &files->dump);
        if (answer)
            return answer;
        if (request->is_called_off(request->argument))
            return string_copy("the program had to be stopped first");
        if (!was_alive)
            return string_copy("its process ended first");
        if (isnan(files->second) && now - asked > patience(HEARING_SECONDS))
            return string_copy("its probe did not answer. It may have been in a long native call");
        if (now - asked > patience(SNAPSHOT_LONGEST_SECONDS))
            return string_copy(
                "its snapshot took too long. Try a shorter run, with a smaller heap");
        if (request->needs_waking && isnan(files->second) && now >= next_waking) {
            os_process_wake(request->pid);
            next_waking = now + WAKING_SECONDS;
        }
    }
}

char *exchange_take(const SnapshotRequest *request, double began, SnapshotFiles *files)
{
    static const char *const FILES[] = {SNAPSHOT_REQUEST, SNAPSHOT_SAMPLES, SNAPSHOT_DUMP,
                                        SNAPSHOT_ANSWER, SNAPSHOT_TAKEN};
    *files = (SnapshotFiles){OS_NO_HANDLE, OS_NO_HANDLE, NAN};
    set_file(request->table, SNAPSHOT_REQUEST, true);
    char *answer = await_answer(request, began, files);
    open_and_unlink(request->table, SNAPSHOT_SAMPLES, &files->samples);
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        set_file(request->table, FILES[i], false);
    if (!string_is_digits(answer)) {
        exchange_close(files);
        return answer;
    }
    files->pause_seconds = strtod(answer, NULL) / 1e6;
    free(answer);
    return NULL;
}

bool exchange_read(const SnapshotFiles *files, const DumpKind *kind, HeapMap *map)
{
    Graph *graph = heap_map_begin(map);
    graph->sample_count = (size_t)MIN_OF(os_file_size(files->samples) / sizeof *graph->samples,
                                         (uint64_t)MOST_SAMPLES);
    graph->samples = memory_new(graph->sample_count, sizeof *graph->samples);
    os_file_read_at(files->samples, 0, graph->samples,
                    graph->sample_count * sizeof *graph->samples);
    Dump *dump = dump_open(files->dump);
    if (files->attached)
        snprintf(dump->root, sizeof dump->root, "/proc/%d/root", files->attached);
    const bool is_whole = kind->read(dump, graph);
    free(dump);
    if (is_whole)
        heap_map_finish(map, files->second, files->pause_seconds);
    return is_whole;
}

void exchange_close(SnapshotFiles *files)
{
    os_close(&files->dump);
    os_close(&files->samples);
}
