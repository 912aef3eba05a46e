#include "harness/supervise/meter.h"

#include "base/memory.h"

enum { LINES_A_TURN = 1000, LAST_TURNS = 100000 };
/* Each phase gets a sample of its own: so many in a burst, and then so many a second. */
static const double PHASE_BURST = 200, PHASES_A_SECOND = 100;
/* A debugger or a profiler stops a program for less. */
static const double SHORTEST_STOP_SECONDS = 1;
static const double UPKEEP_SECONDS = 0.7, FOLLOW_SECONDS = 0.1;
/* A limit is stored again only when it has moved by this share. */
static const double LIMIT_SLACK = 0.05;

/* The recording stays locked until recorder_done. */
static Recording *edit(const Meter *meter)
{
    return &recorder_edit(meter->recorder)->recording;
}

static double step_of(Meter *meter)
{
    return isnan(meter->progress.step) ? output_step(meter->output) : meter->progress.step;
}

static void read_printed(Meter *meter)
{
    PrintedReading *readings;
    const size_t count = output_take_readings(meter->output, &readings);
    for (size_t i = 0; i < count; i++) {
        progress_report(&meter->progress, edit(meter), readings[i].name, readings[i].value);
        recorder_done(meter->recorder, false);
    }
    free(readings);
}

/* Begins or lengthens an EVENT_STOPPED while no process of the workload may run. */
static bool record_stop(Meter *meter, Events *events, double second)
{
    const bool was_stopped = meter->is_stopped;
    meter->is_stopped = tree_is_stopped(&meter->sampler.tree);
    if (!meter->is_stopped)
        return false;
    if (!was_stopped) {
        meter->stopped_since = second;
        return false;
    }
    if (second - meter->stopped_since < SHORTEST_STOP_SECONDS)
        return false;
    for (Event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_STOPPED && event->second == meter->stopped_since) {
            event->end_second = second;
            return true;
        }
    }
    events_add(events,
               (Event){EVENT_STOPPED, .second = meter->stopped_since, .end_second = second});
    return true;
}

/* At each sample, or a verdict in mid-run would take the latest imports for the program's work.
 * Tells whether that is worth a save. */
static bool record_start_up(const Meter *meter, Events *events)
{
    const Event *known = events_next(events, EVENT_STARTING, NULL);
    const double before = known ? known->second : 0, until = meter->sampler.heaps.starting_until;
    if (until > before)
        events_update(events, (Event){EVENT_STARTING, .second = until});
    return floor(until) > floor(before);
}

/* Adds a sample, with what the workload has reported since the last. */
static void record(Meter *meter, double second, const Sample *sample)
{
    double *fresh = meter->progress.fresh;
    const double step = step_of(meter);
    read_printed(meter);
    Recording *recording = edit(meter);
    for (SeriesId id = 0; id < SERIES_COUNT; id++) {
        if (isnan(sample->values[id]))
            continue;
        meter->latest.values[id] = sample->values[id];
        if (BUILT_IN_SERIES[id].owner == OWNER_WORKLOAD)
            progress_offer(&meter->progress, recording, BUILT_IN_SERIES[id].name,
                           fmax(sample->values[id], 0));
        else
            fresh[id] = sample->values[id];
    }
    if (!isnan(sample->values[SERIES_RSS]))
        details_add_groups(&meter->details, &meter->sampler.groups, meter->progress.secrets,
                           recording, fresh, PROGRESS_MOST_SERIES);
    for (size_t i = 0; i < sample->gauges.count; i++)
        progress_offer(&meter->progress, recording, sample->gauges.items[i].name,
                       sample->gauges.items[i].value);
    bool marked = false;
    if (!isnan(sample->values[SERIES_RSS])) {
        marked = follower_record(&meter->follower, recording, second);
        marked |= record_stop(meter, &recording->events, second);
        marked |= record_start_up(meter, &recording->events);
    }
    meter->before_snapshots.second = 0;
    recording->seconds = second;
    recording->steps = step;
    recording->cpu_seconds = meter->sampler.cpu_seconds;
    recorder_add(meter->recorder, second, step, fresh);
    for (size_t i = 0; i < recording->series_count; i++)
        fresh[i] = NAN;
    const double announced_steps = recording->announced_steps;
    recorder_done(meter->recorder, marked);

    Board *board = meter->board;
    os_lock(board->lock);
    board->status.sampled_at = second;
    board->status.steps = step;
    board->status.total_steps = announced_steps;
    board->status.private_bytes = meter->latest.values[footprint_own_series()];
    os_unlock(board->lock);
    os_bell_ring(board->bells[BELL_ANALYST]);
}

