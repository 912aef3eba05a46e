#include "base/memory.h"
#include "base/random.h"
#include "harness/analysis/analyse.h"
#include "harness/import/parts.h"
#include "tests/unit/test.h"

static const ImportHints NO_HINTS = {0};

/* A reading of some text, for one stage at a time. */
typedef struct {
    FILE *file;
    Error error;
    Log log;
    Text records;
} Bench;

static void describe_record(Pass *pass, const Record *record)
{
    Text *out = pass->taker;
    text_printf(out, "[%s t=%g step=%g", record->label, record->second, record->step);
    for (size_t i = 0; i < record->field_count; i++)
        if (record->fields[i].meaning->role == FIELD_SERIES)
            text_printf(out, " %s=%g", record->fields[i].meaning->series,
                        record->fields[i].number.value);
    text_add(out, "]");
}

static void read_text(Bench *bench, Reader *reader, const char *text, bool into_log)
{
    *bench = (Bench){test_file(text, strlen(text))};
    bench->log.pass = (Pass){lines_open(bench->file, &bench->error),
                             &NO_HINTS,
                             into_log ? log_take : describe_record,
                             into_log ? (void *)&bench->log : &bench->records,
                             .error = &bench->error,
                             .style = {'.'}};
    lines_rewind(bench->log.pass.lines);
    reader(&bench->log.pass);
    lines_close(bench->log.pass.lines);
    fclose(bench->file);
}

static void assert_records(Reader *reader, const char *text, const char *records)
{
    Bench bench;
    read_text(&bench, reader, text, false);
    assert_string_equal(text_string(&bench.records), records);
    text_free(&bench.records);
}

TEST(lines_come_whole_across_the_ends_of_the_buffer)
{
    Text text = {0};
    for (int i = 0; i < 30000; i++)
        text_printf(&text, "caf\xE9 %d\r\n", i);
    FILE *file = test_file(text.data, text.length - 2);
    Error error = {0};
    Lines *lines = lines_open(file, &error);
    for (int i = 0; i < 30000; i++) {
        char *wanted = string_printf("café %d", i);
        lines_peek(lines, LINES_AHEAD);
        assert_string_equal(lines_next(lines), wanted);
        assert_int_equal(lines_is_open(lines), i == 29999);
        free(wanted);
    }
    assert_null(lines_next(lines));
    lines_close(lines);
    fclose(file);
    text_free(&text);
}

TEST(each_reader_turns_lines_into_records)
{
    assert_records(read_table, "day,when,pid,rss_mb\n2025-03-04,00:01:00,7,5\n",
                   "[7 t=1.74105e+09 step=nan rss=5]");
    assert_records(read_prose, "00:01:00 [beta] epoch 3: leak RSS 5 MB\n", "[ t=60 step=3 rss=5]");
    assert_records(read_sizes, "00:01:00,311 MiB\n", "[ t=60 step=nan memory_bytes=311]");
    assert_records(read_tool_lines, "7: ./app\ntotal kB 9 5 4\n",
                   "[./app 7 t=nan step=nan virtual_bytes=9 rss=5 dirty_memory_bytes=4]");
}

/* As "label:rows label:rows". */
static void assert_parts(const char *text, const char *wanted)
{
    Bench bench;
    read_text(&bench, read_prose, text, true);
    Text found = {0};
    Parts subjects = subjects_of(&bench.log.pass, bench.log.sheets[0]);
    for (size_t i = 0; i < subjects.count; i++) {
        Parts blocks = blocks_of(&bench.log.pass, &subjects.items[i]);
        for (const Part *part = blocks.items; part < blocks.items + blocks.count; part++) {
            text_printf(&found, "%s%s:", found.length ? " " : "", part->label ? part->label : "");
            for (size_t row = 0; row < part->count; row++)
                text_printf(&found, "%zu", part->rows[row]);
        }
        parts_free(&blocks);
    }
    assert_string_equal(found.data, wanted);
    text_free(&found);
    parts_free(&subjects);
    log_free(&bench.log);
}

TEST(words_that_take_turns_at_their_own_levels_name_subjects)
{
    assert_parts("oak rss 10M\nelm rss 90M\noak rss 11M\nelm rss 90M\noak rss 12M\nelm rss 90M\n",
                 "oak:024 elm:135");
    assert_parts("oak rss 10M\nelm rss 11M\noak rss 12M\nelm rss 13M\noak rss 14M\nelm rss 15M\n",
                 ":012345");
    assert_parts(
        "start rss 10M\nend rss 90M\nstart rss 11M\nend rss 90M\nstart rss 12M\nend rss 90M\n",
        "start:024 end:135");
    assert_parts("7 open rss 10M\n9 open rss 90M\n7 open rss 11M\n9 open rss 90M\n7 open rss "
                 "12M\n9 open rss 90M\n",
                 ":012345");
    assert_parts("node 7 rss 10M\nnode 9 rss 90M\nnode 7 rss 11M\nnode 9 rss 90M\nnode 7 rss "
                 "12M\nnode 9 rss 90M\n",
                 "7:024 9:135");
}

