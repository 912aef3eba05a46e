#include "harness/supervise/progress.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 100 };

void progress_init(Progress *progress, const Secrets *secrets)
{
    *progress = (Progress){secrets, OS_NO_HANDLE, OS_NO_HANDLE, .step = NAN};
    for (size_t i = 0; i < PROGRESS_MOST_SERIES; i++)
        progress->fresh[i] = NAN;
}

static bool add_channel(const OsScratch *scratch, const char *variable, OsHandle *channel,
                        Pairs *environment)
{
    char *path = os_scratch_add_channel(scratch, variable, channel);
    if (path)
        pairs_take(environment, variable, path);
    return path != NULL;
}

bool progress_open(Progress *progress, const OsScratch *scratch, Pairs *environment, Error *error)
{
    return (add_channel(scratch, "SOAK_PROGRESS", &progress->lines, environment) &&
            add_channel(scratch, "SOAK_ACK", &progress->acks, environment)) ||
           error_system(error, "cannot make a named pipe for %s: %s. Use another temporary folder.",
                        scratch->root, strerror(errno));
}

void progress_close(Progress *progress)
{
    os_close(&progress->lines);
    os_close(&progress->acks);
}

static size_t own_count(const Recording *recording)
{
    size_t count = 0;
    for (size_t i = 0; i < recording->series_count; i++)
        count +=
            recording->series[i].id == SERIES_OTHER && recording->series[i].owner != OWNER_GROUP;
    return count;
}

/* The first series that finds no room is reported, and so is the first that would have decided. */
static void record_dropped(Events *events, const char *name)
{
    const bool decides = series_kind_of(name).role == ROLE_DECIDES;
    const Event *known = events_next(events, EVENT_SERIES_DROPPED, NULL);
    if (!known || (decides && !(known->count > 0)))
        events_update(events,
                      (Event){EVENT_SERIES_DROPPED, .count = decides, .text = (char *)name});
}

/* The position of one of the workload's own series, or PROGRESS_MOST_SERIES if it cannot be one. */
static size_t position_of(Recording *recording, const char *name)
{
    if (!*name || !series_may_be_reported(name))
        return PROGRESS_MOST_SERIES;
    const bool has_room = own_count(recording) < PROGRESS_MOST_OWN &&
                          recording->series_count < PROGRESS_MOST_SERIES &&
                          strlen(name) <= LONGEST_NAME;
    if (has_room || recording_series_named(recording, name))
        return recording_find_or_add_series(recording, name);
    record_dropped(&recording->events, name);
    return PROGRESS_MOST_SERIES;
}

void progress_offer(Progress *progress, Recording *recording, const char *name, double value)
{
    char *clean = string_clean(name, strlen(name));
    const size_t position = isfinite(value) ? position_of(recording, clean) : PROGRESS_MOST_SERIES;
    if (position < PROGRESS_MOST_SERIES && !progress->is_own[position]) {
        progress->fresh[position] = value;
        recording->series[position].owner = OWNER_PROBE;
    }
    free(clean);
}

void progress_report(Progress *progress, Recording *recording, const char *name, double value)
{
    const size_t position = position_of(recording, name);
    if (position < PROGRESS_MOST_SERIES) {
        progress->fresh[position] = value;
        progress->is_own[position] = true;
        recording->series[position].owner = OWNER_WORKLOAD;
    }
}

/* A name that is known has been looked at before. */
static void report_safely(Progress *progress, Recording *recording, const char *key, double number)
{
    char *name = string_copy(key);
    if (!recording_series_named(recording, name))
        secrets_redact(progress->secrets, &name);
    progress_report(progress, recording, name, number);
    free(name);
}

static void take_number(Progress *progress, Recording *recording, const char *key,
                        const char *value)
{
    char *end;
    const double number = strtod(value, &end);
    if (*end || end == value || !isfinite(number))
        return;
    if (strcmp(key, "step") == 0)
        progress->step = number;
    else if (strcmp(key, "steps") == 0)
        recording->announced_steps = number;
    else
        report_safely(progress, recording, key, number);
}

/* Tells whether it changed anything. */
static bool take_note(const Progress *progress, Recording *recording, const char *key,
                      const char *text)
{
    Pairs note = {0};
    pairs_set(&note, key, text);
    secrets_redact_pairs(progress->secrets, &note);
    const char *old = pairs_get(&recording->notes, note.items[0].key);
    const bool changed = *key && !string_equal(old, note.items[0].value) &&
                         (old || recording->notes.count < PROGRESS_MOST_NOTES);
    if (changed)
        pairs_set_all(&recording->notes, &note);
    pairs_free(&note);
    return changed;
}

ProgressNews progress_parse(Progress *progress, Recording *recording, const char *line)
{
    ProgressNews news = {0};
    char *copy = string_clean(line, strlen(line));
    for (char *rest = copy; rest;) {
        char *word = rest + strspn(rest, " \t");
        char *equals = word + strcspn(word, "= \t");
        if (*equals == '=' && string_starts(word, "note.")) {
            *equals = '\0';
            news.notes_changed = take_note(progress, recording, word + strlen("note."), equals + 1);
            break;
        }
        rest = word;
        strsep(&rest, " \t");
        if (strcmp(word, "stage=epochs") == 0)
            progress->reached_epochs = news.setup_is_over = true;
        if (*equals != '=')
            continue;
        *equals = '\0';
        if (strcmp(word, "phase") != 0)
            take_number(progress, recording, word, equals + 1);
        else if (equals[1])
            string_replace(&news.phase, equals + 1);
    }
    free(copy);
    secrets_redact(progress->secrets, &news.phase);
    return news;
}

static void refill(Progress *progress)
{
    if (progress->length == sizeof progress->buffer) /* far too long to be a line */
        progress->length = 0;
    memmove(progress->buffer, progress->buffer + progress->start, progress->length);
    progress->start = 0;
    const int64_t length = os_read(progress->lines, progress->buffer + progress->length,
                                   sizeof progress->buffer - progress->length);
    progress->length += length > 0 ? (size_t)length : 0;
}

const char *progress_next_line(Progress *progress)
{
    if (!memchr(progress->buffer + progress->start, '\n', progress->length) &&
        progress->lines != OS_NO_HANDLE)
        refill(progress);
    char *line = progress->buffer + progress->start, *end = memchr(line, '\n', progress->length);
    if (!end)
        return NULL;
    *end = '\0';
    progress->start += (size_t)(end + 1 - line);
    progress->length -= (size_t)(end + 1 - line);
    return line;
}

/* It fails only when the channel is full, which means that nobody reads it. */
void progress_acknowledge(const Progress *progress)
{
    os_write(progress->acks, "\n", 1);
}
