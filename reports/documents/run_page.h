/* The page that each run has to itself, at runs/UUID.html, in a report's folder or on the server.
 */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

typedef struct {
    const Run *run;       /* with its samples */
    const Run *last_good; /* the same, if the run is worse; else NULL */
    const Runs *nights;   /* as in a Report */
    const Runs *beside;   /* the runs to plot with it and with its past; NULL for no such plots */
} RunPage;

/* A served page needs no other file, and keeps itself current while its run goes on. */
void run_page_write(Text *out, const RunPage *content, bool is_served);
void run_page_write_absent(Text *out, const char *uuid); /* for the server */
