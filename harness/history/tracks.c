#include "harness/history/tracks.h"

#include "base/memory.h"

typedef struct Track {
    const char *branch, *baseline;
    /* Until it has a history of its own, it borrows one, and its window has only its worse runs. */
    bool has_history;
    Window window;
} Track;

static Track *find_track(const Tracks *tracks, const char *branch, const char *baseline)
{
    for (Track *track = tracks->items; track < tracks->items + tracks->count; track++)
        if (string_equal(track->branch, branch) && string_equal(track->baseline, baseline))
            return track;
    return NULL;
}

static const Run *latest_of(const Track *track)
{
    return track->window.nights[track->window.count - 1].run;
}

typedef enum { KIN_NONE, KIN_OTHER, KIN_NO_BRANCH, KIN_DEFAULT, KIN_TARGET } Kinship;

static Kinship kinship_of(const Tracks *tracks, const Track *track, const Run *run)
{
    if (!track || !track->has_history || track->baseline)
        return KIN_NONE;
    if (!track->branch)
        return KIN_NO_BRANCH;
    if (string_equal(track->branch, run_baseline(run)))
        return KIN_TARGET;
    return strings_have(tracks->default_branches, track->branch) ? KIN_DEFAULT : KIN_OTHER;
}

/* The closest branch that has a history, and of those the one that ran last; or NULL. */
static const Track *find_lender(const Tracks *tracks, const Run *run)
{
    const Track *lender = NULL;
    for (const Track *track = tracks->items; track < tracks->items + tracks->count; track++) {
        const Kinship kinship = kinship_of(tracks, track, run),
                      best = kinship_of(tracks, lender, run);
        if (kinship > best ||
            (lender && kinship == best && run_date(latest_of(track)) > run_date(latest_of(lender))))
            lender = track;
    }
    return lender;
}

Window tracks_window(const Tracks *tracks, const Run *run, const char **borrowed_from)
{
    const Track *own = find_track(tracks, run_branch(run), run_baseline(run));
    *borrowed_from = NULL;
    if (own && own->has_history)
        return own->window;
    const Track *lender = find_lender(tracks, run);
    if (!lender)
        return (Window){0};
    *borrowed_from = lender->branch;
    Window window = lender->window;
    for (size_t i = 0; own && i < own->window.count; i++)
        window_add(&window, own->window.nights[i].run, own->window.nights[i].worse_since);
    return window;
}

/* A branch begins with the history that it left, but takes none from another side branch. */
static Window inherited_by(const Tracks *tracks, const Run *run)
{
    const Track *lender = find_lender(tracks, run);
    return lender && kinship_of(tracks, lender, run) > KIN_OTHER ? lender->window : (Window){0};
}

void tracks_add(Tracks *tracks, const Run *run, const Standing *standing)
{
    const bool is_worse = standing->change == CHANGE_WORSE;
    if (!run_can_be_baseline(run) || (standing->newly_grows && !is_worse))
        return;
    Track *track = find_track(tracks, run_branch(run), run_baseline(run));
    if (!track) {
        APPEND(tracks->items, tracks->count, (Track){run_branch(run), run_baseline(run)});
        track = &tracks->items[tracks->count - 1];
    }
    if (run_is_accepted(run)) {
        track->window = (Window){0};
        track->has_history = true;
    } else if (!is_worse && !track->has_history) {
        track->window = track->baseline ? (Window){0} : inherited_by(tracks, run);
        track->has_history = !track->baseline;
    }
    if (is_worse || track->has_history)
        window_add(&track->window, run, is_worse ? standing->first_worse.id : 0);
}

bool tracks_depend_on(const Tracks *tracks, const Run *run, double after)
{
    for (const Track *track = tracks->items; track < tracks->items + tracks->count; track++) {
        if (window_end_of_good(&track->window) == track->window.count ||
            run_end_date(latest_of(track)) <= after)
            continue;
        const char *borrowed_from;
        const Window window = tracks_window(tracks, latest_of(track), &borrowed_from);
        if (window_has(&window, run))
            return true;
    }
    return false;
}

void tracks_clear(Tracks *tracks)
{
    free(tracks->items);
    *tracks = (Tracks){tracks->default_branches};
}
