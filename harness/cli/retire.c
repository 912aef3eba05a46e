#include <stdlib.h>

#include "harness/cli/shared.h"
#include "harness/store/current.h"
#include "reports/documents/json.h"
#include "reports/text/layout.h"

static void print(const Options *options, const Strings *titles)
{
    Text text = {0};
    json_t *list = options->json ? json_array() : NULL;
    for (size_t i = 0; i < titles->count; i++) {
        char *sentence = string_printf("%s is retired, until it runs again.", titles->items[i]);
        if (list)
            json_array_append_new(list, json_of_text(titles->items[i]));
        else
            layout_sentence(&text, "", sentence);
        free(sentence);
    }
    if (list)
        json_write(&text, json_document("retired", list));
    results_print_text(&text);
}

bool command_retire(const Options *options, Result *result)
{
    Error *error = &result->error;
    if (!options->operands.count)
        return error_input(error, "name a scenario: soak retire NAME, or NAME/VARIANT");
    Store *store;
    Strings titles = {0};
    bool ok = store_open(&store, options->db, STORE_UPDATE, error) && store_begin(store, error);
    const bool began = ok;
    for (size_t i = 0; ok && i < options->operands.count; i++)
        ok = current_retire(store, options->operands.items[i], &titles, error);
    ok = began && store_end(store, ok, error);
    if (ok)
        print(options, &titles);
    strings_free(&titles);
    store_close(store);
    return ok;
}
