#include "reports/documents/shell.h"

#include "base/embed.h"
#include "base/memory.h"
#include "reports/documents/template.h"

EMBED(PAGE_STYLE, "reports/documents/page.css");
EMBED(NOTICE_SCRIPT, "reports/documents/script/notice.js");
EMBED(READINGS_SCRIPT, "reports/documents/script/readings.js");
EMBED(FLAME_SCRIPT, "reports/documents/script/flame.js");
EMBED(FILTER_SCRIPT, "reports/documents/script/filter.js");
EMBED(LINKS_SCRIPT, "reports/documents/script/links.js");
EMBED(MORPH_SCRIPT, "reports/documents/script/morph.js");
EMBED(LIVE_SCRIPT, "reports/documents/script/live.js");

void shell_add_style(Text *out)
{
    text_add(out, PAGE_STYLE);
}

void shell_add_script(Text *out)
{
    const char *const files[] = {NOTICE_SCRIPT, READINGS_SCRIPT, FLAME_SCRIPT, FILTER_SCRIPT,
                                 LINKS_SCRIPT};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        text_add(out, files[i]);
}

void shell_write(Text *out, const char *title, Text *body, Shell shell)
{
    Text head = {0}, style = {0}, script = {0};
    if (shell != SHELL_SHARED) {
        shell_add_style(&style);
        shell_add_script(&script);
    }
    if (shell == SHELL_LIVE) {
        text_add(&script, MORPH_SCRIPT);
        text_add(&script, LIVE_SCRIPT);
        FILL(&head, "live", {0});
    }
    FILL(&head, shell == SHELL_SHARED ? "shared head" : "inline head", {"style", .markup = &style},
         {"script", .markup = &script});
    FILL(out, "page", {"title", title}, {"head", .markup = &head}, {"body", .markup = body},
         {"live", shell == SHELL_LIVE ? " data-live" : NULL});
}
