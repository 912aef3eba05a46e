#include "harness/analysis/trend/rise.h"

#include <math.h>

#include "base/memory.h"

/* A tail is cut into cells, and the intervals between them into four parts. */
enum { PARTS = 4, CELLS = 3 * PARTS + 1, FINE_CELLS = 100 };

/* Each tail is this share of the one before. */
static const double TAIL_RATIO = 0.8;
enum { MOST_TAILS = 80 };

/* Kinds of tail, by their share of the series. A long one has outlasted start-up; a brief one may
 * be a single allocation, unless it has this many readings or steps. */
static const double MOST_OF_RUN = 0.7, OWN_PHASE = 0.6, LONG_TAIL = 0.45, SHORT_TAIL = 0.1,
                    BRIEF_TAIL = 0.05;
enum { FEWEST_IN_BRIEF = 20 };
/* The last share of a series, which leaves out its start-up. */
static const double PAST_START_UP = 0.9;

/* What a rise must show, by its kind. `evenness` is its weakest part against a typical one, and
 * `margin` its size against the deepest drop. */
typedef struct {
    double evenness, margin;
} Demand;

static const Demand OF_LONG_RISE = {0.15, 1.5};  /* bursts have had time to even out */
static const Demand OF_SHORT_RISE = {0.35, 1.5}; /* many short tails give many chances */
static const Demand CLEAN_RISE = {0.6, 4};       /* beside a step or a fall, creep is not enough */
/* The weaker two parts must rise by this many times the deepest drop. The first applies where the
 * other two parts have most of the rise, as two steps would. */
static const double BESIDE_TWO_STEPS = 2, WEAKER_HALF = 0.5;
/* A straight rise has parts this even, and no drop of more than this share of it. */
static const double STRAIGHT_EVENNESS = 0.88, STRAIGHT_DROP = 0.05;
/* It must still be this share of the level: a large heap always has some pages left to touch. */
static const double STRAIGHT_SHARE = 0.001;
static const double MAX_THRESHOLD_FACTOR = 8; /* the shortest tails need so many least rises */

/* A rate that falls by this power of e over the whole run ends within another run of that length.
 */
static const double ENDING_DECAY = 1.2, FADED_LAST_PART = 0.3;
/* A filling cache gains smoothly: the changes in its gains add up to under this share of its rise.
 */
static const double ROUGHEST_CACHE = 0.55;
/* A tail that rises this many times as fast as a filling cache lately did is something new. */
static const double NEW_RISE = 2;
/* A floor has not come to rest if its last part has this share of a typical part's rise. */
static const double UNRESTED_LAST_PART = 0.5;
/* The floor has moved when it has gained this share of its rise. */
static const double NOTCH = 1.0 / 30;

/* A stair is this share of the whole climb at least, and this share of the one before. */
static const double LEAST_STAIR = 1.0 / 12, NEXT_STAIR = 0.7;

/* A teardown lies in the last share of a run: a long one gives this much back, and rebounds no
 * more. */
static const double LONG_TEARDOWN = 0.22, SHORT_TEARDOWN = 0.05, GIVEN_BACK = 0.9, REBOUND = 0.05;

typedef struct {
    Readings readings;
    double share;        /* of the whole series' time */
    double parts[PARTS]; /* the floor's rise in each, scaled to a quarter of the tail's time */
    double total, weakest, weaker_half;
    double steady; /* the rise with the largest part, which may be one step, made typical */
} Tail;

Readings rise_tail(Readings readings, double share)
{
    const double start = readings.seconds[readings.count - 1] - share * readings_span(readings);
    return readings_slice(readings, share < 1 ? readings_index_at(readings, start) : 0,
                          readings.count);
}

