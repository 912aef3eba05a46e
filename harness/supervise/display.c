#include "harness/supervise/display.h"

#include <math.h>
#include <stdlib.h>

#include "os/clock.h"
#include "reports/text/words.h"

enum { BAR_WIDTH = 12 };

/* In a log, lines come a third of the age apart, within these bounds. */
static const double LIVE_SECONDS = 0.2, SHORTEST_LOG_SECONDS = 10, LONGEST_LOG_SECONDS = 600;

Display display_open(Console *console, bool terminal_is_shared)
{
    const double now = os_seconds();
    const bool terminal = os_is_terminal(os_standard(OS_ERRORS));
    if (terminal && terminal_is_shared)
        return (Display){console, .next_at = INFINITY};
    const bool live = terminal && !string_equal(getenv("TERM"), "dumb");
    return (Display){console, live, live ? now : now + SHORTEST_LOG_SECONDS, now};
}

static void describe(Text *line, Session *session, bool with_bar, bool brief)
{
    const Run *run = &session->task->run; /* only what never changes is read */
    const Status status = board_status(&session->board);
    const double age = board_age(&session->board), rate = status.steps / age;
    const double by_time =
        session->task->controls.duration > 0 ? age / session->task->controls.duration : (double)NAN;
    const double done = fmin(fmax(status.steps / status.total_steps, by_time), 1);
    const bool bounded =
        session->task->controls.duration > 0 || (status.total_steps > 0 && rate > 0);
    words_title(line, run);
    if (bounded && with_bar) {
        text_add(line, " [");
        for (int i = 0; i < BAR_WIDTH; i++)
            text_add_char(line, i < done * BAR_WIDTH ? '#' : '.');
        text_add_char(line, ']');
    }
    text_printf(line, bounded ? " %.0f%%" : " running", floor(100 * done));
    if (rate > 0 && !brief)
        text_printf(line, ", %s %ss/s", units_amount(rate, UNIT_NUMBER).text, words_step(run));
    if (!brief)
        text_printf(line, bounded ? ", %s left" : ", %s so far",
                    units_time(ceil(bounded ? age / done - age : age)).text);
    if (!isnan(status.private_bytes))
        text_printf(line, ", %s", units_size(status.private_bytes).text);
}

void display_update(Display *display, Session *const *sessions, size_t count)
{
    const double now = os_seconds();
    if (now < display->next_at)
        return;
    Text line = {0};
    for (size_t i = 0; i < count; i++) {
        if (sessions[i]->concluding)
            continue;
        text_add(&line, line.length ? " | " : "");
        describe(&line, sessions[i], display->live && count == 1, display->live && count > 1);
        if (!display->live) {
            console_say(display->console, "%s", line.data);
            text_clear(&line);
        }
    }
    if (line.length)
        console_draw(display->console, line.data);
    text_free(&line);
    const double log_gap =
        fmin(fmax((now - display->began) / 3, SHORTEST_LOG_SECONDS), LONGEST_LOG_SECONDS);
    display->next_at = now + (display->live ? LIVE_SECONDS : log_gap);
}
