/* The reader of labelled values among other text: "epoch 12: RSS 512.3 MB", "{ rss: 1 }". */
#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "harness/import/words.h"

enum { MOST_NUMBERS = 128, LONGEST_OWNER = 64 };

typedef struct {
    Pass *pass;
    MeaningMemo *memo;
    Titles titles;
    double second, step; /* the latest that any line has given */
    char step_label[64]; /* of two kinds of step, such as epochs and batches, the first is kept */
    char owner[LONGEST_OWNER]; /* the process or GPU that was named last */
    size_t owner_indent;       /* a line that is indented less is no longer that owner's */
    bool has_clock;            /* a time has come that is no guess */

    /* The numbers of this line. */
    Field fields[MOST_NUMBERS];
    Meaning meanings[MOST_NUMBERS];
    char owners[MOST_NUMBERS][LONGEST_OWNER];
    size_t count;
    bool names_owner;
    Span taken[MOST_NUMBERS + 1]; /* its timestamp, and the numbers whose meaning is known */
    size_t taken_count;
    size_t stray, strays; /* the last of its sizes that has no label, and how many there are */
} Prose;

/* The words before a number, back to the previous value or to a mark that parts two fields. */
static const char *label_before(const char *from, const char **end)
{
    const char *at = *end;
    while (at > from && strchr(" \t:=-\"'*#>[(~", at[-1]))
        at--;
    *end = at;
    for (int depth = 0; at > from && *end - at < MEANING_LONGEST_LABEL; at--) {
        const char c = at[-1];
        const bool dash = c == '-' && at - 1 > from && at[-2] == ' ';
        depth += c == ')' || (c == ']' && at == *end) ? 1 : c == '(' || c == '[' ? -1 : 0;
        if (depth < 0 || (!depth && (strchr(",;|{}:=]\t", c) || dash)))
            break;
    }
    return at;
}

/* "93 loops", "512 MB RSS": but not when that word is the next value's label. */
static Meaning meaning_after(Prose *prose, const Number *number)
{
    const char *word = number->end + (*number->end == ' ');
    size_t length = 0;
    while (isalpha((unsigned char)word[length]) && length < MEANING_LONGEST_LABEL)
        length++;
    if (length < 3 || word == number->end)
        return (Meaning){.role = FIELD_NONE};
    const Meaning *meaning = meaning_recall(prose->memo, word, length, LABEL_IN_TEXT);
    const char *after = word + length + strspn(word + length, " ");
    const bool labels_next = isdigit((unsigned char)*after) || *after == ':' || *after == '=' ||
                             string_starts(after, "is ");
    const bool counts =
        number->unit_bytes <= 0 && tolower((unsigned char)word[length - 1]) == 's' && *after != '=';
    const bool fits = meaning->role == FIELD_STEP ? counts && (!labels_next || *after == ':')
                                                  : meaning->role <= FIELD_NOT_USE &&
                                                        number->unit_bytes > 0 && !labels_next;
    return fits ? *meaning : (Meaning){.role = FIELD_NONE};
}

/* `from` is the end of the previous number, and `field` that of the previous reading. */
static Meaning meaning_around(Prose *prose, const char *field, const char *from, const char *start,
                              const Number *number)
{
    const LabelPlace place = number->unit_bytes > 0 ? LABEL_OF_SIZE : LABEL_IN_TEXT;
    const char *end = start, *label = label_before(from, &end);
    const Meaning after = meaning_after(prose, number);
    const Meaning before = end > label
                               ? *meaning_recall(prose->memo, label, (size_t)(end - label), place)
                               : (Meaning){.role = FIELD_NONE};
    const bool assigned =
        memchr(end, ':', (size_t)(start - end)) || memchr(end, '=', (size_t)(start - end));
    if (after.role == FIELD_NOT_USE || (after.role == FIELD_STEP && !assigned) ||
        (after.role && !before.role))
        return after;
    if (before.role == FIELD_SERIES && !assigned && after.use == USE_FREE)
        return after;
    if (before.role || place != LABEL_OF_SIZE || start[-(start > field)] == '(')
        return before;
    /* "Memory after epoch 5: 120 MB" and "Heap: after GC: 3 MB" have their label further back. */
    const size_t length = MIN_OF((size_t)(start - field), MEANING_LONGEST_LABEL);
    const bool same_field =
        !memchr(start - length, ',', length) && !memchr(start - length, '|', length);
    const Meaning *further =
        same_field && length ? meaning_recall(prose->memo, start - length, length, place) : &before;
    return further->role ? *further : before;
}

