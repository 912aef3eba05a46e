#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/serve/server.h"
#include "harness/upload/credential.h"
#include "reports/documents/json.h"

static const double TEND_SECONDS = 0.25;

/* Leaves it NULL if there is none. */
static bool find_token(const char *path, char **token, Error *error)
{
    if (!path)
        *token = credential_of_variable("SOAK_SERVE_TOKEN");
    else if (!credential_read_token(path, token, error))
        return false;
    else if (!*token)
        return error_input(error, "%s holds no token. Make one: openssl rand -hex 32", path);
    return credential_check_token(*token, error);
}

static void announce(const Options *options, const OsAddress *address)
{
    char *url = string_printf(strchr(address->host, ':') ? "http://[%s]:%u/" : "http://%s:%u/",
                              address->host, address->port);
    Text text = {0};
    if (options->json)
        json_write(&text,
                   json_document("listening", json_pack("{ss ss si}", "url", url, "host",
                                                        address->host, "port", address->port)));
    else
        text_printf(&text, "Serving %s at %s and %smetrics\n", options->db, url, url);
    results_print_text(&text);
    free(url);
}

static bool is_told_to_stop(OsHandle signals)
{
    for (OsCaught caught; os_signals_next(signals, &caught);)
        if (!caught.ignored &&
            (caught.signal == OS_SIGNAL_INTERRUPT || caught.signal == OS_SIGNAL_TERMINATE ||
             caught.signal == OS_SIGNAL_QUIT || caught.signal == OS_SIGNAL_HANG_UP))
            return true;
    return false;
}

/* Signals are caught first, so that the server's threads take none. They are released before it
 * stops, so that a second Ctrl-C need not wait for a page. */
static bool serve(const Options *options, Access *access, Error *error)
{
    OsHandle signals;
    if (!os_signals_catch(&signals, error))
        return false;
    Server *server = server_start(access, options->db, options->branch, error);
    const bool ok = server != NULL;
    if (ok)
        announce(options, &access->address);
    while (ok && !is_told_to_stop(signals)) {
        os_wait(&(OsWait){signals}, 1, TEND_SECONDS);
        server_tend(server);
    }
    os_signals_release(&signals);
    server_stop(server);
    return ok;
}

bool command_serve(const Options *options, Result *result)
{
    char *token = NULL;
    Access access;
    const bool ok = find_token(options->token_file, &token, &result->error) &&
                    access_plan(&access, options->listen, token, &result->error) &&
                    serve(options, &access, &result->error);
    free(token);
    return ok;
}
