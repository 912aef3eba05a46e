/* What a log leaves in doubt. None of it can undo growth that was seen, but each is a reason why a
 * flat series does not show that the program is stable. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"

/* A series of fewer bytes can multiply unseen. */
enum { SMALL_BYTES = 2 << 20, MOST_NAMED = 5, FEWEST_RISES = 3, ROWS_PER_RISE = 6 };
/* Rows jump between levels if they move by this share of the level, on average; with no clock to
 * put them in order, and no sign of a climb, by the second. */
static const double JUMPY_SHARE = 0.02, UNORDERED_JUMPY_SHARE = 0.08;
/* A climb may be a run of its own if it has these shares of the rows and of the level. */
static const double RUN_SHARE = 0.2, RUN_GAIN = 0.05;
static const double CREEP_SHARE = 1e-4; /* of the level: less is no sign of a leak */
/* Readings end early if the log goes on for this share of their span, and this many usual gaps. */
static const double SILENT_SHARE = 0.33, SILENT_GAPS = 5;

static void add_doubt(Recording *recording, const char *doubt)
{
    events_add(&recording->events, (Event){EVENT_LOG_DOUBT, .text = (char *)doubt});
}

static void name_climber(const Log *log, Recording *recording, const char *name)
{
    for (size_t i = 0; i < log->pass.hints->not_memory_count; i++)
        if (!strcasecmp(log->pass.hints->not_memory[i], name))
            return;
    if (recording->events.count < MOST_NAMED)
        events_add(&recording->events, (Event){EVENT_SET_ASIDE, .text = (char *)name});
}

/* A leak that is still too small to be growth: past the first quarter, the series often rises and
 * never falls, and its last third keeps over half the pace of the third before. */
static bool creeps(Readings readings, double sign)
{
    const double *values = readings.values;
    const size_t last = readings.count - 1, third = last / 3;
    size_t rises = 0;
    for (size_t i = last / 4; i < last; i++) {
        if (sign * values[i + 1] < sign * values[i])
            return false;
        rises += values[i + 1] != values[i];
    }
    const double early = sign * (values[last - third] - values[last - 2 * third]),
                 late = sign * (values[last] - values[last - third]);
    return rises >= MAX_OF((size_t)FEWEST_RISES, last / ROWS_PER_RISE) && late > early / 2 &&
           early + late > CREEP_SHARE * values[last] && early + late < SMALL_BYTES;
}

static bool climbs(Readings readings, bool backwards)
{
    Climb climb = {0};
    for (size_t i = 0; i < readings.count; i++)
        climb_add(&climb, readings.values[i]);
    return climb_is_seen(&climb, backwards);
}

/* "Trial 3: rss 9 MB" numbers its rows, but "rss 9 MB, tensors 3" may leak one in each. */
static bool numbers_rows(const Candidate *candidate)
{
    const Climb *climb = &candidate->climb;
    return !candidate->follows_reading && !climb->skips && fmin(climb->first, climb->last) <= 1;
}

/* Whether the series may be memory in use, and yet could climb without changing the verdict. */
static bool has_no_say(const Source *source, const Readings *readings, bool is_small)
{
    const MemoryUse use = source->meaning.use;
    if (role_is_judged(source->role))
        return (readings->count < FEWEST_READINGS || is_small) && use != USE_FREE;
    return !source->meaning.is_harmless && (use == USE_MEMORY || use == USE_ASIDE ||
                                            (use == USE_CACHE && source_lacks_unit(source)));
}

static void find_climbers(const Log *log, const Part *part, const Source *lead,
                          Recording *recording)
{
    for (size_t i = 0; i < log->others.count; i++) {
        const Candidate *other = &log->others.items[i];
        if (numbers_rows(other) || !climb_is_seen(&other->climb, part->was_newest_first))
            continue;
        char *name = survey_name(&log->others, other);
        name_climber(log, recording, name);
        free(name);
    }
    for (size_t i = 0; i < part->sheet->count; i++) {
        const Source *source = &part->sheet->sources[i];
        double *owned;
        const Readings readings = samples_readings(&recording->samples, i, &owned);
        const bool is_small = source->is_size && !series_is_process_memory(&recording->series[i]) &&
                              fmax(source->climb.first, source->climb.last) < SMALL_BYTES &&
                              part->sheet->count > 1;
        /* What never changes while free memory falls may be a capacity, and not use. */
        const bool may_drain =
            source->meaning.use == USE_FREE && lead->role != ROLE_DRAINS && !lead->climb.varies;
        if ((may_drain || has_no_say(source, &readings, is_small)) && climbs(readings, may_drain))
            name_climber(log, recording, source->meaning.label);
        else if (source->is_size && role_is_judged(source->role) &&
                 !(settings_tolerance(&log->pass.hints->settings, &recording->series[i]).amount >
                   0) &&
                 readings.count >= FEWEST_READINGS &&
                 creeps(readings, source->role == ROLE_DRAINS ? -1 : 1))
            add_doubt(recording, "a size in it keeps creeping one way, as a small leak does. Log "
                                 "for longer or, if that is harmless, give a --tolerance");
        free(owned);
    }
}