/* In "2/6mb", the two share one unit. After "total/used", it is the second that counts. */
static void share_unit(const char *label, Number *number, NumberStyle style)
{
    Number limit;
    const char *rest = number->end + strspn(number->end, " ");
    if (*rest != '/' || !number_read(rest + 1 + strspn(rest + 1, " "), false, &style, &limit))
        return;
    number->unit_bytes = number->unit_bytes > 0 ? number->unit_bytes : limit.unit_bytes;
    const char *total = strcasestr(label, "total");
    if (total && total < rest &&
        total[strlen("total") + strspn(total + strlen("total"), " ")] == '/') {
        number->value = limit.value;
        number->unit_bytes = limit.unit_bytes > 0 ? limit.unit_bytes : number->unit_bytes;
    }
    number->end = limit.end;
}

static bool follows(const char *from, const char *at, const char *words)
{
    const size_t length = strlen(words);
    return (size_t)(at - from) >= length && strncasecmp(at - length, words, length) == 0;
}

/* The first owner that a line names also has the numbers before it. */
static void set_owner(Prose *prose, const char *kind, double number)
{
    snprintf(prose->owner, sizeof prose->owner, "%s%s%.0f", kind, *kind ? " " : "", number);
    for (size_t i = 0; !prose->names_owner && i < prose->count; i++)
        memcpy(prose->owners[i], prose->owner, LONGEST_OWNER);
    prose->names_owner = true;
}

/* "rank0", "[worker 1]", "cuda:1", "GPU 0", or the index in "used(0) 512", where the value comes
 * next. Returns what follows the number at `at`, or NULL. */
static const char *take_numbered_owner(Prose *prose, const char *line, const char *from,
                                       const char *at)
{
    static const char *const OWNERS[] = {"gpu", "cuda", "device", "rank", "worker"};
    const char *end = at + strspn(at, "0123456789"),
               *word_end = at - (at > line && strchr(" :_-#", at[-1]));
    const char *label_end = at, *label;
    const bool is_index =
        at - line > 1 && isalpha((unsigned char)at[-2]) && strchr("([", at[-1]) && *end &&
        isdigit((unsigned char)end[1 + strspn(end + 1, " :=")]) &&
        (label = label_before(from, &label_end)) &&
        meaning_recall(prose->memo, label, (size_t)(label_end - label), LABEL_IN_TEXT)->role ==
            FIELD_SERIES;
    const char *kind = is_index ? "index" : NULL;
    Number number;
    if (end - at > 2 || !strchr(is_index ? "])" : " :,])", *end) ||
        !number_read(at, false, &(NumberStyle){'.'}, &number) || number.end != end)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(OWNERS); i++)
        if (follows(line, word_end - is_index, OWNERS[i]))
            kind = i < 3 ? "gpu" : OWNERS[i];
    if (kind)
        set_owner(prose, kind, number.value);
    return kind ? end : NULL;
}

/* Not "512 bytes", which is a payload, nor "5m", which is minutes or a share of a core. */
static bool may_be_memory(const Number *number)
{
    return (number->unit_bytes >= KIB(1) || number->value * number->unit_bytes >= KIB(256)) &&
           number->end[-1] != 'm';
}

