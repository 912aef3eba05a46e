#include "harness/import/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

static const double DAY = 86400;

/* Reads from `least` to `most` digits that no further digit follows. */
static bool read_digits(const char **text, int least, int most, int *value)
{
    int count = 0, number = 0;
    for (; isdigit((unsigned char)(*text)[count]) && count <= most; count++)
        number = number * 10 + ((*text)[count] - '0');
    if (count < least || count > most)
        return false;
    *text += count;
    *value = number;
    return true;
}

static bool skip(const char **text, char c)
{
    const bool there = **text == c;
    *text += there;
    return there;
}

/* In "09:10:07,311 MiB" the comma is a separator, and in "09:10:07,311 INFO" it is not. */
static bool is_decimal_comma(const char *text)
{
    const size_t digits = strspn(text + 1, "0123456789");
    const char *rest = text + 1 + digits;
    Number number;
    return digits % 3 == 0 && *rest && *rest != '.' && *rest != '%' &&
           !(*rest == ',' && isdigit((unsigned char)rest[1])) &&
           number_read(text + 1, false, &(NumberStyle){'.'}, &number) && number.unit_bytes <= 0;
}

static double read_fraction(const char **text)
{
    double fraction = 0, weight = 0.1;
    if ((**text == '.' || **text == ',') && isdigit((unsigned char)(*text)[1]))
        for (++*text; isdigit((unsigned char)**text); ++*text, weight /= 10)
            fraction += (**text - '0') * weight;
    return fraction;
}

static double read_offset(const char **text)
{
    const char *at = *text + (**text == ' ');
    const int sign = *at == '-' ? -1 : 1;
    int hours, minutes = 0;
    if (!skip(&at, '+') && !skip(&at, '-'))
        return 0;
    if (read_digits(&at, 4, 4, &hours))
        minutes = hours % 100, hours /= 100;
    else if (!read_digits(&at, 2, 2, &hours) || !skip(&at, ':') ||
             !read_digits(&at, 2, 2, &minutes))
        return 0;
    *text = at;
    return sign * (hours * 3600.0 + minutes * 60);
}

static bool read_time_of_day(const char *text, bool needs_seconds, Stamp *stamp)
{
    int hour, minute, second = 0;
    if (!read_digits(&text, 1, 2, &hour) || !skip(&text, ':') || !read_digits(&text, 2, 2, &minute))
        return false;
    if (skip(&text, ':') ? !read_digits(&text, 2, 2, &second) : needs_seconds)
        return false;
    const double fraction = *text != ',' || is_decimal_comma(text) ? read_fraction(&text) : 0;
    const char *half = text + (*text == ' ');
    if (*half && strchr("aApP", *half) && tolower((unsigned char)half[1]) == 'm' &&
        !isalpha((unsigned char)half[2])) {
        hour = hour % 12 + (tolower((unsigned char)*half) == 'p' ? 12 : 0);
        text = half + 2;
    }
    stamp->second = hour * 3600.0 + minute * 60 + second + fraction - read_offset(&text);
    stamp->end = text;
    return hour < 24 && minute < 60 && second < 62;
}

static const char *read_numeric_date(const char *text, Stamp *stamp)
{
    int first, second, third;
    if (!read_digits(&text, 1, 4, &first))
        return NULL;
    const char mark = *text;
    if (!mark || !strchr("-/.", mark) || !skip(&text, mark) || !read_digits(&text, 1, 2, &second) ||
        !skip(&text, mark) || !read_digits(&text, 1, 4, &third))
        return NULL;
    const bool year_first = first > 31, day_first = !year_first && (mark == '.' || first > 12);
    const int year = year_first ? first : third, month = year_first || day_first ? second : first;
    const int day = year_first ? third : day_first ? first : second;
    if (month < 1 || month > 12 || day < 1 || day > 31)
        return NULL;
    stamp->year = year < 100 ? year + 2000 : year, stamp->month = month, stamp->day = day;
    stamp->may_swap = !year_first && !day_first && day <= 12;
    return text;
}

