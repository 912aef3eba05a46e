/* A call stack whose live bytes grow, or stay after a teardown. It owns all that it holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/record/series.h"

typedef enum {
    LANGUAGE_NATIVE,
    LANGUAGE_PYTHON,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_JAVA,
    LANGUAGE_LUA,
    LANGUAGE_GO,
    LANGUAGE_COUNT
} Language;

/* Whose code a frame is, from the least to the most the user's own. */
typedef enum { ORIGIN_UNKNOWN, ORIGIN_RUNTIME, ORIGIN_PACKAGE, ORIGIN_USER, ORIGIN_COUNT } Origin;

typedef struct {
    char *function, *file, *module; /* each NULL where unknown */
    int64_t line;                   /* or 0 */
    uint64_t offset;                /* of a native return address, in the module's file */
    Language language;
    bool folded; /* it is library code that a reader can pass over */
    Origin origin;
    char *module_path; /* the whole of it, or NULL. Not stored */
} Frame;

typedef enum {
    SITE_NATIVE,  /* from malloc or mmap */
    SITE_OBJECTS, /* in a runtime's own heap */
    SITE_THREADS, /* that pile up, or are never joined; the bytes are their stacks' */
    SITE_GPU,
    SITE_UNCOLLECTED, /* native memory that only soak's forced collections free */
    SITE_TENSORS,     /* by their framework's count; a site of another kind may have their memory */
    SITE_KINDS
} SiteKind;

typedef struct {
    double per_second, per_step; /* NAN for what is retained */
    double live_bytes;           /* at their peak, or those that are retained */
    double share;                /* of the run's growth, or of what it retained; or NAN */
    Frame *frames;               /* from the innermost outwards */
    size_t frame_count;
    size_t lead; /* the frame to look at first: the innermost of the user's own code */
    SiteKind kind;
    double count;     /* of its threads, at their peak; else NAN */
    char *what;       /* the class of its objects, or NULL */
    uint64_t *stacks; /* the keys of the probes' stacks that it sums. Not stored */
    size_t stack_count;
} Site;

/* Fastest first. Starts as {0}. */
typedef struct {
    Site *items;
    size_t count;
} Sites;

/* Which of the built-in series grow. */
typedef struct {
    bool grows[SERIES_COUNT];
    const struct Recording *recording;        /* what was measured; may be NULL */
    double retained_bytes;                    /* after a teardown, where no memory grows; else 0 */
    double exact_from_second, calls_a_second; /* of a function that is known to leak; else 0 */
} GrowingSeries;

/* The growing series that a site of this kind would explain; SERIES_OTHER if there is none. */
SeriesId site_explains(SiteKind kind, const GrowingSeries *growing);

/* The sites of one account share one total, and those of two cannot be added. */
typedef enum { SITES_ON_HOST, SITES_ON_GPU, SITES_OF_TENSORS, SITE_ACCOUNTS } SiteAccount;

static inline SiteAccount site_account(SiteKind kind)
{
    return kind == SITE_GPU       ? SITES_ON_GPU
           : kind == SITE_TENSORS ? SITES_OF_TENSORS
                                  : SITES_ON_HOST;
}

/* As the database and the JSON spell them. */
extern const char *const LANGUAGE_NAMES[LANGUAGE_COUNT];
extern const char *const SITE_KIND_NAMES[SITE_KINDS];
extern const char *const ORIGIN_NAMES[ORIGIN_COUNT]; /* NULL for unknown */

double site_weight(const Site *site); /* its rate, or else what it retains */
Frame frame_copy(const Frame *frame);
void site_drop_frames(Site *site, size_t first, size_t count);
void site_free(Site *site);
Sites sites_copy(const Sites *sites);
void sites_free(Sites *sites);