/* "time: 0.43" or "latency_ms=12" may be how long a step took, so it is only a guess at a clock. */
static const char *take_elapsed(Prose *prose, const char *line, const char *at,
                                const Meaning *meaning, const Number *number)
{
    Pass *pass = prose->pass;
    const bool opens_line = strspn(line, " [(+@") == (size_t)(at - line),
               is_labelled = meaning->role == FIELD_TIME;
    const bool is_uptime =
        *number->end == ']' && memchr(at, '.', (size_t)(number->end - at)); /* the kernel's */
    const bool is_sure_number =
        is_labelled || (opens_line && (is_uptime || clock_is_unix_time(number->value)));
    const bool is_guess = is_labelled && !meaning->is_elapsed &&
                          (meaning->scale > 0 || meaning_mentions(meaning->label, "time")) &&
                          number->value < 1e9;
    if ((!is_sure_number && !opens_line && !follows(line, at, "after ")) ||
        (is_guess && prose->has_clock))
        return NULL;
    Meaning label = is_labelled ? *meaning : (Meaning){FIELD_TIME};
    label.is_elapsed = label.is_elapsed || is_uptime || !(opens_line || is_labelled);
    Clock clock = pass->clock;
    double seconds;
    const char *end = clock_read(&clock, at, &label, pass->style, &seconds);
    if (!end || (end == number->end && number->unit_bytes <= 0 && !is_sure_number))
        return NULL;
    pass->clock = clock;
    prose->second = string_starts(end, " ago") ? -seconds : seconds;
    pass->clock_is_guess = is_guess;
    prose->has_clock = !is_guess;
    return end;
}

/* The ends of "12%", "9 it/s" and "7n " belong to their number, and not to the next label. */
static const char *past_other_unit(const char *end)
{
    const char *at = end + (*end == ' ');
    if (*at == '%')
        return at == end || !isalpha((unsigned char)at[1]) ? at + 1 : end;
    while (isalpha((unsigned char)*at))
        at++;
    if (string_starts(at, "/s") && !isalpha((unsigned char)at[2]) && !strchr(":=", at[2]))
        return at + 2;
    return *end != ' ' && *at == ' ' ? at : end;
}

/* Not the digits inside a word, such as "gen2" or "v0.99k". */
static bool starts_number(const char *line, const char *at)
{
    at -= at - line > 1 && at[-1] == '.' && isdigit((unsigned char)at[-2]);
    return at == line || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
}

static bool has_other_unit(const Number *number)
{
    const char *rest = number->end + (*number->end == ' ');
    return *rest == '%' || string_starts(rest, "/s") || string_starts(rest, "ms") ||
           (number->unit_bytes <= 0 && isalpha((unsigned char)*number->end));
}

static bool has_sign(const char *line, const char *at)
{
    return at > line && (at[-1] == '+' ||
                         (at[-1] == '-' && (at - 1 == line || !isalpha((unsigned char)at[-2]))));
}

/* A bare number that opens its line, ends a name such as "checkpoint-500", or is the unlabelled
 * "300/900" or "02:10" of a progress bar. */
static bool is_ordinal(const char *line, const char *at, const Meaning *meaning,
                       const Number *number)
{
    const char *rest = at + strspn(at, "0123456789");
    const bool is_pair = (*rest && strchr("/:", *rest) && isdigit((unsigned char)rest[1])) ||
                         (at - line > 1 && at[-1] == ':' && isdigit((unsigned char)at[-2]));
    const bool ends_name = at - line > 1 && strchr("-/", at[-1]) && isalpha((unsigned char)at[-2]);
    return number->unit_bytes <= 0 && (ends_name || (is_pair && !*meaning->label) ||
                                       (*number->end && line + strspn(line, " [(#") == at));
}

