#include "harness/sites/history.h"

#include <string.h>

#include "base/index.h"
#include "base/memory.h"
#include "base/random.h"
#include "os/file.h"

/* When the rows run out, the latest stay as they are, for a leak that has only just begun. */
enum { RECENT_ROWS = 120, OLD_ROWS = 150 };
enum { MOST_SERIES = 3 * TABLE_MOST_STACKS, INDEX_SIZE = 2 * MOST_SERIES, NO_SERIES = MOST_SERIES };
enum { NAME_ALIGNMENT = 8, LINE_FRAMES = 2 };
static const double LEAST_BYTES = KIB(16), MOST_BYTES = 1e18;

/* One place in the table. */
struct Slot {
    uint64_t hash;
    size_t series;
    Freed freed;
    double marks[2]; /* its live bytes at the history's marks */
};

/* A series's part of one row. */
typedef struct {
    double live_bytes, variance, samples;
    double best_rise;
    size_t best_slot;
} Sum;

SiteHistory *site_history_open(const char *path, OsPid pid, const Strings *own)
{
    const OsHandle file = os_file_open(path);
    if (file == OS_NO_HANDLE)
        return NULL;
    SiteHistory *history = memory_new(1, sizeof *history);
    history->pid = history->first_pid = pid;
    history->file = file, history->file_id = os_file_facts(path).id;
    history->own = own, history->path = string_copy(path);
    return history;
}

void site_history_close(SiteHistory *history)
{
    for (size_t i = 0; i < history->series_count; i++) {
        free(history->series[i].live_bytes);
        free(history->series[i].example);
    }
    free(history->series);
    free(history->series_index);
    free(history->slots);
    free(history->origins);
    free(history->path);
    os_close(&history->file);
    free(history);
}

Frame site_history_read_frame(const SiteHistory *history, TableFrame frame, NameRoom *room)
{
    static const Origin ORIGINS[] = {[TABLE_RUNTIMES] = ORIGIN_RUNTIME,
                                     [TABLE_PACKAGES] = ORIGIN_PACKAGE,
                                     [TABLE_USERS] = ORIGIN_USER};
    *room = (NameRoom){{0}};
    if (frame.name && frame.name < TABLE_NAME_BYTES)
        os_file_read_at(history->file, offsetof(Table, names) + frame.name, room->bytes,
                        TABLE_LONGEST_NAME);
    char *texts[3], *at = room->bytes + 2;
    for (size_t i = 0; i < COUNT_OF(texts); i++, at += strlen(at) + 1)
        texts[i] = *at ? at : NULL;
    const uint8_t language = (uint8_t)(room->bytes[0] - TABLE_NATIVE),
                  origin = (uint8_t)room->bytes[1];
    Frame named = {texts[0],
                   texts[1],
                   texts[2] ? (char *)os_path_name(texts[2]) : NULL,
                   .language = language < LANGUAGE_COUNT ? language : LANGUAGE_NATIVE,
                   .origin = origin < COUNT_OF(ORIGINS) ? ORIGINS[origin] : ORIGIN_UNKNOWN,
                   .module_path = texts[2]};
    if (named.language == LANGUAGE_NATIVE && !named.function)
        named.offset = frame.place;
    else
        named.line = frame.place;
    return named;
}

/* Only what folding needs. An address stands for the line that it may prove to have. */
static Frame outline_of(SiteHistory *history, TableFrame frame)
{
    if (!history->origins)
        history->origins = memory_new(TABLE_NAME_BYTES / NAME_ALIGNMENT, 1);
    uint8_t *known = &history->origins[frame.name % TABLE_NAME_BYTES / NAME_ALIGNMENT];
    if (!*known) {
        NameRoom room;
        const Frame named = site_history_read_frame(history, frame, &room);
        *known = (uint8_t)(named.language * ORIGIN_COUNT + folding_origin(&named, history->own));
    }
    return (Frame){.line = frame.place,
                   .language = (Language)(*known / ORIGIN_COUNT),
                   .origin = (Origin)(*known % ORIGIN_COUNT)};
}

static bool read_stack(const SiteHistory *history, size_t slot, uint64_t hash, TableStack *stack)
{
    return os_file_read_at(history->file, offsetof(Table, stacks) + slot * sizeof *stack, stack,
                           sizeof *stack) &&
           stack->hash == hash && stack->depth <= TABLE_MOST_FRAMES && stack->kind <= TABLE_TENSORS;
}

static size_t find_or_add(SiteHistory *history, StackSeries series)
{
    if (!history->series_index)
        history->series_index = memory_new(INDEX_SIZE, sizeof *history->series_index);
    size_t at = series.key % INDEX_SIZE;
    while (history->series_index[at] &&
           history->series[history->series_index[at] - 1].key != series.key)
        at = (at + 1) % INDEX_SIZE;
    if (!history->series_index[at] && history->series_count < MOST_SERIES)
        history->series_index[at] =
            (uint32_t)APPEND(history->series, history->series_count, series) + 1;
    return history->series_index[at] ? history->series_index[at] - 1 : NO_SERIES;
}

