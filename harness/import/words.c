#include "harness/import/words.h"

#include "base/memory.h"

static const char BETWEEN_WORDS[] = " \t,;|[](){}<>\"'=:*#";

static Span word_from(const char *at)
{
    at += strspn(at, BETWEEN_WORDS);
    return *at ? (Span){at, at + strcspn(at, BETWEEN_WORDS)} : (Span){0};
}

static void copy_word(char *text, size_t size, Span word)
{
    snprintf(text, size, "%.*s", (int)(word.end - word.start), word.start);
}

bool word_is_version(const char *word)
{
    return meaning_mentions(word, "before after fix fixed unfixed patched unpatched without "
                                  "workaround version branch pr");
}

void titles_read(Titles *titles, const char *line)
{
    const char *start = line + strspn(line, " \t#=*->`");
    size_t length = strlen(start);
    while (length && strchr(" \t#=*-:`", start[length - 1]))
        length--;
    if (!length || length >= 2 * sizeof titles->heading)
        return;
    copy_word(titles->heading, sizeof titles->heading, (Span){start, start + length});
    if (length < sizeof titles->section && word_is_version(titles->heading))
        memcpy(titles->section, titles->heading, sizeof titles->section);
}

static Span span_of(const char *text)
{
    return *text ? (Span){text, text + strlen(text)} : (Span){0};
}

void titles_tag(const Titles *titles, Record *record)
{
    record->tags[TAG_SECTION] = span_of(titles->section);
    record->tags[TAG_HEADING] = span_of(titles->heading);
    record->tag_count = TAG_FIRST_WORD;
}

bool word_may_name(Span word, Span label)
{
    Number number;
    char text[32];
    if (word.start == word.end || !number_read(word.start, false, &(NumberStyle){'.'}, &number))
        return word.start < word.end;
    if (word.start + strspn(word.start, "0123456789") < word.end) /* 0x55aa may, but not 12ms */
        return number.end < word.end && *number.end != '%' && number.unit_bytes <= 0 &&
               word.end - number.end > 2;
    copy_word(text, sizeof text, label);
    return meaning_mentions(text, "id pid tid process child worker rank device port node host "
                                  "server shard replica instance slot core index");
}

static bool is_taken(Span word, const Span *taken, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (word.start >= taken[i].start && word.start < taken[i].end)
            return true;
    return false;
}

void words_tag(const char *line, const Span *taken, size_t taken_count, Record *record)
{
    Span before = {line, line};
    for (Span word = word_from(line); word.start && record->tag_count < MOST_TAGS;
         word = word_from(word.end)) {
        const bool counts = !is_taken(word, taken, taken_count) && word_may_name(word, before);
        record->tags[record->tag_count++] = counts ? word : (Span){0};
        before = word;
    }
}

bool words_pick(Pass *pass, const char *line, char *name, size_t size)
{
    const char *by = pass->hints->by;
    Span word = by ? word_from(line) : (Span){0};
    bool is_named = false;
    for (size_t number = 1; word.start && !is_named && number != strtoul(by, NULL, 10); number++) {
        is_named = (size_t)(word.end - word.start) == strlen(by) &&
                   !strncasecmp(word.start, by, strlen(by));
        word = word_from(word.end);
    }
    if (word.start)
        copy_word(name, size, word), pass->found_by = true;
    return word.start;
}
