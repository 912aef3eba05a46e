#include "reports/documents/grid.h"

#include <math.h>

#include "base/memory.h"
#include "reports/documents/template.h"
#include "reports/documents/tone.h"
#include "reports/text/overview.h"
#include "reports/text/words.h"

/* With fewer days, one cell a day would hide most runs, so each run gets a column. */
enum { FEWEST_DAYS = 3 };
enum { MOST_COLUMNS = 90, COLUMNS_TO_A_DATE = 7, HOURS = 24, HOUR = 3600 };

/* A column is a day on which anything ran or, with few such days, each row's nth latest run. */
typedef struct {
    double day_start; /* the time of day at which a column begins */
    double *days;     /* the latest first; NULL if the columns are runs */
    size_t count;
} Columns;

typedef struct {
    const Run *worst;
    size_t runs;
} Cell;

/* The middle of the longest lull, so that a suite that runs across midnight stays in one column. */
static double dawn_of(const Runs *nights)
{
    bool is_busy[HOURS] = {0};
    for (size_t i = 0; i < nights->count; i++)
        is_busy[(size_t)fmax(fmod(run_date(&nights->items[i]) / HOUR, HOURS), 0)] = true;
    double day_start = 0;
    for (int hour = 0, lull = 0, longest = 0; hour < 2 * HOURS; hour++) {
        lull = is_busy[hour % HOURS] ? 0 : lull + 1;
        if (lull > longest)
            longest = lull, day_start = (hour + 1 - lull / 2.0) * HOUR;
    }
    return day_start;
}

static double day_of(const Columns *columns, const Run *night)
{
    return floor((run_date(night) - columns->day_start) / (HOURS * HOUR));
}

static int latest_first(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first < second) - (first > second);
}

static bool is_of_one_kind(const Run *a, const Run *b)
{
    return string_equal(a->plan.name, b->plan.name) &&
           string_equal(a->plan.variant, b->plan.variant);
}

/* The nights of one name and variant stand together. */
static size_t longest_history(const Runs *nights)
{
    size_t longest = 0;
    for (size_t i = 0, length = 0; i < nights->count; i++) {
        length = i && is_of_one_kind(&nights->items[i - 1], &nights->items[i]) ? length + 1 : 1;
        longest = MAX_OF(longest, length);
    }
    return longest;
}

static Columns columns_of(const Runs *nights)
{
    Columns columns = {dawn_of(nights), memory_new(nights->count, sizeof(double))};
    for (size_t i = 0; i < nights->count; i++)
        columns.days[i] = day_of(&columns, &nights->items[i]);
    qsort(columns.days, nights->count, sizeof(double), latest_first);
    for (size_t i = 0; i < nights->count && columns.count < MOST_COLUMNS; i++)
        if (!columns.count || columns.days[i] < columns.days[columns.count - 1])
            columns.days[columns.count++] = columns.days[i];
    if (columns.count >= FEWEST_DAYS)
        return columns;
    free(columns.days);
    return (Columns){.count = MIN_OF(longest_history(nights), (size_t)MOST_COLUMNS)};
}

/* Counted from the latest. It is the count of columns for a night that is too old. */
static size_t column_of(const Columns *columns, const Run *night, size_t later_runs)
{
    if (!columns->days)
        return MIN_OF(later_runs, columns->count);
    const double day = day_of(columns, night);
    size_t column = 0;
    while (column < columns->count && columns->days[column] > day)
        column++;
    return column;
}

static void add_cell(Text *out, Cell cell)
{
    if (!cell.worst) {
        FILL(out, "no night", {0});
        return;
    }
    Text tip = {0};
    const char *logged = pairs_get(&cell.worst->lineage, LINEAGE_LOGGED);
    if (logged)
        text_printf(&tip, "A log of %s, imported ", logged);
    text_printf(&tip, "%s, ", words_moment(run_date(cell.worst), MOMENT_WHOLE).text);
    words_night(&tip, cell.worst);
    if (cell.runs > 1)
        text_printf(&tip, ". The worst of %zu runs that day", cell.runs);
    FILL(out, "night", {"tone", TONES[tone_of(cell.worst)].look}, {"uuid", cell.worst->uuid},
         {"tip", tip.data});
    text_free(&tip);
}

static void add_row(Text *out, const Columns *columns, const Runs *nights, const Run *run,
                    bool is_used[TONE_COUNT])
{
    Cell cells[MOST_COLUMNS + 1] = {0};
    for (size_t i = nights->count, later_runs = 0; i-- > 0;) {
        const Run *night = &nights->items[i];
        if (!is_of_one_kind(night, run))
            continue;
        Cell *cell = &cells[column_of(columns, night, later_runs++)];
        if (!cell->runs++ || tone_of(night) > tone_of(cell->worst))
            cell->worst = night;
    }
    Text row = {0};
    for (size_t i = columns->count; i-- > 0;) {
        add_cell(&row, cells[i]);
        if (cells[i].worst)
            is_used[tone_of(cells[i].worst)] = true;
    }
    char *title = words_of(words_title, run);
    FILL(out, "grid row", {"uuid", run->uuid}, {"id", slot_id(title).text}, {"title", title},
         {"cells", .markup = &row});
    free(title);
}

/* The date of the column's latest run. */
static Phrase date_of(const Columns *columns, const Runs *nights, size_t column)
{
    double latest = 0;
    for (size_t i = 0; i < nights->count; i++)
        if (!(fabs(day_of(columns, &nights->items[i]) - columns->days[column]) > 0))
            latest = fmax(latest, run_date(&nights->items[i]));
    return words_moment(latest, MOMENT_DAY);
}

/* A date ends over the column that it names. */
static void add_dates(Text *out, const Columns *columns, const Runs *nights)
{
    for (size_t left = columns->count; left;) {
        const size_t span = (left - 1) % COLUMNS_TO_A_DATE + 1;
        left -= span;
        const bool has_room = span == COLUMNS_TO_A_DATE || !left;
        const Phrase date = has_room && columns->days ? date_of(columns, nights, left)
                            : left                    ? (Phrase){""}
                                                      : (Phrase){"latest"};
        FILL(out, "grid date", {"span", slot_count(span).text}, {"date", date.text});
    }
}

void grid_write(Text *out, const Report *report)
{
    if (longest_history(report->nights) < 2)
        return;
    const Columns columns = columns_of(report->nights);
    Text dates = {0}, rows = {0}, key = {0};
    bool is_used[TONE_COUNT] = {0};
    add_dates(&dates, &columns, report->nights);
    for (size_t i = 0; i < report->runs->count; i++)
        if (runs_is_latest_of_its_kind(report->runs, report->order[i]))
            add_row(&rows, &columns, report->nights, report->order[i], is_used);
    for (Tone tone = TONE_COUNT; tone-- > 0;)
        if (is_used[tone])
            FILL(&key, "tone", {"tone", TONES[tone].look}, {"meaning", TONES[tone].meaning});
    FILL(out, "grid", {"dates", .markup = &dates}, {"rows", .markup = &rows},
         {"key", .markup = &key},
         {"columns", columns.days ? "A column is a day on which something ran."
                                  : "Each row has its own runs, the latest last."});
    free(columns.days);
}
