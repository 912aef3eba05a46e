/* What the server shows of a database: its page, or its metrics. A view has the database open only
 * while it is written, and is for one thread at a time. */
#pragma once

#include "base/text.h"

typedef enum { VIEW_PAGE, VIEW_METRICS, VIEW_COUNT } ViewKind;

typedef struct View View;

/* Borrows the path and the branch, which is NULL for the default one. */
View *view_new(ViewKind kind, const char *db, const char *branch);
void view_free(View *view);

/* False while writing it again would give the same, or would keep a core busy. */
bool view_is_due(const View *view);
/* A database that does not exist yet has no runs. */
bool view_write(View *view, Text *out, Error *error);

/* Refuses a file that is there, and is no database of soak's. */
bool view_check_database(const char *db, Error *error);
