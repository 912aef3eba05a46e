/* Which frames of a stack a reader needs. */
#pragma once

#include "base/record/site.h"
#include "base/text.h"

/* Whose code it is. What fits one of the `own` patterns is the user's: a pattern with a slash is a
 * path or a part of one, and any other is the name of a package or a file. */
Origin folding_origin(const Frame *frame, const Strings *own);

/* From the frames' origins, chooses the lead and folds what a reader can pass over. The lead is the
 * innermost frame of the origin that is most the user's own. Shown are the frames of that origin
 * and, inside the lead: its call, the first frame of a package, the package's line, and the
 * innermost line of all. */
void folding_apply(Site *site);
/* Folds stored sites anew, with more code as the user's own. */
void folding_adopt(Sites *sites, const Strings *own);

/* Whether a frame is the lead, its call or one of its callers that are shown. */
bool folding_is_on_path(const Site *site, size_t frame);
/* The innermost line of a package inside the lead, or NULL. A script's comes before any in the
 * native code that it called. */
const Frame *folding_package_line(const Site *site);