static bool update_blame(const Meter *meter, Series *series)
{
    char *name = string_copy(meter->sampler.blame.suspects[series->id].name);
    secrets_redact(meter->progress.secrets, &name);
    const bool changed = !string_equal(series->process, name);
    free(series->process);
    series->process = name;
    return changed;
}

/* Tells whether it changed anything. */
static bool update_limit(Series *series, double limit)
{
    const bool has_moved = limit > 0 && !(fabs(limit - series->limit) < LIMIT_SLACK * limit);
    series->limit = has_moved ? limit : series->limit;
    return has_moved;
}

/* Brings into the record what changes seldom. `descriptor_limit` may be NAN. */
static void update_run_details(Meter *meter, double descriptor_limit)
{
    const bool device_stands_in =
        meter->sampler.uses_gpu && isnan(meter->latest.values[SERIES_GPU]);
    const SeriesRole role = device_stands_in ? ROLE_DECIDES : ROLE_EXPLAINS;
    Recording *recording = edit(meter);
    Series *device = recording_series(recording, SERIES_GPU_DEVICE),
           *descriptors = recording_series(recording, SERIES_FDS);
    bool changed = device->role != role || recording->runtime != meter->sampler.runtime ||
                   !samples_same(recording->announced_steps, meter->saved_announced_steps);
    recording->runtime = meter->sampler.runtime;
    meter->saved_announced_steps = recording->announced_steps;
    device->role = role;
    changed |= update_limit(descriptors, descriptor_limit);
    changed |=
        update_limit(recording_series(recording, SERIES_LIVE_HEAP),
                     meter->latest.values[SERIES_LIVE_HEAP] + meter->sampler.heaps.spare_bytes);
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        changed = update_blame(meter, recording_series(recording, id)) || changed;
    changed =
        details_update(&meter->details, &meter->sampler, meter->progress.secrets, recording) ||
        changed;
    recorder_done(meter->recorder, changed);
}

static bool is_down(const Meter *meter)
{
    return !isnan(follower_down_since(&meter->follower));
}

static void follow(Meter *meter, double now)
{
    Follower *follower = &meter->follower;
    const double restarts = follower->outages.restarts;
    if (follower_update(follower, &meter->sampler.tree, now))
        board_set_found(meter->board, tree_roster(&meter->sampler.tree));
    if (follower->outages.restarts > restarts) {
        groups_forget_processes(&meter->sampler.groups);
        board_want_sample(meter->board, PACE_SAMPLE);
    }
    if (now - follower_down_since(follower) > meter->seconds_to_return)
        board_post(meter->board, (Trigger){TRIGGER_WORKLOAD_GONE, UNKNOWN_EXIT});
}

/* What a service leaves behind is not the service, nor is what is left of it in mid-sample. */
static bool measure(Meter *meter, double second, bool urgent, Sample *sample)
{
    if (meter->is_held) { /* the ceiling still holds */
        *sample = sampler_weigh(&meter->sampler, second, urgent);
        return false;
    }
    follow(meter, second);
    *sample = sample_empty();
    const bool measured = !is_down(meter) && sampler_take(&meter->sampler, second, urgent, sample);
    follower_check(&meter->follower, second);
    return measured && !is_down(meter);
}

/* Once the run is being stopped, a sample only tells the watch how large the workload is. One that
 * the stop overtakes may lack processes, so it is kept only to show that a limit was reached. */