static void take_value(Prose *prose, const char *line, const char *at, Meaning meaning,
                       const Number *number)
{
    const bool other_unit = has_other_unit(number), changes = has_sign(line, at);
    if (meaning.role == FIELD_STEP && number->unit_bytes <= 0 && !other_unit &&
        (!prose->step_label[0] || string_equal(prose->step_label, meaning.label))) {
        snprintf(prose->step_label, sizeof prose->step_label, "%s", meaning.label);
        prose->step = number->value;
    } else if (meaning.role == FIELD_PID) {
        set_owner(prose, "", fmod(number->value, 1e15));
    } else if (meaning.role == FIELD_SERIES) {
        const bool is_of_disk =
            meaning.is_vague && meaning_is_of_storage(line, (size_t)(at - line));
        meaning.is_harmless = meaning.is_harmless || is_of_disk;
        if (changes || (meaning_is_size(&meaning) && other_unit) || is_of_disk)
            meaning.role = FIELD_NOT_USE;
    } else if (meaning.role == FIELD_NONE && changes && number->unit_bytes > 0) {
        meaning.role = FIELD_NOT_USE;
    } else if (meaning.role == FIELD_NONE &&
               (changes || other_unit || is_ordinal(line, at, &meaning, number))) {
        meaning.role = FIELD_IGNORED;
    } else if (meaning.role == FIELD_NONE && may_be_memory(number)) {
        prose->stray = prose->count;
        prose->strays++;
    }
    if (meaning.role && meaning.role != FIELD_IGNORED)
        prose->taken[prose->taken_count++] = (Span){at, number->end};
    const size_t i = prose->count++;
    prose->meanings[i] = meaning;
    prose->fields[i] = (Field){&prose->meanings[i], *number, i + 1};
    memcpy(prose->owners[i], prose->owner, LONGEST_OWNER);
}

/* The time that is left is no clock. */
static bool follows_eta(const char *line, const Stamp *stamp)
{
    for (const char *eta = line; (eta = strcasestr(eta, "eta")) && eta < stamp->start; eta++)
        if ((eta == line || !isalpha((unsigned char)eta[-1])) && !isalpha((unsigned char)eta[3]))
            return true;
    return false;
}

/* A date alone is a clock only if the log has no finer one. A version may look like a short one. */
static bool opens_with_date(const Prose *prose, const char *line, Stamp *stamp)
{
    if (isdigit((unsigned char)line[*line == '[']))
        clock_read_date(line + (*line == '['), stamp);
    return stamp->end && stamp->end - stamp->start == (long)strlen("2024-03-01") &&
           !(prose->pass->clock.last.second > 0) && !strchr("T_-", *stamp->end) &&
           !isdigit((unsigned char)stamp->end[1]);
}

/* How far a line has been read. */
typedef struct {
    const char *line, *at;
    const char *from, *field; /* the end of the previous number, and that of the previous reading */
    bool has_stamp;
} Place;

/* Of "100 MB -> 120 MB" and "from 100 to 120 MB", it is what is left afterwards that counts. */
static void take_result(const Place *place, Number *number, NumberStyle style)
{
    const char *rest = number->end + strspn(number->end, " ");
    const bool follows_from = follows(place->from, place->at, "from ");
    Number result;
    if (!string_starts(rest, follows_from && *rest == 't' ? "to" : "->") ||
        !number_read(rest + 2 + strspn(rest + 2, " "), false, &style, &result))
        return;
    result.unit_bytes = result.unit_bytes > 0 ? result.unit_bytes : number->unit_bytes;
    *number = result;
}

static void take_number(Prose *prose, Place *place, Number number, NumberStyle style)
{
    const char *at = place->at, *from = place->from;
    /* A space parts thousands in "rss: 33 083 392", but not in "at step 28 128 MB". */
    if (*number.end == ' ' && isdigit((unsigned char)number.end[1]) &&
        meaning_around(prose, place->field, from, at, &number).role == FIELD_SERIES)
        number_read(at, true, &style, &number);
    take_result(place, &number, style);
    share_unit(from, &number, style);
    Meaning meaning = meaning_around(prose, place->field, from, at, &number);
    if (!meaning.role && number.unit_bytes > 0 && string_starts(prose->owner, "gpu ") &&
        memmem(from, (size_t)(at - from), ": ", 2))
        meaning = (Meaning){FIELD_SERIES, "GPU", "gpu"};
    const char *end =
        place->has_stamp ? NULL : take_elapsed(prose, place->line, at, &meaning, &number);
    if (end)
        prose->taken[prose->taken_count++] = (Span){at, end};
    else
        take_value(prose, place->line, at, meaning, &number);
    place->from = place->at = end ? end : past_other_unit(number.end);
    if (meaning.role == FIELD_SERIES || number.unit_bytes > 0) {
        prose->pass->style = style;
        place->field = place->from;
    }
}

