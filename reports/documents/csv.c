#include "reports/documents/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A leading apostrophe keeps a spreadsheet from running the text as a formula. */
static void write_text(FILE *file, const char *text)
{
    const bool quoted = strpbrk(text, ",;\"\n\t |") != NULL;
    fprintf(file, ",%s%s", quoted ? "\"" : "", *text && strchr("=+-@'", *text) ? "'" : "");
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", file);
}

static void write_number(FILE *file, const char *separator, double number)
{
    char text[32] = "";
    if (fabs(number) < 1e15 && !(fabs(number - round(number)) > 0)) {
        snprintf(text, sizeof text, "%lld", (long long)number);
    } else if (!isnan(number)) {
        snprintf(text, sizeof text, "%.15g", number);
        if (fabs(strtod(text, NULL) - number) > 0)
            snprintf(text, sizeof text, "%.17g", number);
    }
    fputs(separator, file);
    fputs(text, file);
}

void csv_write(FILE *file, const Run *run)
{
    const Samples *samples = &run->recording.samples;
    fputs(run->recording.untimed ? "row,step,phase" : "seconds,step,phase", file);
    for (size_t i = 0; i < run->recording.series_count; i++)
        if (run_finding(run, &run->recording.series[i])->count > 0 &&
            series_is_exported(&run->recording.series[i]))
            write_text(file, run->recording.series[i].name);
    Text names = {0};
    for (size_t row = 0, phase = 0; row < samples->count; row++) {
        write_number(file, "\n", samples->seconds[row]);
        write_number(file, ",", samples->steps[row]);
        text_clear(&names);
        for (; phase < run->recording.phase_count &&
               run->recording.phases[phase].second <= samples->seconds[row];
             phase++)
            text_printf(&names, "%s%s", names.length ? " " : "", run->recording.phases[phase].name);
        write_text(file, text_string(&names));
        for (size_t i = 0; i < run->recording.series_count; i++)
            if (run_finding(run, &run->recording.series[i])->count > 0 &&
                series_is_exported(&run->recording.series[i]))
                write_number(file, ",", samples_get(samples, row, i));
    }
    fputc('\n', file);
    text_free(&names);
}
