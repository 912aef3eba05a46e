#include "harness/store/rescue.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "harness/store/sql.h"

char *store_rescue(const Store *refusing, const Run *run)
{
    char *path = string_printf("%s.%.8s.db", refusing->path, run->uuid);
    Run copy = run_copy(run);
    copy.id = 0;
    Store *store;
    Error error;
    bool ok = store_open(&store, path, STORE_CREATE, &error) && store_begin(store, &error);
    if (ok) {
        store->pending = refusing->pending;
        ok = store_save_run(store, &copy, &error) &&
             store_save_samples(store, &copy, &run->recording.samples, 0, &error);
        ok = store_end(store, ok, &error);
    }
    store_close(store);
    run_free(&copy);
    if (ok)
        return path;
    remove(path);
    free(path);
    return NULL;
}
