#include "base/record/site.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

const char *const LANGUAGE_NAMES[LANGUAGE_COUNT] = {"native", "python", "javascript",
                                                    "java",   "lua",    "go"};
const char *const SITE_KIND_NAMES[SITE_KINDS] = {"native", "objects",     "threads",
                                                 "gpu",    "uncollected", "tensors"};
const char *const ORIGIN_NAMES[ORIGIN_COUNT] = {NULL, "runtime", "package", "user"};

double site_weight(const Site *site)
{
    return isnan(site->per_second) ? site->live_bytes : site->per_second;
}

Frame frame_copy(const Frame *frame)
{
    Frame copy = *frame;
    copy.function = string_copy(frame->function);
    copy.file = string_copy(frame->file);
    copy.module = string_copy(frame->module);
    copy.module_path = string_copy(frame->module_path);
    return copy;
}

static Site site_copy(const Site *site)
{
    Site copy = *site;
    copy.frames = NULL, copy.frame_count = 0;
    copy.stacks = NULL, copy.stack_count = 0;
    copy.what = string_copy(site->what);
    for (size_t i = 0; i < site->frame_count; i++)
        APPEND(copy.frames, copy.frame_count, frame_copy(&site->frames[i]));
    return copy;
}

void site_drop_frames(Site *site, size_t first, size_t count)
{
    for (size_t i = first; i < site->frame_count; i++) {
        if (i < first + count) {
            free(site->frames[i].function);
            free(site->frames[i].file);
            free(site->frames[i].module);
            free(site->frames[i].module_path);
        } else {
            site->frames[i - count] = site->frames[i];
        }
    }
    site->frame_count -= count;
}

void site_free(Site *site)
{
    site_drop_frames(site, 0, site->frame_count);
    free(site->frames);
    free(site->what);
    free(site->stacks);
    *site = (Site){0};
}

Sites sites_copy(const Sites *sites)
{
    Sites copy = {0};
    for (size_t i = 0; i < sites->count; i++)
        APPEND(copy.items, copy.count, site_copy(&sites->items[i]));
    return copy;
}

void sites_free(Sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        site_free(&sites->items[i]);
    free(sites->items);
    *sites = (Sites){0};
}

SeriesId site_explains(SiteKind kind, const GrowingSeries *growing)
{
    enum { MOST_CHOICES = 5 };
    static const SeriesId CHOICES[SITE_KINDS][MOST_CHOICES] = {
        [SITE_NATIVE] = {SERIES_PRIVATE, SERIES_SHARED, SERIES_COMMIT, SERIES_LIVE_HEAP,
                         SERIES_OTHER},
        [SITE_OBJECTS] = {SERIES_LIVE_HEAP, SERIES_PRIVATE, SERIES_OTHER},
        [SITE_THREADS] = {SERIES_COMMIT, SERIES_OTHER},
        [SITE_GPU] = {SERIES_GPU, SERIES_GPU_DEVICE, SERIES_OTHER},
        [SITE_UNCOLLECTED] = {SERIES_OTHER},
        [SITE_TENSORS] = {SERIES_TFJS_BYTES, SERIES_TFJS_TENSORS, SERIES_OTHER},
    };
    const SeriesId *choice = CHOICES[kind];
    while (*choice != SERIES_OTHER && !growing->grows[*choice])
        choice++;
    return *choice;
}
