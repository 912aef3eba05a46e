#include "reports/documents/folder.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "os/file.h"
#include "reports/documents/json.h"
#include "reports/documents/report.h"
#include "reports/documents/shell.h"
#include "reports/plot/plot.h"
#include "reports/text/words.h"

static void write_json(Text *out, const Report *report)
{
    json_write(out, json_of_runs(report->runs));
}

static const struct {
    const char *file;
    void (*write)(Text *out, const Report *report);
} FORMATS[] = {
    {"report.json", write_json},
    {"report.md", markdown_write},
    {"junit.xml", junit_write},
    {"index.html", html_write},
};

bool report_prepare_folder(const char *folder, Error *error)
{
    return (os_folder_make(folder) && os_can_write(folder)) ||
           error_system(error, "cannot write a report into %s: %s. Name another folder.", folder,
                        strerror(errno));
}

static bool save(const char *folder, const char *name, const char *suffix, const Text *content,
                 Error *error)
{
    char *path = string_printf("%s/%s%s", folder, name, suffix);
    const bool ok = os_file_replace(path, content) ||
                    error_system(error, "cannot write %s: %s. 'soak report' can make it again.",
                                 path, strerror(errno));
    free(path);
    return ok;
}

/* A merged database may hold any text as a UUID, and that must name no other file. */
static size_t uuid_length(const char *name)
{
    return strspn(name, "0123456789abcdef-");
}

bool report_write_run(const RunPage *content, const char *folder, Error *error)
{
    const char *uuid = content->run->uuid;
    if (uuid[uuid_length(uuid)])
        return true;
    char *runs = string_printf("%s/runs", folder);
    Text page = {0};
    run_page_write(&page, content, false);
    const bool ok = (os_file_facts(runs).kind == OS_FOLDER || report_prepare_folder(runs, error)) &&
                    save(runs, uuid, ".html", &page, error);
    text_free(&page);
    free(runs);
    return ok;
}

/* A page that is opened as a file may load a script, but cannot ask whether a file is there. */
static void write_list(Text *out, const char *runs)
{
    Strings names = {0};
    os_folder_list(runs, &names);
    text_add(out, "document.documentElement.dataset.runs = `\n");
    for (size_t i = 0; i < names.count; i++)
        if (string_equal(names.items[i] + uuid_length(names.items[i]), ".html"))
            text_printf(out, "%s\n", names.items[i]);
    text_add(out, "`;\n");
    strings_free(&names);
}

bool report_finish_runs(const char *folder, Error *error)
{
    char *runs = string_printf("%s/runs", folder);
    Text style = {0}, script = {0}, list = {0};
    shell_add_style(&style);
    shell_add_script(&script);
    write_list(&list, runs);
    const bool ok =
        report_prepare_folder(runs, error) && save(runs, "page", ".css", &style, error) &&
        save(runs, "page", ".js", &script, error) && save(runs, "list", ".js", &list, error);
    text_free(&style);
    text_free(&script);
    text_free(&list);
    free(runs);
    return ok;
}

static char *file_name_of(const Run *run, size_t position, bool of_scenario, const Chart *chart)
{
    char *title = of_scenario ? string_copy(run->plan.name) : words_of(words_title, run);
    char *words = string_printf("%zu %.60s %.60s", position + 1, title, chart->title);
    Text name = {0};
    for (const char *c = words; *c; c++)
        if (isalnum((unsigned char)*c) || !string_ends(text_string(&name), "-"))
            text_add_char(&name, isalnum((unsigned char)*c) ? *c : '-');
    free(words);
    free(title);
    return text_take(&name);
}

/* Takes the charts, which are those of `run` or, `of_scenario`, of its scenario. */
static void add_pictures(Report *report, Charts *all, Charts charts, const Run *run,
                         bool of_scenario)
{
    const size_t position = (size_t)(run - report->runs->items);
    for (const Chart *chart = charts.items; chart < charts.items + charts.count; chart++) {
        APPEND(report->pictures, report->picture_count,
               (Picture){of_scenario ? NULL : run, run->plan.name,
                         file_name_of(run, position, of_scenario, chart),
                         string_copy(chart->title)});
        APPEND(all->items, all->count, *chart);
    }
    free(charts.items);
}

/* The plots of the run at this position of the order, and of its scenario if it opens that. */
static bool draw(Report *report, size_t position, const char *folder, Error *error)
{
    const Run *run = report->order[position];
    const size_t first = report->picture_count;
    Charts charts = {0};
    add_pictures(report, &charts, charts_of_run(run), run, false);
    if (report_opens_scenario(report, position))
        add_pictures(report, &charts, charts_of_scenario(report->runs, report->nights, run), run,
                     true);
    PlotFiles *files = memory_new(charts.count, sizeof *files);
    if (!plot_draw_files(&charts, files, &report->no_plots))
        report_drop_pictures(report, first);
    bool ok = true;
    for (size_t i = first; ok && i < report->picture_count; i++)
        ok = save(folder, report->pictures[i].name, ".svg", &files[i - first].svg, error) &&
             save(folder, report->pictures[i].name, ".png", &files[i - first].png, error);
    for (size_t i = 0; i < charts.count; i++) {
        text_free(&files[i].svg);
        text_free(&files[i].png);
    }
    free(files);
    charts_free(&charts);
    return ok;
}

bool report_write(const Runs *runs, const Runs *history, const char *folder, Error *no_plots,
                  Error *error)
{
    Report report = report_of(runs, history);
    bool ok = report_prepare_folder(folder, error);
    for (size_t i = 0; ok && !report.no_plots.kind && i < runs->count; i++)
        ok = draw(&report, i, folder, error);
    for (size_t i = 0; ok && i < COUNT_OF(FORMATS); i++) {
        Text content = {0};
        FORMATS[i].write(&content, &report);
        ok = save(folder, FORMATS[i].file, "", &content, error);
        text_free(&content);
    }
    *no_plots = report.no_plots;
    report_free(&report);
    return ok;
}