/* False if too few of its cells have readings. */
static bool measure_in(Readings readings, double share, CellKind kind, size_t fewest, Tail *tail)
{
    Cells cells;
    *tail = (Tail){.readings = readings, .share = share, .weakest = INFINITY};
    cells_of(tail->readings, CELLS, kind, &cells);
    if (cells.count < fewest)
        return false;
    cells_lower_to_floor(&cells);

    /* Where readings are uneven or have a gap, the parts differ in length. */
    const bool even = cells.count == CELLS && tail->readings.count > CELLS;
    const double quarter = (cells.seconds[cells.count - 1] - cells.seconds[0]) / PARTS;
    double strongest = 0;
    for (size_t part = 0; part < PARTS; part++) {
        const size_t from = part * (cells.count - 1) / PARTS;
        const size_t to = (part + 1) * (cells.count - 1) / PARTS;
        const double seconds = cells.seconds[to] - cells.seconds[from];
        const double scale = even || !(seconds > 0) ? 1 : quarter / seconds;
        const double rise = tail->parts[part] = (cells.values[to] - cells.values[from]) * scale;
        tail->total += rise;
        tail->weakest = fmin(tail->weakest, rise);
        strongest = fmax(strongest, rise);
    }
    tail->weaker_half = INFINITY;
    for (size_t i = 0; i < PARTS; i++)
        for (size_t j = 0; j < i; j++)
            tail->weaker_half = fmin(tail->weaker_half, tail->parts[i] + tail->parts[j]);
    tail->steady = (tail->total - strongest) * PARTS / (PARTS - 1);
    return true;
}

static bool measure(Readings readings, double share, CellKind kind, Tail *tail)
{
    return measure_in(rise_tail(readings, share), share, kind, FEWEST_READINGS, tail);
}

/* How far the last `share` of the series falls, when seen at the tail's own scale. At the scale of
 * a long tail a sawtooth's teeth vanish; at that of a short one they hide the rise of the last. */
static double drop_in(Readings readings, double share, const Tail *tail, CellKind kind)
{
    return fit_deepest_drop(rise_tail(readings, share), readings_span(tail->readings) / (2 * PARTS),
                            kind);
}

/* The true bottom of a tooth lies somewhere between two readings. */
static double noise_in(Readings readings, double share, const Tail *tail, CellKind kind)
{
    return fmax(drop_in(readings, share, tail, kind), 2 * fit_typical_change(tail->readings));
}

/* An early fall that never comes again belongs to another phase, as a peak at start-up does. */
static double noise_of(Readings readings, const Tail *tail, CellKind kind)
{
    return noise_in(readings, fmax(tail->share, OWN_PHASE), tail, kind);
}

static bool has_step(const Tail *tail)
{
    return tail->total > 2 * tail->steady;
}

static bool is_straight(const Tail *tail)
{
    return tail->share > MOST_OF_RUN && tail->weakest >= STRAIGHT_EVENNESS * tail->total / PARTS &&
           fit_deepest_drop(tail->readings, 0, CELL_LOWEST) < STRAIGHT_DROP * tail->total;
}

/* The shorter a tail, the more chances a healthy program has had to produce one like it. */
static double least_rise_of(const Tail *tail, const TrendLimits *limits)
{
    if (is_straight(tail))
        return fmin(fmax(2 * limits->finest_rise, STRAIGHT_SHARE * tail->readings.values[0]),
                    limits->least_rise);
    return limits->least_rise * fmin(fmax(0.5 / tail->share, 1), MAX_THRESHOLD_FACTOR);
}

