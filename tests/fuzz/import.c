/* `make fuzz`: any bytes through every reader, and on through the verdict. */
#include "harness/import/import.h"
#include "harness/analysis/analyse.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char *const COLUMNS[] = {"2", "rss"};
    static const ImportHints HINTS[] = {
        {.columns = COLUMNS, .column_count = 1},
        {.by = "1"},
        {0},
        {0},
        {NULL, 1024, 60, ','},
        {"(?<step>\\d+)\\D+(?<time>[\\d:.]+) (\\S+) ?(?<unit>\\w+)?", 0, 0}};
    FILE *file = length ? fmemopen((void *)bytes, length, "r") : NULL;
    Runs runs = {0};
    Error error;
    if (file &&
        import_log(file, "fuzz", &HINTS[length % (sizeof HINTS / sizeof *HINTS)], &runs, &error))
        for (size_t i = 0; i < runs.count; i++)
            analyse_again(&runs.items[i]);
    runs_free(&runs);
    if (file)
        fclose(file);
    return 0;
}