/* The readings of several subjects do so, when nothing names the subjects. */
static bool jump_between_levels(Readings readings, bool is_ordered)
{
    double level = 0, moved = 0;
    size_t falls = 0;
    Climb troughs = {0};
    for (size_t i = 1; i < readings.count; i++) {
        level += readings.values[i];
        moved += fabs(readings.values[i] - readings.values[i - 1]);
        falls += readings.values[i] < readings.values[i - 1];
        if (readings.values[i] < (1 - JUMPY_SHARE) * readings.values[i - 1])
            climb_add(&troughs, readings.values[i]);
    }
    if (!is_ordered && moved > UNORDERED_JUMPY_SHARE * level && 3 * falls >= readings.count)
        return true;
    return moved > JUMPY_SHARE * level && 10 * falls >= readings.count &&
           (climbs(readings, false) || climb_is_seen(&troughs, false));
}

/* A long climb that gives most of its gain back at once, as it does where a new run begins. */
static bool starts_again(Readings readings, double sign)
{
    const double *values = readings.values;
    for (size_t start = 0, i = 1, rises = 0; i < readings.count; i++) {
        const double change = sign * (values[i] - values[i - 1]),
                     gain = sign * (values[i - 1] - values[start]);
        rises += change > 0;
        if (change >= -fabs(gain) / 4)
            continue;
        if ((double)(rises + 1) >= fmax(3, RUN_SHARE * (double)readings.count) &&
            gain > RUN_GAIN * values[start] && change < -gain / 2)
            return true;
        start = i, rises = 0;
    }
    return false;
}

/* Whether a clock or a count puts nearly each row after the one before. */
static bool is_ordered(const Recording *recording)
{
    const Samples *samples = &recording->samples;
    size_t later = 0;
    for (size_t row = 1; row < samples->count; row++)
        later += (!recording->untimed && samples->seconds[row] > samples->seconds[row - 1]) ||
                 samples->steps[row] > samples->steps[row - 1];
    return 4 * later >= 3 * samples->count || samples->count < FEWEST_READINGS;
}

static bool ends_early(const Log *log)
{
    for (size_t by = 0; by < MEASURES; by++) {
        const double span = log->last_reading[by] - log->first_reading[by];
        if (span > 0 && log->end[by] - log->last_reading[by] >
                            span * fmax(SILENT_SHARE, SILENT_GAPS / (double)log->records))
            return true;
    }
    return false;
}

/* A machine's memory never stands still, and moves by less than a GiB. */
static bool is_coarse(Readings readings)
{
    bool is_frozen = true, in_gib = true;
    for (size_t i = 0; i < readings.count; i++) {
        is_frozen = is_frozen && readings.values[i] == readings.values[0];
        in_gib = in_gib && fmod(readings.values[i], MIB(1024)) == 0;
    }
    return in_gib || (is_frozen && fmod(readings.values[0], MIB(1)) > 0);
}

static void find_doubts(const Log *log, const Part *part, Recording *recording)
{
    const Tool *tool = log->pass.tool;
    const size_t column = sheet_lead_column(part->sheet);
    const Source *lead = &part->sheet->sources[column];
    double *owned;
    const Readings readings = samples_readings(&recording->samples, column, &owned);
    const bool in_order = is_ordered(recording);
    find_climbers(log, part, lead, recording);
    if (lead->meaning.use == USE_MEMORY && !tool && jump_between_levels(readings, in_order))
        add_doubt(recording, "its rows jump between levels, as those of several processes would. "
                             "Name the column or word that tells them apart with --by, "
                             "or log each on its own");
    else if (!in_order && starts_again(readings, lead->role == ROLE_DRAINS ? -1 : 1))
        add_doubt(recording, "it climbs and then starts again, with no clock to show that this is "
                             "one run. If it is two, split the file");
    if (tool && tool->doubt)
        add_doubt(recording, tool->doubt);
    if (ends_early(log))
        add_doubt(recording, "the log goes on long after its last reading. If the later lines have "
                             "another form, read both with --pattern");
    if (lead->role == ROLE_DRAINS &&
        string_equal(lead->meaning.series, tool ? "free_bytes" : "mem_free_bytes"))
        add_doubt(recording, "a machine's free memory stays low and level while a leak eats the "
                             "page cache. Log MemAvailable");
    if (tool && tool->is_of_machine && is_coarse(readings))
        add_doubt(recording, "its sizes are rounded to whole GiB or never change, which would hide "
                             "a leak. Log 'free -m -s 1'");
    free(owned);
}

void doubts_record(const Log *log, const Part *part, Recording *recording)
{
    if (!log->pass.exact)
        find_doubts(log, part, recording);
    else if (recording_first_phase(recording, PHASE_IN_DOUBT))
        add_doubt(recording,
                  "it is the export of a log that was not all understood. Import that log itself");
    if (!log->pass.exact && recording->events.count)
        recording_add_phase(recording, PHASE_IN_DOUBT, 0);
}
