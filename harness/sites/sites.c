#include "harness/sites/sites.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "harness/sites/growth.h"
#include "os/os.h"

enum { MOST_HISTORIES = 256, READ_SPACING = 50 };

void sites_close(SiteTracker *tracker)
{
    for (size_t i = 0; i < tracker->count; i++)
        site_history_close(tracker->histories[i]);
    free(tracker->histories);
    free(tracker->folder);
    strings_free(&tracker->own);
    free(tracker->news.trouble);
    *tracker = (SiteTracker){0};
}

static void take_news(ProbeNews *news, const TableHeader *header, OsPid pid)
{
    news->has_seen_table = true;
    news->has_dropped = news->has_dropped || header->dropped;
    news->forced_count += fmax(header->forced_count, 0);
    news->forced_seconds += fmax(header->forced_seconds, 0);
    news->stopping_pause_seconds =
        fmax(news->stopping_pause_seconds, header->stopping_pause_seconds);
    if (header->trouble[0] && !news->trouble) {
        news->trouble = string_clean(header->trouble, strlen(header->trouble));
        news->troubled = pid;
    }
}

void sites_sweep(SiteTracker *tracker, bool is_over)
{
    TableFiles files = tables_list(tracker->folder);
    for (const TableFile *file = files.items; file < files.items + files.count; file++) {
        OsProcess process;
        TableHeader header;
        if (!is_over && os_process_find(file->pid, &process) && !process.zombie)
            continue;
        const bool readable = table_read_header_at(file->path, &header);
        if (remove(file->path) == 0 && readable)
            take_news(&tracker->news, &header, file->pid);
    }
    tables_free(&files);
}

/* The history of this file, which is a new one if its process has called exec. */
static SiteHistory *history_for(SiteTracker *tracker, const TableFile *file)
{
    const OsFileFacts facts = os_file_facts(file->path);
    if (facts.kind != OS_FILE)
        return NULL;
    for (size_t i = 0; i < tracker->count; i++)
        if (tracker->histories[i]->file_id == facts.id)
            return tracker->histories[i];
    SiteHistory *history = tracker->count < MOST_HISTORIES
                               ? site_history_open(file->path, file->pid, &tracker->own)
                               : NULL;
    if (history)
        APPEND(tracker->histories, tracker->count, history);
    tracker->news.has_dropped = tracker->news.has_dropped || tracker->count == MOST_HISTORIES;
    return history;
}

static void find_collectors(const SiteTracker *tracker)
{
    for (size_t i = 0; i < tracker->count; i++) {
        const SiteHistory *heap = tracker->histories[i];
        for (size_t j = 0; heap->header.is_collected && heap->pid && j < tracker->count; j++)
            if (tracker->histories[j]->pid == heap->pid &&
                !tracker->histories[j]->header.is_collected)
                tracker->histories[j]->beside_collector = true;
    }
}

static bool any_grows(const SiteHistory *history, const GrowthQuestion *question)
{
    Candidates candidates = {0};
    growth_find(history, question, &candidates);
    free(candidates.items);
    return candidates.count > 0;
}

bool sites_may_grow(const SiteTracker *tracker, const SiteHistory *history)
{
    GrowthQuestion question = {tracker->limits};
    question.growing.grows[SERIES_PRIVATE] = question.growing.grows[SERIES_LIVE_HEAP] = true;
    return any_grows(history, &question);
}

/* A history that was not seen is of a program that has ended. It is looked at once, and its pid
 * cleared. */
static void retire_histories(SiteTracker *tracker, double second)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracker->count; i++) {
        SiteHistory *history = tracker->histories[i];
        const bool just_ended = history->pid && history->seen_at < second;
        const bool was_brief =
            !history->rows ||
            history->seconds[history->rows - 1] - history->seconds[0] < second / 2;
        if (just_ended && was_brief &&
            (2 * kept > MOST_HISTORIES ||
             !any_grows(history, &(GrowthQuestion){tracker->limits}))) {
            site_history_close(history);
            continue;
        }
        history->pid = just_ended ? 0 : history->pid;
        tracker->histories[kept++] = history;
    }
    tracker->count = kept;
}

void sites_read(SiteTracker *tracker, const Roster *roster, double second, double step)
{
    if (!tracker->folder || second <= tracker->next_read)
        return;
    const double started = os_work_seconds();
    TableFiles files = tables_list(tracker->folder);
    for (size_t i = 0; i < files.count; i++) {
        SiteHistory *history =
            roster_has(roster, files.items[i].pid) ? history_for(tracker, &files.items[i]) : NULL;
        if (history)
            site_history_update(history, second, step);
    }
    tables_free(&files);
    find_collectors(tracker);
    retire_histories(tracker, second);
    const double spacing = READ_SPACING / fmax(patience(1), 1);
    tracker->last_read = second;
    tracker->next_read = second + spacing * (os_work_seconds() - started);
}

void sites_read_now(SiteTracker *tracker, const Roster *roster, double second, double step)
{
    tracker->next_read = 0;
    sites_read(tracker, roster, second, step);
}