static void take_sample(Meter *meter, Stage stage, bool urgent)
{
    Board *board = meter->board;
    if (board_update_roster(board, &meter->roster, &meter->roster_version))
        tree_adopt(&meter->sampler.tree, &meter->roster);
    board->sampling = true;
    const double second = board_age(board);
    Sample sample;
    const bool measured = measure(meter, second, urgent, &sample);
    os_lock(board->lock);
    board->lazy_bytes = meter->sampler.footprint.lazy_bytes;
    pace_sampled(&board->pace, second, sample.glanced_bytes, sample.bounded_bytes,
                 sample.cost_seconds);
    board->sampling = false;
    board->status.bounded_bytes = measured ? sample.bounded_bytes : board->status.bounded_bytes;
    const bool is_torn = stage == STAGE_WATCHING && board->status.stage >= STAGE_TERMINATING,
               is_held = board->status.holds_samples;
    os_unlock(board->lock);

    const TriggerKind excess = bounds_judge(meter->bounds, sample.bounded_bytes);
    if (measured && !is_held && stage <= STAGE_LAST_SAMPLE && (!is_torn || excess != TRIGGER_TICK))
        record(meter, second, &sample);
    if (excess != TRIGGER_TICK)
        board_post(board, (Trigger){excess});
    if (excess != TRIGGER_TICK || stage == STAGE_LAST_SAMPLE)
        board_post(board, (Trigger){TRIGGER_SAMPLED});
    if (!measured && !meter->is_held && !meter->bounds->started_by_soak &&
        !follower_searches(&meter->follower))
        board_post(board, (Trigger){TRIGGER_WORKLOAD_GONE, UNKNOWN_EXIT});
    if (measured && stage == STAGE_WATCHING && second >= meter->next_upkeep) {
        update_run_details(meter,
                           sample.values[SERIES_FDS] + sampler_spare_descriptors(&meter->sampler));
        meter->next_upkeep = second + UPKEEP_SECONDS;
    }
}

/* In a flood of phases, most share the sample before them. */
static bool may_sample_phase(Meter *meter)
{
    const double now = board_age(meter->board);
    if (meter->phases_paid_until > now + PHASE_BURST / PHASES_A_SECOND)
        return false;
    meter->phases_paid_until = fmax(meter->phases_paid_until, now) + 1 / PHASES_A_SECOND;
    return true;
}

/* A full read can pause the program, so only the phases that bear on the verdict get one. */
static void on_phase(Meter *meter, const char *name)
{
    const bool is_reserved =
        string_equal(name, PHASE_BASELINE) || string_equal(name, PHASE_FINISHING) ||
        string_equal(name, PHASE_RELEASED) || string_equal(name, PHASE_OUT_OF_MEMORY);
    if (may_sample_phase(meter) && board_status(meter->board).stage == STAGE_WATCHING)
        take_sample(meter, STAGE_WATCHING, is_reserved);
    Recording *recording = edit(meter);
    const bool has_room = recording->phase_count < MOST_PHASES ||
                          (is_reserved && !recording_last_phase(recording, name));
    if (has_room)
        recording_add_phase(recording, name, recording->seconds);
    recorder_done(meter->recorder, has_room);
    os_lock(meter->board->lock);
    meter->board->status.has_baseline |= string_equal(name, PHASE_BASELINE);
    os_unlock(meter->board->lock);
    os_bell_ring(meter->board->bells[BELL_ANALYST]);
}

/* A function rests until it is answered. Once it is judged, it goes on only for its snapshots'
 * sake, and not if it is large. */
static void on_round(Meter *meter)
{
    static const double LARGE_BYTES = MIB(256);
    const bool is_watched = board_status(meter->board).stage == STAGE_WATCHING;
    if (is_watched)
        take_sample(meter, STAGE_WATCHING, true);
    if (is_watched || meter->latest.values[footprint_own_series()] < LARGE_BYTES)
        progress_acknowledge(&meter->progress);
}

/* Takes in some lines, as far as the first phase. Tells whether more may be waiting. */
static bool read_progress(Meter *meter)
{
    for (int count = 0; count < LINES_A_TURN; count++) {
        const char *line = progress_next_line(&meter->progress);
        if (!line)
            return false;
        const ProgressNews news = progress_parse(&meter->progress, edit(meter), line);
        recorder_done(meter->recorder, news.notes_changed);
        if (news.setup_is_over)
            board_post(meter->board, (Trigger){TRIGGER_SETUP_OVER});
        if (meter->has_rounds && string_equal(news.phase, "round")) {
            on_round(meter);
            free(news.phase);
            break;
        }
        if (news.phase) {
            on_phase(meter, news.phase);
            progress_acknowledge(&meter->progress);
            free(news.phase);
            break;
        }
    }
    return true;
}

