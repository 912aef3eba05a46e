/* A container that keeps what leaks. It is described in the names of the source, and never with any
 * of the program's data. */
#pragma once

#include "base/record/site.h"
#include "base/text.h"

/* Each kind that has a remedy of its own, with the name that the database and the JSON give it. */
/* clang-format off */
#define EACH_HOLDER_KIND(X) \
    X(HOLDER_PLAIN,          NULL) \
    X(HOLDER_TIMERS,         "timers") \
    X(HOLDER_LISTENERS,      "listeners") \
    X(HOLDER_PROMISE,        "promise") \
    X(HOLDER_SHUTDOWN_HOOKS, "shutdown-hooks") \
    X(HOLDER_CLASS_LOADERS,  "class-loaders") \
    X(HOLDER_AUTOGRAD,       "autograd") \
    X(HOLDER_MODULE_HOOKS,   "module-hooks") \
    X(HOLDER_FUNCTION_CACHE, "function-cache") \
    X(HOLDER_EXCEPTIONS,     "exceptions") \
    X(HOLDER_LOG_HANDLERS,   "log-handlers") \
    X(HOLDER_LOGGERS,        "loggers") \
    X(HOLDER_THREAD_LOCAL,   "thread-local") \
    X(HOLDER_THREADS,        "threads") \
    X(HOLDER_MODULES,        "modules") \
    X(HOLDER_NATIVE_CODE,    "native-code") \
    X(HOLDER_GARBAGE,        "garbage") \
    X(HOLDER_NOT_FOUND,      "not-found") /* it has no path, and only says which type piles up */
/* clang-format on */

#define HOLDER_KIND_ID(id, ...) id,
typedef enum { EACH_HOLDER_KIND(HOLDER_KIND_ID) HOLDER_KINDS } HolderKind;

/* It owns all that it holds. A figure that is not known is NAN. */
typedef struct {
    Strings path; /* from a root to the container */
    char *type;   /* the container's; that of its items, if it is not an object itself. Or NULL */
    Language language;
    HolderKind kind;
    bool is_guess; /* only the sizes of its objects point to it */
    double items_per_second, per_second;
    double retained_bytes; /* in place of the rates, after a teardown */
    double share;          /* of the run's growth, or of what it retained */
    size_t *sites;         /* positions among the run's sites, the largest part first */
    size_t site_count;
} Holder;

/* The largest first. Starts as {0}. */
typedef struct {
    Holder *items;
    size_t count;
} Holders;

/* What there is to explain: growth between two moments, or what was made then and is retained. */
typedef struct {
    const Sites *sites;
    double from_second, to_second;
    double per_second, retained_bytes; /* as measured. One of the two is 0 */
    bool is_in_doubt;                  /* see sites_exceed_growth */
} HolderQuestion;

extern const char *const HOLDER_KIND_NAMES[HOLDER_KINDS];

double holder_weight(const Holder *holder); /* its rate, or else what it retains */
void holder_free(Holder *holder);
Holders holders_copy(const Holders *holders);
void holders_free(Holders *holders);
bool holders_have_path(const Holders *holders);