static void scan(Prose *prose, const char *line)
{
    Stamp stamp = {0};
    Place place = {line, line, line, line,
                   (clock_find_stamp(line, &stamp) && !follows_eta(line, &stamp)) ||
                       opens_with_date(prose, line, &stamp)};
    prose->count = prose->taken_count = prose->strays = 0;
    prose->names_owner = false;
    if (strspn(line, " \t") < prose->owner_indent)
        prose->owner[0] = '\0', prose->owner_indent = 0;
    if (place.has_stamp) {
        prose->has_clock = true, prose->pass->clock_is_guess = false;
        prose->second = clock_seconds_at(&prose->pass->clock, &stamp);
        prose->taken[prose->taken_count++] = (Span){stamp.start, stamp.end};
    }
    while (*(place.at += strcspn(place.at, "0123456789")) && prose->count < MOST_NUMBERS &&
           prose->taken_count < MOST_NUMBERS) {
        const char *at = place.at, *after_owner;
        Number number;
        NumberStyle style = prose->pass->style;
        if (place.has_stamp && at >= stamp.start && at < stamp.end)
            place.field = place.from = place.at = stamp.end;
        else if (at > line && (after_owner = take_numbered_owner(prose, line, place.from, at)))
            place.at = after_owner;
        else if (starts_number(line, at) && number_read(at, false, &style, &number))
            take_number(prose, &place, number, style);
        else
            place.at++;
    }
}

static size_t count_series(const Prose *prose, bool only_sizes)
{
    size_t count = 0;
    for (size_t i = 0; i < prose->count; i++)
        count += prose->meanings[i].role == FIELD_SERIES &&
                 (!only_sizes || meaning_is_size(&prose->meanings[i]));
    return count;
}

/* One for each owner that the line names. */
static void give_records(Prose *prose, const char *line, bool needs_tags)
{
    Record record = {prose->second, prose->step, .width = prose->count};
    titles_tag(&prose->titles, &record);
    if (needs_tags)
        words_tag(line, prose->taken, prose->taken_count, &record);
    if (!prose->count) /* its time still counts */
        prose->pass->take(prose->pass, &record);
    for (size_t first = 0, end; first < prose->count; first = end) {
        for (end = first + 1;
             end < prose->count && !strcmp(prose->owners[end], prose->owners[first]);)
            end++;
        record.key = record.label = prose->owners[first];
        record.fields = &prose->fields[first];
        record.field_count = end - first;
        prose->pass->take(prose->pass, &record);
    }
}

void read_prose(Pass *pass)
{
    pass->format = pass->is_unlabelled ? "one size on each line" : "labelled values";
    Prose *prose = memory_new(1, sizeof *prose);
    prose->pass = pass;
    prose->memo = meaning_memo_new();
    prose->second = prose->step = NAN;
    for (const char *line; (line = lines_next(pass->lines));) {
        const double second = prose->second, step = prose->step;
        scan(prose, line);
        if (pass->is_unlabelled && prose->strays == 1 && !count_series(prose, true))
            prose->meanings[prose->stray] = (Meaning){FIELD_SERIES, "the size", "memory_bytes"};
        if (prose->count && words_pick(pass, line, prose->owners[0], LONGEST_OWNER))
            for (size_t i = 1; i < prose->count; i++)
                memcpy(prose->owners[i], prose->owners[0], LONGEST_OWNER);
        const bool has_reading =
            count_series(prose, false) || (pass->hints->column_count && prose->count);
        give_records(prose, line, has_reading);
        if (prose->names_owner)
            prose->owner_indent = has_reading ? strspn(line, " \t") + 1 : 0;
        if (!has_reading)
            titles_read(&prose->titles, line);
        pass->used_lines +=
            has_reading || !samples_same(second, prose->second) || !samples_same(step, prose->step);
    }
    free(prose->memo);
    free(prose);
}

void read_sizes(Pass *pass)
{
    pass->is_unlabelled = true;
    read_prose(pass);
}