static bool rises_throughout(Readings readings, const Tail *tail, CellKind kind,
                             const TrendLimits *limits)
{
    const Demand demand = has_step(tail)            ? CLEAN_RISE
                          : tail->share > LONG_TAIL ? OF_LONG_RISE
                                                    : OF_SHORT_RISE;
    if (tail->steady < least_rise_of(tail, limits) ||
        tail->weakest < demand.evenness * tail->steady / PARTS)
        return false;
    /* Two steps can fill two parts, so the other two must stand out from the noise as well. */
    const double noise = noise_of(readings, tail, kind);
    const bool is_clean = tail->weakest >= CLEAN_RISE.evenness * tail->steady / PARTS &&
                          tail->steady > CLEAN_RISE.margin * noise;
    /* A rise that is smaller than an early fall may be the next tooth of a long saw, or mere creep.
     */
    if (!is_clean && tail->share <= OWN_PHASE &&
        tail->steady <= demand.margin * noise_in(readings, PAST_START_UP, tail, kind))
        return false;
    return tail->steady > demand.margin * noise &&
           tail->weaker_half >
               (tail->weaker_half < tail->total / PARTS ? BESIDE_TWO_STEPS : WEAKER_HALF) * noise;
}

/* Whether the floor has stood still for much longer than it ever did on the way up. */
static bool has_stalled(const Tail *tail)
{
    Cells cells;
    cells_of(tail->readings, FINE_CELLS, CELL_LOWEST, &cells);
    cells_lower_to_floor(&cells);
    const double notch = NOTCH * tail->steady, top = cells.values[cells.count - 1];
    size_t last_notch = 0, longest = 1, since = 0;
    for (size_t i = 1; i < cells.count && cells.values[i - 1] < top - notch; i++) {
        since = i;
        if (cells.values[i] >= cells.values[last_notch] + notch) {
            longest = MAX_OF(longest, i - last_notch);
            last_notch = i;
        }
    }
    return cells.count - 1 - since > 2 * longest;
}

/* A decay fast enough to end within another run of this length. It shows less in a short tail. */
static bool is_slowing(const Tail *tail)
{
    const double early = tail->parts[0] + tail->parts[1], late = tail->parts[2] + tail->parts[3];
    return late < early * exp(-ENDING_DECAY * fmax(tail->share, 1.0 / PARTS)) ||
           tail->parts[PARTS - 1] < FADED_LAST_PART * tail->steady / PARTS;
}

/* Bursts and steps shrink by chance, and a cache fills smoothly: from cell to cell, its gains
 * differ by a small share of a typical one. */
static bool is_smooth(Readings readings)
{
    Cells cells;
    cells_of(readings, CELLS, CELL_LOWEST, &cells);
    const double *values = cells.values;
    double changes = 0;
    for (size_t i = 2; i < cells.count; i++)
        changes += fabs((values[i] - values[i - 1]) - (values[i - 1] - values[i - 2]));
    return changes < ROUGHEST_CACHE * (values[cells.count - 1] - values[0]);
}

/* A cache that fills: smoothly less in the second half of each of these stretches than in the
 * first, and with this tail as part of that. Halves are far less noisy than short parts. */
static bool is_converging(Readings readings, const Tail *tail)
{
    static const struct {
        double share, most_kept;
    } STRETCHES[] = {{0.9, 0.8}, {0.6, 0.85}, {0.4, 0.92}};
    double late_rate = NAN;
    for (size_t i = 0; i < COUNT_OF(STRETCHES); i++) {
        Cells cells;
        cells_of(rise_tail(readings, STRETCHES[i].share), CELLS, CELL_LOWEST, &cells);
        if (cells.count < FEWEST_READINGS)
            return false;
        cells_lower_to_floor(&cells);
        const double *at = cells_have_steps(&cells) ? cells.steps : cells.seconds,
                     *floor = cells.values;
        const size_t last = cells.count - 1, middle = last / 2;
        const double late = floor[last] - floor[middle];
        late_rate = late / (cells.seconds[last] - cells.seconds[middle]);
        if (!(late / (at[last] - at[middle]) <
              STRETCHES[i].most_kept * (floor[middle] - floor[0]) / (at[middle] - at[0])))
            return false;
    }
    return is_smooth(rise_tail(readings, OWN_PHASE)) &&
           (tail->share > SHORT_TAIL ||
            tail->total / readings_span(tail->readings) < NEW_RISE * late_rate);
}

