#include "harness/supervise/output.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/patience.h"

/* A whole pipe's worth at a time, or an error would be kept before the output that it follows. */
enum { READS_A_TURN = 8 };
static const double HURRIED_WAIT_SECONDS = 2;

void output_init(Output *output, Console *console)
{
    *output =
        (Output){console, .bell = OS_NO_HANDLE, .lock = os_lock_new(), .tail.printed.step = NAN};
    for (size_t i = 0; i < TAIL_STREAMS; i++)
        output->streams[i].pipe = (OsPipe){OS_NO_HANDLE, OS_NO_HANDLE};
}

void output_close(Output *output)
{
    for (size_t i = 0; i < TAIL_STREAMS; i++) {
        os_close(&output->streams[i].pipe.reader);
        os_close(&output->streams[i].pipe.writer);
    }
    os_close(&output->bell);
    os_lock_free(output->lock);
    tail_free(&output->tail);
}

void output_look_for(Output *output, const Controls *controls, OsHandle *on_phase)
{
    output->on_phase = on_phase;
    output->is_read = controls_read_output(controls);
    if (output->is_read)
        printed_open(&output->tail.printed, controls);
}

void output_hear(Output *output, size_t source, const char *bytes, size_t length)
{
    os_lock(output->lock);
    tail_add(&output->tail, source, bytes, length);
    output->tail_changed = true;
    const bool has_phase = output->tail.printed.phases.count > 0;
    os_unlock(output->lock);
    if (has_phase && output->on_phase)
        os_bell_ring(*output->on_phase);
}

bool output_open(Output *output, const OutputRoute *route, OsHandle ends[TAIL_STREAMS],
                 Error *error)
{
    const bool is_read = output->is_read;
    for (size_t i = 0; i < TAIL_STREAMS; i++) {
        Stream *stream = &output->streams[i];
        stream->target = ends[i] = route->targets[i];
        if (route->share_terminal && !is_read && os_is_terminal(stream->target))
            continue;
        /* Two streams to one place go through one pipe, which keeps their order. */
        if (i && os_same_destination(route->targets[0], stream->target)) {
            ends[i] = ends[0];
            continue;
        }
        /* Programs buffer what they write to a plain pipe, and hide their progress bars. */
        if (is_read ? !os_pipe_open_terminal(&stream->pipe, stream->target)
                    : !os_pipe_open(&stream->pipe))
            return error_system(error, "cannot capture the output: %s", strerror(errno));
        ends[i] = stream->pipe.writer;
        stream->drops_colours = is_read && !os_is_terminal(stream->target) && !colours_are_forced();
    }
    return os_bell_open(&output->bell, error);
}

static bool is_backed_up(const Stream *stream)
{
    return stream->written < stream->length;
}

static bool take_in(Output *output, Stream *stream, bool finishing)
{
    char *fresh = stream->pending + LONGEST_COLOUR;
    const int64_t length = os_read(stream->pipe.reader, fresh, READ_BYTES);
    if (length == OS_CLOSED || (length == OS_NOT_NOW && finishing)) {
        os_close(&stream->pipe.reader);
        stream->written = 0;
        stream->length = colours_flush(&stream->colours, stream->pending);
        return stream->length > 0;
    }
    if (length <= 0)
        return false;
    output_hear(output, (size_t)(stream - output->streams), fresh, (size_t)length);
    stream->written = stream->drops_colours ? 0 : LONGEST_COLOUR;
    stream->length = stream->drops_colours
                         ? colours_drop(&stream->colours, fresh, (size_t)length, stream->pending)
                         : LONGEST_COLOUR + (size_t)length;
    return true;
}

/* Tells whether nothing is left to pass on. */
static bool pass_on(Output *output, Stream *stream)
{
    while (is_backed_up(stream)) {
        const size_t left = stream->length - stream->written;
        console_clear(output->console);
        const int64_t taken =
            output->gave_up ? OS_CLOSED
                            : os_write(stream->target, stream->pending + stream->written, left);
        if (taken == OS_NOT_NOW)
            return false;
        if (taken == OS_FAILED) {
            output->lost_cause = errno;
            output->lost_bytes += (double)left;
        }
        stream->written += taken > 0 ? (size_t)taken : left;
    }
    return true;
}

static void move(Output *output, Stream *stream, bool finishing)
{
    for (int reads = 0; pass_on(output, stream) && reads < READS_A_TURN; reads++)
        if (stream->pipe.reader == OS_NO_HANDLE || !take_in(output, stream, finishing))
            break;
}

static void pump(void *context)
{
    Output *output = context;
    for (;;) {
        const bool finishing = output->finishing;
        OsWait waits[TAIL_STREAMS + 1] = {[TAIL_STREAMS] = {output->bell}};
        bool open = false, backed_up = false;
        for (size_t i = 0; i < TAIL_STREAMS; i++) {
            Stream *stream = &output->streams[i];
            move(output, stream, finishing);
            waits[i] = is_backed_up(stream) ? (OsWait){stream->target, true}
                                            : (OsWait){stream->pipe.reader};
            open = open || waits[i].handle != OS_NO_HANDLE;
            backed_up = backed_up || waits[i].to_write;
        }
        if (!open)
            return;
        if (finishing && !backed_up)
            continue;
        const bool hurried = finishing && output->hurried;
        if (!os_wait(waits, TAIL_STREAMS + 1,
                     hurried ? patience(HURRIED_WAIT_SECONDS) : (double)INFINITY))
            output->gave_up = hurried;
        if (waits[TAIL_STREAMS].ready)
            os_bell_silence(output->bell);
    }
}

bool output_start(Output *output, Error *error)
{
    for (size_t i = 0; i < TAIL_STREAMS; i++)
        os_close(&output->streams[i].pipe.writer);
    output->thread = os_thread_start(pump, output, error);
    return output->thread != NULL;
}

void output_finish(Output *output)
{
    output->finishing = true;
    os_bell_ring(output->bell);
    os_thread_join(&output->thread);
    os_lock(output->lock);
    tail_end(&output->tail);
    os_unlock(output->lock);
}

void output_hurry(Output *output)
{
    output->hurried = true;
    os_bell_ring(output->bell);
}

double output_step(Output *output)
{
    os_lock(output->lock);
    const double step = output->tail.printed.step;
    os_unlock(output->lock);
    return step;
}

bool output_is_ready(Output *output)
{
    os_lock(output->lock);
    const bool ready = output->tail.printed.ready;
    os_unlock(output->lock);
    return ready;
}

size_t output_take_readings(Output *output, PrintedReading **readings)
{
    Printed *printed = &output->tail.printed;
    os_lock(output->lock);
    const size_t count = printed->reading_count;
    *readings = printed->readings;
    printed->readings = NULL;
    printed->reading_count = 0;
    os_unlock(output->lock);
    return count;
}

Strings output_take_phases(Output *output)
{
    os_lock(output->lock);
    const Strings phases = output->tail.printed.phases;
    output->tail.printed.phases = (Strings){0};
    os_unlock(output->lock);
    return phases;
}

char *output_take_dropped_pattern(Output *output)
{
    Strings *dropped = &output->tail.printed.dropped;
    os_lock(output->lock);
    char *pattern = dropped->count ? dropped->items[--dropped->count] : NULL;
    os_unlock(output->lock);
    return pattern;
}

char *output_take_last_lines(Output *output)
{
    os_lock(output->lock);
    char *lines = output->tail_changed ? tail_text(&output->tail) : NULL;
    output->tail_changed = false;
    os_unlock(output->lock);
    return lines;
}
