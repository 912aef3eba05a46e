#include "reports/documents/run_page.h"

#include <stdint.h>
#include <stdlib.h>

#include "reports/documents/against.h"
#include "reports/documents/shell.h"
#include "reports/documents/template.h"
#include "reports/text/overview.h"
#include "reports/text/words.h"

void run_page_write(Text *out, const RunPage *content, bool is_served)
{
    const Run *run = content->run;
    Page page = {"../", content->nights, SIZE_MAX};
    Text body = {0}, card = {0}, against = {0}, plots = {0};
    card_write(&card, &page, run);
    if (content->last_good)
        against_write(&against, &page, run, content->last_good);
    if (content->beside)
        card_add_plots(&plots, &page, charts_of_scenario(content->beside, content->nights, run),
                       run, false);
    char *title = string_printf("%s, %s", page_say(&page, words_title, run),
                                page_say(&page, words_commit, run));
    FILL(&body, "run page", {"home", is_served ? NULL : "index.html"}, {"heading", title},
         {"card", .markup = &card}, {"against", .markup = &against}, {"plots", .markup = &plots});
    const bool is_running = run->recording.ended == ENDED_RUNNING;
    shell_write(out, title, &body,
                !is_served   ? SHELL_SHARED
                : is_running ? SHELL_LIVE
                             : SHELL_ALONE);
    free(title);
    strings_free(&page.words);
}

void run_page_write_absent(Text *out, const char *uuid)
{
    Text body = {0};
    FILL(&body, "absent run", {"uuid", uuid});
    shell_write(out, "No such run", &body, SHELL_ALONE);
}
