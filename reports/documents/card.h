/* One run's part of a page: its verdict, plots, sites, series and environment. */
#pragma once

#include "reports/plot/chart.h"

/* What the cards of one page share. */
typedef struct {
    const char *root;      /* from the page to the report's folder: "" or "../" */
    const Runs *nights;    /* the earlier runs that it can link to */
    size_t room_for_plots; /* in bytes. Once it is used up, a link takes the place of plots */
    Strings words;         /* the caller frees them once the page is written */
} Page;

/* The sentence that `write` gives for a run, which the page keeps. */
const char *page_say(Page *page, void (*write)(Text *, const Run *), const Run *run);

void card_write(Text *out, Page *page, const Run *run);
/* Takes the charts, which are on this run's own page too. */
void card_add_plots(Text *out, Page *page, Charts charts, const Run *run, bool is_of_run);
/* For a run that is worse: links to its comparison, its last good run and its first worse one. */
void card_add_links(Text *out, Page *page, const Run *run);