TEST(a_block_ends_where_the_program_was_started_again)
{
    assert_parts("Before\nrss 10M\nrss 20M\nrss 30M\nAfter\nrss 30M\nrss 30M\nrss 30M\n",
                 "Before:012 After:345");
    assert_parts("step 1 rss 10M\nstep 2 rss 20M\nstep 3 rss 30M\nstep 1 rss 10M\nstep 2 rss "
                 "10M\nstep 3 rss 10M\n",
                 "table 1:012 table 2:345");
    assert_parts("step 1 rss 10M\nstep 2 rss 20M\nstep 3 rss 30M\nstep 1 rss 40M\nstep 2 rss "
                 "50M\nstep 3 rss 60M\n",
                 ":012345");
    assert_parts("step 3 rss 30M\nstep 2 rss 20M\nstep 1 rss 10M\n", ":210");
}

TEST(a_label_tells_what_its_number_says_of_memory_in_use)
{
    static const struct {
        const char *label;
        FieldKind role;
        MemoryUse use;
    } CASES[] = {
        {"leak RSS", FIELD_SERIES, USE_MEMORY},      {"memory leak", FIELD_NOT_USE},
        {"MemAvailable", FIELD_SERIES, USE_FREE},    {"MemTotal", FIELD_NOT_USE},
        {"buffersMemory", FIELD_SERIES, USE_CACHE},  {"arrayBuffers", FIELD_SERIES, USE_MEMORY},
        {"disk used (GB)", FIELD_SERIES, USE_ASIDE}, {"heap capacity", FIELD_NOT_USE},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Meaning meaning = meaning_of(CASES[i].label, strlen(CASES[i].label), LABEL_HEADING);
        assert_int_equal(meaning.role, CASES[i].role);
        assert_int_equal(meaning.use, CASES[i].use);
    }
}

enum {
    SECOND_SUBJECT = 1,
    REVERSED = 2,
    CONSTANT = 4,
    PROSE = 8,
    AS_TABLE = 16,
    UNTIMED = 32,
    FORMS = 64
};

static const char *pick(uint64_t *seed, const char *const *words, size_t count)
{
    return words[random_next(seed) % count];
}

static void add_row(Text *log, int form, int i, const char *who, const char *constant, double mib)
{
    if (!(form & UNTIMED))
        text_printf(log, form & AS_TABLE ? "%02d:%02d:00," : "%02d:%02d:00 ", (23 + i / 60) % 24,
                    i % 60);
    text_printf(log, form & AS_TABLE ? "%d," : "step %d ", i);
    if (form & SECOND_SUBJECT)
        text_printf(log, form & AS_TABLE ? "%s," : "[%s] ", who);
    if (form & CONSTANT)
        text_printf(log, form & AS_TABLE ? "%.0s4096," : "%s: 4096 MB, ", constant);
    text_printf(log, form & AS_TABLE ? "%.1f\n" : "rss: %.1f MB\n", mib);
}

static Text leaking_log(int form, uint64_t *seed)
{
    static const char *const NAMES[] = {"alder", "node-7f9c", "0x55aa01", "eu/west"},
                             *const OTHERS[] = {"birch", "node-1b2d", "0x55aa02", "us/east"},
                             *const CONSTANTS[] = {"total", "limit", "memory",
                                                   "heap",  "quota", "blob"},
                             *const SENTENCES[] = {"Checkpoint written",
                                                   "WARNING: retrying in 5 seconds",
                                                   "sent 512 bytes to the peer", "",
                                                   "Then I ran it for 2 more hours:"};
    const char *name = pick(seed, NAMES, COUNT_OF(NAMES)),
               *other = pick(seed, OTHERS, COUNT_OF(OTHERS));
    const char *constant = pick(seed, CONSTANTS, COUNT_OF(CONSTANTS));
    const int rows = 20 + (int)(random_next(seed) % 100);
    const double level = 30 + 600 * random_uniform(seed);
    Text log = {0};
    if (form & AS_TABLE)
        text_printf(&log, "%sstep,%s%s%srss_mb\n", form & UNTIMED ? "" : "when,",
                    form & SECOND_SUBJECT ? "relay," : "", form & CONSTANT ? constant : "",
                    form & CONSTANT ? "_mb," : "");
    for (int row = 0; row < rows; row++) {
        const int i = form & REVERSED ? rows - 1 - row : row;
        add_row(&log, form, i, name, constant, 200 + 200.0 * i / rows + random_uniform(seed));
        if (form & SECOND_SUBJECT)
            add_row(&log, form, i, other, constant, level + random_uniform(seed));
        if (form & PROSE && random_next(seed) % 3 == 0)
            text_printf(&log, "%s\n", pick(seed, SENTENCES, COUNT_OF(SENTENCES)));
    }
    return log;
}

