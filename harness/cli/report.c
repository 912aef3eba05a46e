#include "harness/cli/shared.h"
#include "reports/documents/json.h"

bool command_report(const Options *options, Result *result)
{
    if (!options->out)
        return error_input(&result->error, "name the folder to write: soak report --out DIR");
    Store *store;
    Runs runs = {0};
    bool ok = store_open(&store, options->db, STORE_READ, &result->error) &&
              stored_load_covered(options, store, true, &runs, &result->error);
    store_close(store);
    ok = ok && results_write_report(options, &runs, options->out, &result->error);
    if (ok && options->json)
        results_print_json(json_of_runs(&runs));
    result->code = options->compare ? results_gate_code(&runs) : EXIT_HELD;
    runs_free(&runs);
    return ok;
}