static void read_printed_phases(Meter *meter)
{
    Strings phases = output_take_phases(meter->output);
    for (size_t i = 0; i < phases.count; i++) {
        secrets_redact(meter->progress.secrets, &phases.items[i]);
        on_phase(meter, phases.items[i]);
    }
    strings_free(&phases);
}

/* Records what the other threads have seen. */
static void collect_events(Meter *meter)
{
    Events events = board_take_events(meter->board);
    char *pattern;
    while ((pattern = output_take_dropped_pattern(meter->output))) {
        secrets_redact(meter->progress.secrets, &pattern);
        events_add(&events, (Event){EVENT_PATTERN_DROPPED, .text = pattern,
                                    .second = board_age(meter->board)});
        free(pattern);
    }
    if (events.count) {
        Recording *recording = edit(meter);
        for (size_t i = 0; i < events.count; i++)
            events_add(&recording->events, events.items[i]);
        recorder_done(meter->recorder, true);
    }
    events_free(&events);
}

void meter_sample_now(Meter *meter)
{
    take_sample(meter, STAGE_WATCHING, false);
}

/* Samples may be far apart, and a process that has ended should be missed sooner. Returns how long
 * the meter may rest. */
static double follow_between_samples(Meter *meter, Stage stage, double rest)
{
    if (stage != STAGE_WATCHING || !follower_is_active(&meter->follower) || rest <= 0)
        return rest;
    const double now = board_age(meter->board);
    if (now >= meter->next_follow) {
        follow(meter, now);
        meter->next_follow = now + FOLLOW_SECONDS;
    }
    return fmin(rest, meter->next_follow - now);
}

void meter_run(void *context)
{
    Meter *meter = context;
    Board *board = meter->board;
    bool lines_wait = false, took_last = false;
    for (;;) {
        os_lock(board->lock);
        const Stage stage = board->status.stage;
        const PaceAdvice wanted = board->wanted;
        meter->is_held = board->status.holds_samples;
        board->wanted = PACE_WAIT;
        const double due = stage == STAGE_WATCHING ? board->pace.next_sample : (double)INFINITY;
        os_unlock(board->lock);
        if (meter->is_held && !(meter->before_snapshots.second > 0))
            meter->before_snapshots = (RunPoint){board_age(board), step_of(meter)};
        if (stage == STAGE_ENDED)
            break;
        const bool is_last = stage == STAGE_LAST_SAMPLE && !took_last;
        const double rest = follow_between_samples(
            meter, stage, is_last || wanted != PACE_WAIT ? 0 : due - board_age(board));
        if (rest <= 0)
            take_sample(meter, stage, is_last || wanted == PACE_SAMPLE_URGENTLY);
        took_last = took_last || is_last;

        OsWait waits[] = {{board->bells[BELL_METER]}, {meter->progress.lines}};
        if (rest > 0 || waits[1].handle != OS_NO_HANDLE)
            os_wait(waits, COUNT_OF(waits), lines_wait ? 0 : rest);
        if (waits[0].ready)
            os_bell_silence(waits[0].handle);
        if (waits[1].ready || lines_wait)
            lines_wait = read_progress(meter);
        read_printed_phases(meter);
        collect_events(meter);
    }
    for (int turn = 0; turn < LAST_TURNS && read_progress(meter); turn++)
        continue;
}

void meter_finish(Meter *meter, double second, bool by_itself)
{
    const RunPoint end = meter->before_snapshots;
    second = end.second > 0 ? end.second : second;
    read_printed_phases(meter);
    collect_events(meter);
    read_printed(meter);
    bool unrecorded = false;
    for (size_t i = 0; i < PROGRESS_MOST_SERIES; i++)
        unrecorded = unrecorded || !isnan(meter->progress.fresh[i]);
    const Sample nothing = sample_empty();
    if (unrecorded && by_itself)
        record(meter, second, &nothing);
    update_run_details(meter, NAN);
    const double step = end.second > 0 && !by_itself ? end.step : step_of(meter);
    Recording *recording = edit(meter);
    recording->seconds = second;
    recording->steps = step;
    recorder_done(meter->recorder, true);
}

void meter_close(Meter *meter)
{
    progress_close(&meter->progress);
    follower_close(&meter->follower);
    sampler_close(&meter->sampler);
    roster_free(&meter->roster);
}