/* In English, French, German and Spanish. */
static int month_named(const char *word)
{
    static const char *const MONTHS[][5] = {
        {"jan", "ene"}, {"feb", "fév"},  {"mar", "mär"},  {"apr", "avr", "abr"},
        {"may", "mai"}, {"jun", "juin"}, {"jul", "juil"}, {"aug", "aoû", "ago"},
        {"sep"},        {"oct", "okt"},  {"nov"},         {"dec", "déc", "dez", "dic"}};
    for (int month = 0; month < 12; month++)
        for (const char *const *name = MONTHS[month]; *name; name++)
            if (strncasecmp(word, *name, strlen(*name)) == 0)
                return month + 1;
    return 0;
}

/* "Dec 25", "25 Dec 2026", "15/Jun/2021:" or "December 25, 2026", just before the time. */
static void read_named_date(const char *text, Stamp *stamp)
{
    Stamp found = *stamp;
    const char *start = stamp->start;
    for (int words = 0; words < 3 && start > text && !(found.month && found.day); words++) {
        while (start > text && strchr(" ,./:-@", start[-1]))
            start--;
        while (start > text && !strchr(" ,./:-[(\"|;\t", start[-1]))
            start--;
        const char *at = start;
        if (!read_digits(&at, 4, 4, &found.year) && !read_digits(&at, 1, 2, &found.day) &&
            !(found.month = month_named(start)))
            return;
    }
    found.start = start;
    if (found.month && found.day >= 1 && found.day <= 31)
        *stamp = found;
}

bool clock_find_stamp(const char *text, Stamp *stamp)
{
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        const char *start = colon;
        while (start > text && isdigit((unsigned char)start[-1]))
            start--;
        const char *date = start > text ? start - 1 : text, *after;
        while (date > text && start - date < 3 && strchr(" ,", date[-1]))
            date--;
        const char *date_end = date;
        while (date > text && date_end - date < 10 && strchr("0123456789-/.", date[-1]))
            date--;
        *stamp = (Stamp){.start = start};
        const bool dated =
            start > text && (after = read_numeric_date(date, stamp)) && after == date_end;
        if (!dated)
            *stamp = (Stamp){.start = start};
        if (!read_time_of_day(start, !dated, stamp))
            continue;
        if (dated)
            stamp->start = date;
        else
            read_named_date(text, stamp);
        return true;
    }
    return false;
}

bool clock_read_date(const char *text, Stamp *stamp)
{
    *stamp = (Stamp){.start = text};
    stamp->end = read_numeric_date(text, stamp);
    if (stamp->end)
        return !*stamp->end;
    Stamp named = {.start = text + strlen(text), .end = text + strlen(text)};
    read_named_date(text, &named);
    return named.day && named.start == text && (*stamp = named, true);
}

static double day_number(const Stamp *stamp, bool swapped, int likely_year)
{
    struct tm date = {.tm_year = (stamp->year ? stamp->year : likely_year) - 1900,
                      .tm_mon = (swapped ? stamp->day : stamp->month) - 1,
                      .tm_mday = swapped ? stamp->month : stamp->day};
    return (double)timegm(&date) / DAY;
}

static double days_between(Clock *clock, const Stamp *from, const Stamp *to)
{
    const bool is_leap = (from->month == 2 && from->day == 29) || (to->month == 2 && to->day == 29);
    const int year = is_leap ? 2000 : 2001;
    double days = day_number(to, false, year) - day_number(from, false, year);
    const double swapped =
        day_number(to, to->may_swap, year) - day_number(from, from->may_swap, year);
    clock->chose_order = clock->chose_order || (from->may_swap && to->may_swap);
    if (fabs(swapped) < fabs(days))
        days = swapped;
    return !to->year && days < -180 ? days + 365 : days;
}

double clock_seconds_at(Clock *clock, const Stamp *stamp)
{
    const Stamp *last = &clock->last;
    if (!clock->is_running && stamp->year && (!stamp->may_swap || stamp->day == stamp->month)) {
        clock->days = day_number(stamp, false, 0);
    } else if (last->day && stamp->day) {
        if (last->day != stamp->day || last->month != stamp->month || last->year != stamp->year)
            clock->days += days_between(clock, last, stamp);
    } else if (clock->is_running) {
        /* Rows may be newest first, and the end of summer time falls back by an hour. */
        const double change = stamp->second - last->second,
                     leeway = clock->has_advanced ? 2 * 3600 : DAY / 2;
        const int midnights = change < -leeway ? 1 : change > DAY - leeway ? -1 : 0;
        clock->days += midnights;
        clock->has_advanced = clock->has_advanced || change + midnights * DAY > 0;
    }
    clock->last = *stamp;
    clock->is_running = true;
    return clock->days * DAY + stamp->second;
}

