#include "harness/sites/folding.h"

#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/languages.h"
#include "os/file.h"

/* Whether whole names of the path, in a row, fit the pattern. */
static bool lies_in(const char *path, const char *pattern)
{
    if (!path)
        return false;
    pattern += string_starts(pattern, "./") ? 2 : 0;
    char *wanted = string_printf("%s%s%s*", *pattern == '/' ? "" : "*/", pattern,
                                 string_ends(pattern, "/") ? "" : "/");
    char *whole = string_printf("%s%s/", *path == '/' ? "" : "/", path);
    const bool fits = os_name_matches(wanted, whole);
    free(whole);
    free(wanted);
    return fits;
}

static bool fits(const Frame *frame, const char *pattern)
{
    if (strchr(pattern, '/'))
        return lies_in(frame->file, pattern) || lies_in(frame->module_path, pattern);
    return language_is_in_package(frame, pattern) ||
           (frame->file && os_name_matches(pattern, os_path_name(frame->file))) ||
           (frame->module && os_name_matches(pattern, frame->module));
}

/* The allocator, an interpreter or a standard container: no leak is mended there. */
static bool is_machinery(const Frame *frame, Origin origin)
{
    return frame->language == LANGUAGE_NATIVE && origin == ORIGIN_RUNTIME;
}

static Origin adopted(const Frame *frame, Origin origin, const Strings *own)
{
    for (size_t i = 0; i < own->count && !is_machinery(frame, origin); i++)
        if (fits(frame, own->items[i]))
            return ORIGIN_USER;
    return origin;
}

Origin folding_origin(const Frame *frame, const Strings *own)
{
    return adopted(frame, language_origin(frame), own);
}

bool folding_is_on_path(const Site *site, size_t frame)
{
    return site->frames[frame].origin == site->frames[site->lead].origin || frame + 1 == site->lead;
}

const Frame *folding_package_line(const Site *site)
{
    const Frame *native = NULL;
    for (size_t i = 0; i < site->lead; i++) {
        const Frame *frame = &site->frames[i];
        if (frame->origin != ORIGIN_PACKAGE || !frame->line)
            continue;
        if (frame->language != LANGUAGE_NATIVE)
            return frame;
        native = native ? native : frame;
    }
    return native;
}

/* Where an event loop runs a package's task, the lead has called only the loop. */
static const Frame *package_entry(const Site *site)
{
    for (size_t i = site->lead; i-- > 0;)
        if (site->frames[i].origin == ORIGIN_PACKAGE)
            return &site->frames[i];
    return NULL;
}

static const Frame *innermost_line(const Site *site)
{
    for (size_t i = 0; i < site->lead; i++)
        if (site->frames[i].line && !is_machinery(&site->frames[i], site->frames[i].origin))
            return &site->frames[i];
    return NULL;
}

void folding_apply(Site *site)
{
    site->lead = 0;
    for (size_t i = 0; i < site->frame_count; i++)
        site->lead = site->frames[i].origin > site->frames[site->lead].origin ? i : site->lead;
    const Frame *entry = package_entry(site), *line = folding_package_line(site),
                *innermost = innermost_line(site);
    for (size_t i = 0; i < site->frame_count; i++) {
        Frame *frame = &site->frames[i];
        frame->folded =
            !folding_is_on_path(site, i) && frame != entry && frame != line && frame != innermost;
    }
}

/* An earlier format kept only which frames were folded. */
static Origin stored_origin(const Site *site, size_t index)
{
    const Frame *frame = &site->frames[index];
    if (frame->origin)
        return frame->origin;
    const Origin most = frame->folded || index < site->lead ? ORIGIN_PACKAGE : ORIGIN_USER;
    const Origin origin = language_origin(frame);
    return MIN_OF(origin, most);
}

void folding_adopt(Sites *sites, const Strings *own)
{
    for (size_t i = 0; own->count && i < sites->count; i++) {
        Site *site = &sites->items[i];
        for (size_t j = 0; j < site->frame_count; j++)
            site->frames[j].origin = adopted(&site->frames[j], stored_origin(site, j), own);
        folding_apply(site);
    }
}
