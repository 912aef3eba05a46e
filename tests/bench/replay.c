/* Replays logs sample by sample through --fail-fast, and prints when each would have been stopped.
 * Usage: replay PLANNED_SECONDS LOG... */
#include <stdlib.h>

#include "harness/analysis/early.h"
#include "harness/import/import.h"

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        Runs runs = {0};
        Error error;
        if (!file || !import_log(file, argv[i], &(ImportHints){0}, &runs, &error))
            return fprintf(stderr, "cannot read %s\n", argv[i]) != 0;
        const Run *run = runs.items;
        Recording seen = run->recording;
        for (seen.samples.count = 1; seen.samples.count < run->recording.samples.count;
             seen.samples.count++)
            if (early_growth_is_certain(&run->plan, &seen, strtod(argv[1], NULL)))
                break;
        if (seen.samples.count < run->recording.samples.count)
            printf("%s\t%g\n", argv[i], seen.samples.seconds[seen.samples.count - 1]);
        else
            printf("%s\tnever\n", argv[i]);
        runs_free(&runs);
        fclose(file);
    }
    return 0;
}