static uint64_t key_with(uint64_t key, TableFrame frame)
{
    return random_next(&(uint64_t){key ^ ((uint64_t)frame.name << 32 | frame.place)});
}

/* The finest series that the stack is a part of. */
static size_t series_of(SiteHistory *history, const TableStack *stack)
{
    Frame frames[TABLE_MOST_FRAMES] = {0};
    Site site = {.frames = frames, .frame_count = stack->depth};
    StackSeries series = {
        .kind = stack->kind, .native_origin = ORIGIN_RUNTIME, .origin = ORIGIN_RUNTIME};
    for (size_t i = 0; i < stack->depth; i++) {
        frames[i] = outline_of(history, stack->frames[i]);
        series.origin = MAX_OF(series.origin, frames[i].origin);
        if (frames[i].language == LANGUAGE_NATIVE)
            series.native_origin = MAX_OF(series.native_origin, frames[i].origin);
    }
    folding_apply(&site);
    uint64_t line_key = stack->kind, path_key = stack->kind;
    for (size_t i = 0, used = 0; i < stack->depth; i++) {
        if (!folding_is_on_path(&site, i))
            continue;
        path_key = key_with(path_key, stack->frames[i]);
        line_key = ++used <= LINE_FRAMES ? path_key : line_key;
    }
    const Frame *inner = folding_package_line(&site);
    const uint64_t keys[] = {~line_key, path_key,
                             inner ? key_with(~path_key, stack->frames[inner - frames]) : 0};
    series.parent = NO_SERIES;
    for (; series.level <= (inner ? LEVEL_PACKAGE_LINE : LEVEL_PATH); series.level++) {
        series.key = keys[series.level];
        series.parent = find_or_add(history, series);
        if (series.parent == NO_SERIES)
            break;
    }
    return series.parent;
}

static double sane(double bytes)
{
    return bytes > 0 ? fmin(bytes, MOST_BYTES) : 0;
}

static void add_total(SiteHistory *history, size_t index, const TableTotal *total, Sum *sums)
{
    Slot *slot = &history->slots[index];
    const Freed freed = {sane(total->freed_by_forcing), sane(total->freed_otherwise),
                         sane(total->freed_unseen)};
    const double bytes = total->live_samples > 0 ? sane(total->live_bytes) : 0,
                 rise = bytes - slot->marks[0];
    for (size_t at = slot->series; at != NO_SERIES; at = history->series[at].parent) {
        Sum *sum = &sums[at];
        sum->live_bytes += bytes;
        sum->variance += sane(total->variance);
        sum->samples += sane(total->live_samples);
        if (rise + freed.by_forcing > sum->best_rise)
            sum->best_rise = rise + freed.by_forcing, sum->best_slot = index;
        history->series[at].freed.by_forcing += freed.by_forcing - slot->freed.by_forcing;
        history->series[at].freed.otherwise += freed.otherwise - slot->freed.otherwise;
        history->series[at].freed.unseen += freed.unseen - slot->freed.unseen;
    }
    slot->freed = freed;
}

/* A stack is looked at only once it holds something. */
static void learn_slots(SiteHistory *history, const TableTotal *totals)
{
    for (size_t i = 0; i < history->slot_count; i++) {
        Slot *slot = &history->slots[i];
        TableStack stack;
        if (slot->hash == totals[i].hash)
            continue;
        *slot = (Slot){.series = NO_SERIES};
        if ((totals[i].live_bytes > 0 || totals[i].freed_by_forcing > 0) &&
            read_stack(history, i, totals[i].hash, &stack))
            *slot = (Slot){totals[i].hash, series_of(history, &stack)};
    }
}

static void record_sum(const SiteHistory *history, StackSeries *series, const Sum *sum)
{
    const double least =
        series->kind == TABLE_TENSORS ? 1 : LEAST_BYTES; /* a tensor costs more than its data */
    if (!series->live_bytes && fmax(sum->live_bytes, series->freed.by_forcing) < least)
        return;
    if (!series->live_bytes) {
        series->live_bytes = memory_new(HISTORY_ROWS, sizeof *series->live_bytes);
        series->example = memory_new(1, sizeof *series->example);
    }
    series->live_bytes[history->rows] = (float)sum->live_bytes;
    if (sum->live_bytes < series->peak && series->example->hash)
        return; /* so that teardown cannot change the example */
    series->peak = sum->live_bytes, series->variance_at_peak = sum->variance;
    series->samples_at_peak = sum->samples;
    const uint64_t best = history->slots[sum->best_slot].hash;
    TableStack stack;
    if (sum->best_rise > 0 && best != series->example->hash &&
        read_stack(history, sum->best_slot, best, &stack))
        *series->example = stack;
}

