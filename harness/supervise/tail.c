#include "harness/supervise/tail.h"

#include "base/memory.h"

enum { LONGEST_LINE = 65536, LONGEST_KEPT = 1000 };

static char *kept_part(const OpenLine *line)
{
    return string_clean(text_string(&line->text), MIN_OF(line->text.length, (size_t)LONGEST_KEPT));
}

/* A line that was cut short may end in the middle of a number. */
static void read_line(Tail *tail, const OpenLine *line, bool has_ended)
{
    printed_read(&tail->printed, &line->text, has_ended && line->text.length < LONGEST_LINE);
}

static void keep_line(Tail *tail, OpenLine *line)
{
    char **slot = &tail->lines[tail->line_count++ % TAIL_LINES];
    free(*slot);
    *slot = kept_part(line);
    text_clear(&line->text);
}

void tail_add(Tail *tail, size_t stream, const char *bytes, size_t length)
{
    OpenLine *line = &tail->open[stream];
    for (size_t at = 0, end; at < length; at = end + 1) {
        for (end = at; end < length; end++)
            if (bytes[end] == '\n' || bytes[end] == '\r')
                break;
        if (end > at && line->returned)
            text_clear(&line->text);
        text_add_bytes(&line->text, bytes + at, MIN_OF(end - at, LONGEST_LINE - line->text.length));
        if (end > at || !line->returned) /* else it has been read whole already */
            read_line(tail, line, end < length);
        line->returned = end < length && bytes[end] == '\r';
        if (end < length && !line->returned)
            keep_line(tail, line);
    }
}

void tail_end(Tail *tail)
{
    for (size_t i = 0; i < TAIL_SOURCES; i++)
        read_line(tail, &tail->open[i], true);
}

char *tail_text(const Tail *tail)
{
    Text text = {0};
    for (size_t i = tail->line_count - MIN_OF(tail->line_count, TAIL_LINES); i < tail->line_count;
         i++)
        text_printf(&text, "%s\n", tail->lines[i % TAIL_LINES]);
    for (size_t i = 0; i < TAIL_SOURCES; i++) {
        char *clean = kept_part(&tail->open[i]);
        if (*clean)
            text_printf(&text, "%s\n", clean);
        free(clean);
    }
    return text.data;
}

void tail_free(Tail *tail)
{
    for (size_t i = 0; i < TAIL_SOURCES; i++)
        text_free(&tail->open[i].text);
    for (size_t i = 0; i < TAIL_LINES; i++)
        free(tail->lines[i]);
    printed_close(&tail->printed);
}
