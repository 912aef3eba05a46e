#include "harness/serve/server.h"

#include <ctype.h>
#include <errno.h>
#include <microhttpd.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "harness/serve/deadlines.h"
#include "harness/serve/views.h"
#include "os/thread.h"

#if MHD_VERSION < 0x00097500
#error "soak needs libmicrohttpd 0.9.75 or later"
#endif

enum { MOST_CONNECTIONS = 64, MOST_FROM_ONE_ADDRESS = 32 };
static const double SECONDS_TO_ASK = 10, SECONDS_TO_READ = 60;

#define PLAIN_TEXT "text/plain; charset=utf-8"

static const struct {
    const char *path, *type; /* a run's path goes on with UUID.html */
} ROUTES[VIEW_COUNT] = {
    [VIEW_PAGE] = {"/", "text/html; charset=utf-8"},
    [VIEW_METRICS] = {"/metrics", "text/plain; version=0.0.4; charset=utf-8"},
    [VIEW_RUN] = {"/runs/", "text/html; charset=utf-8"},
};

static const char *const HEADERS[][2] = {
    {"Connection", "close"},
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

typedef struct {
    unsigned status;
    const char *text, *header, *value;
} Refusal;

static const Refusal WRONG_HOST = {MHD_HTTP_FORBIDDEN,
                                   "Ask for localhost or 127.0.0.1. To answer to another name, "
                                   "soak serve needs a token.\n"},
                     NO_TOKEN = {MHD_HTTP_UNAUTHORIZED,
                                 "Give the token, as a bearer token or as the password.\n",
                                 "WWW-Authenticate", "Basic realm=\"soak\", charset=\"UTF-8\""},
                     WRONG_METHOD = {MHD_HTTP_METHOD_NOT_ALLOWED,
                                     "Only GET and HEAD are answered.\n", "Allow", "GET, HEAD"},
                     NOT_FOUND = {MHD_HTTP_NOT_FOUND,
                                  "There are only /, /runs/UUID.html and /metrics.\n"};

/* A view's latest answer. Its clients share it, and the last of them frees it. */
typedef struct {
    OsLock *lock;
    View *view;
    struct MHD_Response *response;
    unsigned status;
} Answer;

struct Server {
    const Access *access;
    struct MHD_Daemon *daemon;
    Deadlines *deadlines;
    Answer answers[VIEW_COUNT];
};

static OsHandle handle_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* NULL for want of memory. Queueing NULL fails, which closes the connection. */
static struct MHD_Response *response_of(const char *type, const char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return NULL;
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    return response;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, const Refusal *refusal)
{
    struct MHD_Response *response = response_of(PLAIN_TEXT, refusal->text);
    if (response && refusal->header)
        MHD_add_response_header(response, refusal->header, refusal->value);
    const enum MHD_Result result = MHD_queue_response(connection, refusal->status, response);
    MHD_destroy_response(response);
    return result;
}

static void renew(Answer *answer, const char *type)
{
    Text body = {0};
    Error error;
    const bool ok = view_write(answer->view, &body, &error);
    if (!ok)
        text_printf(&body, "soak: %s\n", error.message);
    MHD_destroy_response(answer->response);
    answer->response = response_of(ok ? type : PLAIN_TEXT, text_string(&body));
    answer->status = !ok                            ? MHD_HTTP_SERVICE_UNAVAILABLE
                     : view_lacks_run(answer->view) ? MHD_HTTP_NOT_FOUND
                                                    : MHD_HTTP_OK;
    text_free(&body);
}

static enum MHD_Result show(Server *server, struct MHD_Connection *connection, ViewKind kind,
                            const char *uuid)
{
    Answer *answer = &server->answers[kind];
    deadlines_forget(server->deadlines, handle_of(connection)); /* the client is not late */
    os_lock(answer->lock);
    view_choose_run(answer->view, uuid);
    if (!answer->response || view_is_due(answer->view))
        renew(answer, ROUTES[kind].type);
    const enum MHD_Result result = MHD_queue_response(connection, answer->status, answer->response);
    os_unlock(answer->lock);
    deadlines_set(server->deadlines, handle_of(connection), patience(SECONDS_TO_READ));
    return result;
}

static const char *bearer_token(const char *header)
{
    for (const char *scheme = "bearer "; *scheme; scheme++, header++)
        if (!header || tolower((unsigned char)*header) != *scheme)
            return NULL;
    return header + strspn(header, " ");
}

static bool has_token(const Access *access, struct MHD_Connection *connection)
{
    const char *bearer = bearer_token(header_of(connection, "Authorization"));
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    const bool has = access_is_token(access, bearer ? bearer : password);
    MHD_free(user);
    MHD_free(password);
    return has;
}

/* It answers as soon as the headers are in, so a request's body is never read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **state) // NOLINT
{
    Server *server = context;
    (void)version, (void)body, (void)body_size, (void)state;
    if (!access_allows_host(server->access, header_of(connection, "Host")))
        return refuse(connection, &WRONG_HOST);
    if (server->access->token && !has_token(server->access, connection))
        return refuse(connection, &NO_TOKEN);
    if (!string_equal(method, "GET") && !string_equal(method, "HEAD"))
        return refuse(connection, &WRONG_METHOD);
    for (ViewKind kind = 0; kind < VIEW_RUN; kind++)
        if (string_equal(path, ROUTES[kind].path))
            return show(server, connection, kind, NULL);
    if (!string_starts(path, ROUTES[VIEW_RUN].path) || !string_ends(path, ".html"))
        return refuse(connection, &NOT_FOUND);
    const char *file = path + strlen(ROUTES[VIEW_RUN].path);
    char *uuid = string_clean(file, strlen(file) - strlen(".html"));
    const enum MHD_Result result = show(server, connection, VIEW_RUN, uuid);
    free(uuid);
    return result;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    Server *server = context;
    (void)state;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        deadlines_set(server->deadlines, handle_of(connection), patience(SECONDS_TO_ASK));
    else
        deadlines_forget(server->deadlines, handle_of(connection));
}

static bool start_daemon(Server *server, OsAddress *address, Error *error)
{
    const OsHandle listener = os_listen(address);
    if (listener == OS_NO_HANDLE)
        return error_set(error, errno == EADDRNOTAVAIL ? ERROR_INPUT : ERROR_SYSTEM,
                         "cannot listen on port %u of %s: %s. Choose another with --listen.",
                         address->port, address->host, strerror(errno));
    /* With no ITC, a connection that has ended would stay open until the next one came. */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, (MHD_socket)listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_PER_IP_CONNECTION_LIMIT,
        (unsigned)MOST_FROM_ONE_ADDRESS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_END);
    return server->daemon ||
           error_system(error, "cannot start the server: %s. Raise ulimit -n and ulimit -u.",
                        strerror(errno));
}

Server *server_start(Access *access, const char *db, const char *branch, Error *error)
{
    if (!view_check_database(db, error))
        return NULL;
    Server *server = memory_new(1, sizeof *server);
    *server = (Server){access, .deadlines = deadlines_new()};
    for (ViewKind kind = 0; kind < VIEW_COUNT; kind++)
        server->answers[kind] = (Answer){os_lock_new(), view_new(kind, db, branch)};
    if (start_daemon(server, &access->address, error))
        return server;
    server_stop(server);
    return NULL;
}

void server_tend(Server *server)
{
    deadlines_enforce(server->deadlines);
}

void server_stop(Server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    for (Answer *answer = server->answers; answer < server->answers + VIEW_COUNT; answer++) {
        MHD_destroy_response(answer->response);
        view_free(answer->view);
        os_lock_free(answer->lock);
    }
    deadlines_free(server->deadlines);
    free(server);
}