static void thin_old_rows(SiteHistory *history)
{
    const double spacing = (history->seconds[HISTORY_ROWS - 1] - history->seconds[0]) / OLD_ROWS;
    size_t kept = 1;
    for (size_t row = 1; row < HISTORY_ROWS; row++) {
        if (row < HISTORY_ROWS - RECENT_ROWS &&
            history->seconds[row] <= history->seconds[kept - 1] + spacing)
            continue;
        history->seconds[kept] = history->seconds[row];
        history->steps[kept] = history->steps[row];
        for (StackSeries *series = history->series;
             series < history->series + history->series_count; series++)
            if (series->live_bytes)
                series->live_bytes[kept] = series->live_bytes[row];
        kept++;
    }
    history->rows = kept;
}

/* Each time the history's age doubles. */
static void move_marks(SiteHistory *history, const TableTotal *totals, double second)
{
    if (second - history->seconds[0] < 2 * (history->marks[1] - history->seconds[0]))
        return;
    history->marks[0] = history->marks[1];
    history->marks[1] = second;
    for (size_t i = 0; i < history->slot_count; i++) {
        history->slots[i].marks[0] = history->slots[i].marks[1];
        history->slots[i].marks[1] = sane(totals[i].live_bytes);
    }
    for (StackSeries *series = history->series; series < history->series + history->series_count;
         series++) {
        series->freed_marks[0] = series->freed_marks[1];
        series->freed_marks[1] = series->freed;
    }
}

static void add_row(SiteHistory *history, const TableTotal *totals, double second, double step)
{
    learn_slots(history, totals);
    Sum *sums = memory_new(history->series_count, sizeof *sums);
    for (size_t i = 0; i < history->slot_count; i++)
        if (history->slots[i].series != NO_SERIES)
            add_total(history, i, &totals[i], sums);
    if (history->rows == HISTORY_ROWS)
        thin_old_rows(history);
    for (size_t i = 0; i < history->series_count; i++)
        record_sum(history, &history->series[i], &sums[i]);
    history->seconds[history->rows] = second;
    history->steps[history->rows++] = step;
    move_marks(history, totals, second);
    free(sums);
}

void site_history_update(SiteHistory *history, double second, double step)
{
    TableHeader header;
    history->seen_at = second;
    if (!table_read_header(history->file, &header))
        return;
    const bool has_news = !header.is_collected || header.readings != history->header.readings;
    history->header = header;
    while (history->slot_count < MIN_OF(header.stack_count, TABLE_MOST_STACKS))
        APPEND(history->slots, history->slot_count, (Slot){.series = NO_SERIES});
    TableTotal *totals = memory_new(history->slot_count, sizeof *totals);
    if (has_news &&
        (history->slot_count ? os_file_read_at(history->file, offsetof(Table, totals), totals,
                                               history->slot_count * sizeof *totals)
                             : header.is_collected))
        add_row(history, totals, second, step);
    free(totals);
}

size_t site_history_rows_until(const SiteHistory *history, double second)
{
    size_t count = history->rows;
    while (count && history->seconds[count - 1] > second)
        count--;
    return count;
}

Readings site_history_readings(const SiteHistory *history, const StackSeries *series,
                               double values[HISTORY_ROWS])
{
    for (size_t row = 0; row < history->rows; row++)
        values[row] = series->live_bytes ? (double)series->live_bytes[row] : 0;
    return (Readings){history->seconds, values, history->steps, history->rows};
}

void site_history_add_stacks(const SiteHistory *history, const StackSeries *series, Site *site)
{
    const size_t position = (size_t)(series - history->series);
    for (const Slot *slot = history->slots; slot < history->slots + history->slot_count; slot++) {
        size_t at = slot->series;
        while (at != NO_SERIES && at != position)
            at = history->series[at].parent;
        if (at == position)
            APPEND(site->stacks, site->stack_count,
                   index_key_of_pair(history->file_id, slot->hash));
    }
}

Index site_history_series_by_stack(const SiteHistory *history)
{
    Index index = {0};
    for (const Slot *slot = history->slots; slot < history->slots + history->slot_count; slot++)
        if (slot->series != NO_SERIES)
            index_set(&index, index_key_of_pair(history->file_id, slot->hash),
                      (uint32_t)slot->series + 1);
    return index;
}

bool site_history_has_any(const SiteHistory *history, const Site *site)
{
    Index stacks = site_history_series_by_stack(history);
    bool has_any = false;
    for (size_t i = 0; i < site->stack_count && !has_any; i++)
        has_any = index_get(&stacks, site->stacks[i]);
    index_free(&stacks);
    return has_any;
}
