#include "base/memory.h"
#include "harness/import/log.h"

/* In the order in which they are tried. */
static Reader *const READERS[] = {read_table};

/* With this many rows, a reader has surely found the log's substance and not an aside in it. */
enum { CONVINCING_ROWS = 4 };

static size_t most_rows(const Log *log)
{
    size_t rows = 0;
    for (size_t i = 0; i < log->subject_count; i++)
        rows = MAX_OF(rows, log->subjects[i]->run.samples.count);
    return rows;
}

static Log read_with(Reader *reader, const Lines *lines, const ImportHints *hints, Error *error)
{
    const Log blank = {lines, hints, .error = error,
                       .style = {(char)(hints->decimal ? hints->decimal : '.')}};
    Log log = blank;
    reader(&log);
    const NumberStyle style = log.style;
    if (!hints->decimal && style.depended && style.shows_comma && !style.shows_point &&
        !error->kind) {
        log_free(&log);
        log = blank;
        log.style.decimal = ',';
        reader(&log);
    }
    return log;
}

static bool check_numbers(const Log *log)
{
    const NumberStyle *style = &log->style;
    const bool undecided = style->shows_point == style->shows_comma && !log->whole_numbers;
    if (log->doubt[0] && undecided && !log->hints->decimal)
        return error_input(log->error,
                           "in '%s', the comma could mark thousands or decimals. "
                           "Say which: --decimal point, or --decimal comma",
                           log->doubt);
    return true;
}

static bool nothing_found(const Lines *lines, const ImportHints *hints, Error *error)
{
    if (hints->pattern)
        return error_input(error, "--pattern found no number in it. Try the pattern with grep -P.");
    const char *line = lines_next(lines, NULL), *example = line;
    for (; line && !strpbrk(example, "0123456789"); line = lines_next(lines, line))
        example = line;
    char *shown = string_clean(example, strnlen(example, 100));
    error_set(
        error, ERROR_INPUT,
        "nothing in it is labelled as memory, so it is unclear which numbers to read in lines "
        "like\n"
        "    %s\nMark the number with a group, and give its unit if the log has none, as in:\n"
        "    --pattern '(\\d[\\d.]*)$' --unit MiB",
        shown);
    free(shown);
    return false;
}

bool import_log(FILE *file, const char *name, const ImportHints *hints, Runs *runs, Error *error)
{
    Lines lines;
    Log best = {0};
    *error = (Error){0};
    bool ok = lines_read(&lines, file, error);
    for (size_t i = 0; ok && i < COUNT_OF(READERS) && most_rows(&best) < CONVINCING_ROWS; i++) {
        Log log = read_with(READERS[i], &lines, hints, error);
        const bool better = most_rows(&log) > most_rows(&best) && best.subject_count < 2;
        log_free(better ? &best : &log);
        best = better ? log : best;
        ok = !error->kind;
    }
    Runs found = {0};
    ok = ok && (most_rows(&best) || nothing_found(&lines, hints, error)) && check_numbers(&best);
    lines_free(&lines); /* the largest thing in memory, and no longer needed */
    ok = ok && log_settle(&best, name, &found);
    for (size_t i = 0; ok && i < found.count; i++) {
        APPEND(runs->items, runs->count, found.items[i]);
        found.items[i] = run_empty();
    }
    runs_free(&found);
    log_free(&best);
    return ok;
}