/* A large allocation is a ramp too, when sampled closely. A leak goes on over many steps. */
static bool outlasts_a_step(const Tail *tail)
{
    const Readings readings = tail->readings;
    const double steps =
        readings.steps ? readings.steps[readings.count - 1] - readings.steps[0] : 0;
    return tail->share > BRIEF_TAIL || readings.count >= FEWEST_IN_BRIEF ||
           steps >= FEWEST_IN_BRIEF;
}

static RiseKind judge_tail(Readings readings, const Tail *tail, const TrendLimits *limits)
{
    if (!rises_throughout(readings, tail, CELL_LOWEST, limits) || has_stalled(tail))
        return RISE_NONE;
    if (is_slowing(tail) || is_converging(readings, tail))
        return RISE_SLOWING;
    return outlasts_a_step(tail) ? RISE_LASTING : RISE_RECENT;
}

/* A few large steps leave parts of every tail flat. One or two are no leak. Three are, if they are
 * spread over the run, do not shrink, and the latest is recent. */
bool rise_in_stairs(Readings readings, const TrendLimits *limits)
{
    enum { STEP_CELLS = 4, FEWEST_STEPS = 3 };
    if (readings.count < 2 * (size_t)FEWEST_STEPS * FEWEST_READINGS)
        return false;
    Cells cells;
    cells_of(rise_tail(readings, PAST_START_UP), FINE_CELLS, CELL_LOWEST, &cells);
    cells_lower_to_floor(&cells);
    const double total = cells.values[cells.count - 1] - cells.values[0];
    const double least = fmax(fmax(2 * limits->least_rise, LEAST_STAIR * total),
                              fit_deepest_drop(rise_tail(readings, PAST_START_UP), 0, CELL_LOWEST));
    size_t steps = 0, first = 0, latest = 0, gap = 0;
    double height = 0;
    for (size_t i = 1; i < cells.count; i++) {
        if (cells.values[i] - cells.values[i - 1] < least / 2)
            continue;
        const size_t top = MIN_OF(i + STEP_CELLS, cells.count - 1);
        const double rise = cells.values[top] - cells.values[i - 1];
        if (rise >= least) {
            if (rise < NEXT_STAIR * height)
                steps = 0;
            first = steps++ ? first : i;
            gap = i - latest, latest = i, height = rise;
            i = top;
        }
    }
    return steps >= FEWEST_STEPS && latest - first > cells.count / 2 &&
           3 * (cells.count - latest) < 2 * gap;
}

Rise rise_find(Readings readings, double shortest_seconds, const TrendLimits *limits)
{
    Rise found = {RISE_NONE, readings};
    for (int i = 0; i < MOST_TAILS; i++) {
        Tail tail;
        const bool measured = measure(readings, pow(TAIL_RATIO, i), CELL_LOWEST, &tail);
        if (tail.readings.count < FEWEST_READINGS ||
            readings_span(tail.readings) < shortest_seconds)
            break;
        const RiseKind kind = measured ? judge_tail(readings, &tail, limits) : RISE_NONE;
        if (kind == RISE_LASTING)
            return (Rise){kind, tail.readings, PARTS * tail.weakest / readings_span(tail.readings)};
        /* Slowing in a long tail is any warm-up. It leaves doubt only if it lasts to the end. */
        if (!found.kind && kind && tail.share < LONG_TAIL)
            found = (Rise){kind, tail.readings};
        if (!found.kind && kind && readings.count < 3 * FEWEST_READINGS)
            found = (Rise){kind, tail.readings};
    }
    return found;
}

