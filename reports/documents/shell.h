/* What surrounds a page's content: its head, its style and its script. */
#pragma once

#include "base/text.h"

typedef enum {
    SHELL_ALONE,  /* its style and script are inline */
    SHELL_LIVE,   /* the same, and it keeps itself current */
    SHELL_SHARED, /* they are page.css and page.js, beside it */
} Shell;

void shell_write(Text *out, const char *title, Text *body, Shell shell); /* frees the body */
void shell_add_style(Text *out);
void shell_add_script(Text *out);