TEST(a_leak_is_found_beside_a_second_subject_a_constant_and_prose_in_either_order)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 4 * FORMS; trial++) {
        Text log = leaking_log(trial % FORMS, &seed);
        FILE *file = test_file(log.data, log.length);
        Runs runs = {0};
        Error error;
        size_t growing = 0;
        const bool ok = import_log(file, "log", &NO_HINTS, &runs, &error);
        for (size_t i = 0; i < runs.count; i++) {
            analyse_again(&runs.items[i]);
            growing += runs.items[i].analysis.verdict == VERDICT_GROWTH;
        }
        if (growing != 1 || runs.count != (trial & SECOND_SUBJECT ? 2U : 1U))
            fail_msg("%zu of %zu runs grow (%s) in:\n%.600s", growing, runs.count,
                     ok ? "read" : error.message, log.data);
        runs_free(&runs);
        fclose(file);
        text_free(&log);
    }
}

static bool is_stable(const Text *log)
{
    FILE *file = test_file(log->data, log->length);
    Runs runs = {0};
    Error error;
    bool stable = import_log(file, "log", &NO_HINTS, &runs, &error);
    for (size_t i = 0; stable && i < runs.count; i++) {
        analyse_again(&runs.items[i]);
        stable = runs.items[i].analysis.verdict == VERDICT_STABLE;
    }
    runs_free(&runs);
    fclose(file);
    return stable;
}

/* A flat rss, and beside it a number that climbs by `slope`, from the start or from half-way. */
static Text flat_log_with(const char *name, double slope, uint64_t *seed)
{
    static const char *const UNITS[] = {"", "", " MB", " KiB"}, *const SEPARATORS[] = {
                                                                    ",", "\t", "  ", " | ", NULL};
    const char *unit = pick(seed, UNITS, COUNT_OF(UNITS)),
               *separator = pick(seed, SEPARATORS, COUNT_OF(SEPARATORS));
    const int rows = 20 + (int)(random_next(seed) % 200),
              from = random_next(seed) % 2 ? rows / 2 : 0;
    const bool reversed = random_next(seed) % 4 == 0;
    const double level = pow(10, 1 + 7 * random_uniform(seed));
    Text log = {0};
    if (separator)
        text_printf(&log, "time%srss_mb%s%s\n", separator, separator, name);
    for (int row = 0; row < rows; row++) {
        const int i = reversed ? rows - 1 - row : row;
        const double rss = 200 + 0.1 * random_uniform(seed),
                     value = level * (1 + slope * (MAX_OF(i, from) + random_uniform(seed)) / 10);
        if (separator)
            text_printf(&log, "%d%s%.2f%s%.0f%s\n", 10 * i, separator, rss, separator, value, unit);
        else
            text_printf(&log, "10:%02d:%02d rss: %.2f MB, %s: %.0f%s\n", i / 6, i % 6 * 10, rss,
                        name, value, unit);
    }
    return log;
}

TEST(a_flat_log_is_never_stable_beside_a_column_that_climbs_under_any_name)
{
    static const char *const WORDS[] = {
        "writer", "buffer", "bytes", "mb",      "queue",   "len",     "sessions", "limit",
        "max",    "avg",    "delta", "objects", "size",    "pending", "heap",     "idle",
        "goal",   "used",   "swap",  "stack",   "entries", "map",     "x",        "tensors",
        "leak",   "num",    "cache", "list",    "old",     "ratio"};
    /* Words that make a number harmless as its last word, and nowhere else. */
    static const char *const LURES[] = {"read", "io",   "rate", "cpu",       "gc",   "time",
                                        "disk", "loss", "id",   "completed", "sent", "temp"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 600; trial++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s_%s", trial % 2 ? pick(&seed, LURES, COUNT_OF(LURES)) : "",
                 trial % 2 ? "_ahead" : pick(&seed, WORDS, COUNT_OF(WORDS)),
                 pick(&seed, WORDS, COUNT_OF(WORDS)));
        for (size_t i = 0; trial % 4 == 0 && name[i]; i++)
            name[i] = (char)('a' + random_next(&seed) % 26);
        Text log = flat_log_with(name, 1, &seed);
        if (is_stable(&log))
            fail_msg("stable:\n%.300s", log.data);
        text_free(&log);
    }
}

TEST(a_column_that_climbs_is_no_doubt_if_it_is_known_not_to_be_memory_and_nor_is_a_level_one)
{
    static const char *const KNOWN[] = {"disk_used", "bytes_sent", "rx_bytes",
                                        "written_bytes_total", "page_cache"};
    uint64_t seed = 2;
    for (size_t trial = 0; trial < 120; trial++) {
        Text log = trial % 2 ? flat_log_with("sessions", 0, &seed)
                             : flat_log_with(KNOWN[trial / 2 % COUNT_OF(KNOWN)], 1, &seed);
        if (!is_stable(&log))
            fail_msg("not stable:\n%.300s", log.data);
        text_free(&log);
    }
}