/* Unix time shows its unit by its size. */
static double seconds_of(double value)
{
    return value * (value > 1e17 ? 1e-9 : value > 1e14 ? 1e-6 : value > 1e11 ? 1e-3 : 1);
}

bool clock_is_unix_time(double value)
{
    return seconds_of(value) > 1e9 && seconds_of(value) < 4e9;
}

static const char *read_elapsed(const char *text, double *seconds)
{
    const char *at = text;
    int days = 0, part, parts = 0;
    if (!read_digits(&at, 1, 5, &days) || !skip(&at, '-'))
        at = text, days = 0;
    for (*seconds = 0; read_digits(&at, parts ? 2 : 1, parts ? 2 : 6, &part); at++) {
        *seconds = *seconds * 60 + part;
        if (++parts == 3 || *at != ':')
            break;
    }
    if (parts > 1) {
        *seconds += days * DAY + read_fraction(&at);
        return at;
    }
    char word[32];
    size_t length = 0;
    for (at = text;
         length + 1 < sizeof word && (isalnum((unsigned char)*at) || *at == '.' || *at == ',');
         at++)
        word[length++] = (char)(*at == ',' ? '.' : *at);
    if (length && isdigit((unsigned char)word[length - 1]) && *at == ' ' &&
        islower((unsigned char)at[1])) /* "5 min" */
        for (at++; length + 1 < sizeof word && islower((unsigned char)*at); at++)
            word[length++] = *at;
    while (length && word[length - 1] == '.')
        length--, at--;
    word[length] = '\0';
    Error not_a_time;
    const bool has_unit = length && islower((unsigned char)word[length - 1]);
    return has_unit && units_read_time(word, seconds, &not_a_time) ? at : NULL;
}

static void weigh_unit(Clock *clock, const char *text, const char *end, bool is_doubtful)
{
    clock->is_settled = clock->is_settled || !is_doubtful;
    if (!clock->doubt[0] && is_doubtful)
        snprintf(clock->doubt, sizeof clock->doubt, "%.*s", (int)(end - text), text);
}

const char *clock_read(Clock *clock, const char *text, const Meaning *label, NumberStyle style,
                       double *seconds)
{
    const double unit = label->scale > 0 ? label->scale : clock->unit;
    const bool is_open = unit <= 0 && !label->is_elapsed;
    const char *end = read_elapsed(text, seconds);
    if (end && end - text <= 5 && memchr(text, ':', (size_t)(end - text))) { /* 14:05 */
        weigh_unit(clock, text, end, is_open && *seconds < 24 * 60);
        if (clock->unit >= 60)
            *seconds = clock_seconds_at(clock, &(Stamp){.second = *seconds * 60});
    }
    if (end)
        return end;
    Number number; /* a space parts thousands only in a number that stands alone */
    if (!((number_read(text, true, &style, &number) && !*number.end) ||
          number_read(text, false, &style, &number)) ||
        number.unit_bytes > 0)
        return NULL;
    *seconds = unit > 0                         ? number.value * unit
               : string_equal(number.end, "ns") ? number.value / 1e9
                                                : seconds_of(number.value);
    /* A spreadsheet counts days, and these are the years from 2000 to 2050. */
    weigh_unit(clock, text, number.end, is_open && number.value >= 36526 && number.value < 54789);
    clock->assumed_seconds = unit <= 0 && !*number.end && number.value < 1e9;
    return number.end + (string_equal(number.end, "ns") ? 2 : 0);
}

bool clock_read_cell(Clock *clock, const char *cell, const Meaning *label, NumberStyle style,
                     double *seconds)
{
    Stamp stamp;
    if (!string_is_digits(cell) &&
        ((clock_find_stamp(cell, &stamp) && (stamp.day || !label->is_elapsed)) ||
         clock_read_date(cell, &stamp))) {
        *seconds = clock_seconds_at(clock, &stamp);
        return true;
    }
    const char *end = clock_read(clock, cell, label, style, seconds);
    return end && !*end;
}