bool rise_goes_on(Readings readings, const TrendLimits *limits, Readings *rising)
{
    static const double SHARES[] = {0.5, 0.25};
    for (size_t i = 0; i < COUNT_OF(SHARES); i++) {
        Tail tail;
        /* Doubt needs fewer readings than proof: one for each end of a part. */
        const size_t count = MAX_OF(rise_tail(readings, SHARES[i]).count, (size_t)PARTS + 1);
        const Readings last = readings_slice(readings, readings.count - count, readings.count);
        if (!measure_in(last, SHARES[i], CELL_LOWEST, PARTS + 1, &tail))
            continue;
        /* Among few readings, the rise itself is most of each change. */
        const double jitter = fit_typical_change(last) - tail.total / (double)(last.count - 1);
        const double noise = fmax(drop_in(readings, SHARES[0], &tail, CELL_LOWEST), 2 * jitter);
        const Demand demand = has_step(&tail) ? CLEAN_RISE : OF_LONG_RISE;
        *rising = tail.readings;
        if (tail.steady >= fmax(least_rise_of(&tail, limits), demand.margin * noise) &&
            tail.parts[PARTS - 1] >= UNRESTED_LAST_PART * tail.steady / PARTS &&
            !has_stalled(&tail))
            return true;
    }
    return false;
}

double rise_of_floor(Readings readings, double *jump)
{
    Cells cells;
    cells_of(readings, CELLS, CELL_LOWEST, &cells);
    cells_lower_to_floor(&cells);
    *jump = 0;
    for (size_t i = 1; i < cells.count; i++)
        *jump = fmax(*jump, cells.values[i] - cells.values[i - 1]);
    return cells.values[cells.count - 1] - cells.values[0];
}

bool rise_in_peaks(Readings readings, const TrendLimits *limits)
{
    Tail tail;
    return measure(readings, 0.8, CELL_HIGHEST, &tail) && tail.steady >= 2 * limits->least_rise &&
           rises_throughout(readings, &tail, CELL_HIGHEST, limits) && !is_slowing(&tail);
}

double rise_slowest_seen(Readings readings, const TrendLimits *limits)
{
    static const double SHARES[] = {1, 0.8, 0.5, 0.25};
    double slowest = NAN;
    for (size_t i = 0; i < COUNT_OF(SHARES); i++) {
        Tail tail;
        if (!measure(readings, SHARES[i], CELL_LOWEST, &tail))
            continue;
        /* It must clear the threshold and the noise, on top of what the floor does already. */
        const double least = limits->least_rise * fmax(0.5 / tail.share, 1);
        const double noise = 2 * OF_LONG_RISE.margin * noise_of(readings, &tail, CELL_LOWEST);
        const double seen = least + noise + tail.steady;
        slowest = fmin(slowest, seen * CELLS / (CELLS - 1) / readings_span(tail.readings));
    }
    return slowest;
}

/* The series up to its highest point in the last `share`, if what follows is a teardown: a fall
 * deeper than those of the work itself. A `final` one also gives most back, and stays down. */
static bool cut_teardown(Readings readings, double share, bool final, Readings *work)
{
    const size_t last = readings.count - 1;
    const size_t first = MIN_OF(readings.count - rise_tail(readings, share).count, last - 1);
    size_t top = last;
    for (size_t i = last; i-- > first;)
        if (readings.values[i] > readings.values[top])
            top = i;
    double lowest = readings.values[top], rebound = 0;
    for (size_t i = top; i <= last; i++) {
        lowest = fmin(lowest, readings.values[i]);
        rebound = fmax(rebound, readings.values[i] - lowest);
    }
    *work = readings_slice(readings, 0, top + 1);
    const double fall = readings.values[top] - lowest;
    if (work->count < FEWEST_READINGS ||
        !(fall > OF_LONG_RISE.margin * fit_deepest_drop(rise_tail(*work, 0.5), 0, CELL_LOWEST)))
        return false;
    const Readings risen = rise_tail(*work, 0.8);
    return !final || (rebound < REBOUND * fall &&
                      fall > GIVEN_BACK * (readings.values[top] - risen.values[0]));
}

Readings rise_without_teardown(Readings readings)
{
    Readings work;
    return cut_teardown(readings, LONG_TEARDOWN, true, &work) ||
                   cut_teardown(readings, SHORT_TEARDOWN, false, &work)
               ? work
               : readings;
}
