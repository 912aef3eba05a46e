/* SIGUSR1 has Node.js open its inspector on a port. The probe is loaded through that, and the port
 * is closed again at once. The port may not be the one that its options name, and a program in a
 * long native call opens it late. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/node/inspector.h"
#include "harness/runtimes/runtimes.h"
#include "os/clock.h"
#include "os/entry.h"

enum { USUAL_PORT = 9229, MOST_SIGNALS = 4 };
static const double POLL_SECONDS = 0.005, SLOW_POLL_SECONDS = 0.2, CLOSING_SECONDS = 1;
/* For another program to let go of the port, for one signal to act, and for an earlier probe to
 * leave. */
static const double PORT_SECONDS = 10, SIGNAL_SECONDS = 2, LEAVING_SECONDS = 5;
static const double LONGEST_NATIVE_CALL_SECONDS = 600;

typedef struct {
    OsListener *items;
    size_t count;
} Listeners;

static Listeners known;    /* the program's own, which are no inspector of soak's opening */
static bool port_may_open; /* a signal was sent, and not yet acted on */

static Listeners listeners_of(const OsProcess *process)
{
    Listeners listeners;
    listeners.count = os_process_listeners(process, &listeners.items);
    return listeners;
}

static const OsListener *find_port(Listeners listeners, uint16_t port)
{
    for (size_t i = 0; i < listeners.count; i++)
        if (listeners.items[i].port == port)
            return &listeners.items[i];
    return NULL;
}

/* Whether something listens there: the process itself, or with `own` false another. */
static bool is_open(const OsProcess *process, uint16_t port, bool own)
{
    const Listeners listeners = listeners_of(process);
    const OsListener *listener = find_port(listeners, port);
    const bool is_so = listener && listener->is_own == own;
    free(listeners.items);
    return is_so;
}

static bool is_alive(const OsProcess *process)
{
    OsProcess now;
    return os_process_find(process->pid, &now) && now.started == process->started && !now.zombie;
}

/* The inspector's port, or 0 if it is set to be open to others, or to any port. A cluster gives
 * each of its workers one. */
static uint16_t port_in(const char *options, uint16_t otherwise)
{
    const char *given = NULL;
    for (const char *at = options; at && (at = strstr(at, "--inspect")); at++)
        given = string_starts(at, "--inspect-publish") ? given : at;
    if (!given)
        return otherwise;
    const char *digits = given + strlen("--inspect-port=");
    if (!string_starts(given, "--inspect-port") ||
        !strchr(" ", digits[strspn(digits, "0123456789")]))
        return 0;
    return (uint16_t)strtoul(digits, NULL, 10);
}

static uint16_t port_of(const OsProcess *process)
{
    char *words = os_process_command_line(process->pid),
         *options = os_process_variable(process, "NODE_OPTIONS");
    const uint16_t port = port_in(words, port_in(options, USUAL_PORT));
    free(options);
    free(words);
    return port;
}

/* The inspector's port if that has opened, with a connection to it; else 0. */
static uint16_t find_inspector(const OsProcess *process, OsHandle *connection)
{
    const Listeners now = listeners_of(process);
    uint16_t port = 0;
    for (const OsListener *each = now.items; each < now.items + now.count && !port; each++) {
        if (!each->is_own || find_port(known, each->port))
            continue;
        *connection = inspector_connect(process, each->port);
        port = *connection != OS_NO_HANDLE ? each->port : 0;
        if (!port)
            APPEND(known.items, known.count, *each);
    }
    free(now.items);
    return port;
}

/* A program that is back in its event loop has heard the signal. Until then the port may still
 * open. */
static uint16_t await_inspector(const OsProcess *process, double seconds, OsHandle *connection)
{
    const double began = os_seconds();
    for (double age = 0; port_may_open && age < seconds; age = os_seconds() - began) {
        const bool has_heard =
            (age > SIGNAL_SECONDS / 2 && os_process_awaits_events(process)) || !is_alive(process);
        const uint16_t port = find_inspector(process, connection);
        port_may_open = !port && !has_heard;
        if (port)
            return port;
        os_sleep(age < SIGNAL_SECONDS ? POLL_SECONDS : SLOW_POLL_SECONDS);
    }
    return 0;
}

static const char *send_signal(const OsProcess *process, uint16_t port)
{
    for (const double end = os_seconds() + PORT_SECONDS; is_open(process, port, false);
         os_sleep(POLL_SECONDS))
        if (os_seconds() > end)
            return "another program has its inspector's port. End that, and attach again";
    const Listeners all = listeners_of(process);
    known.count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_own)
            APPEND(known.items, known.count, all.items[i]);
    free(all.items);
    port_may_open = os_process_signal(process, OS_SIGNAL_USER_1);
    return port_may_open ? NULL : "it does not catch SIGUSR1, so its inspector cannot be opened";
}

static char *load_probe(OsHandle connection, const Entrance *entrance)
{
    json_t *arguments = json_pack("[s+ s]", entrance->probes, "/attach.cjs", entrance->invitation);
    char *list = json_dumps(arguments, 0),
         *expression = string_printf("(([file, text]) => require(file).attach(text))(%s)", list);
    char *answer = inspector_evaluate(connection, expression, INFINITY);
    for (const double end = os_seconds() + LEAVING_SECONDS;
         string_equal(answer, "another soak is in it") && os_seconds() < end;) {
        os_sleep(SLOW_POLL_SECONDS);
        free(answer);
        answer = inspector_evaluate(connection, expression, INFINITY);
    }
    free(expression);
    free(list);
    json_decref(arguments);
    return answer;
}

static void close_inspector(const OsProcess *process, uint16_t port, OsHandle connection)
{
    for (int tries = 0; tries < MOST_SIGNALS && is_open(process, port, true); tries++) {
        if (connection == OS_NO_HANDLE)
            connection = inspector_connect(process, port);
        free(inspector_evaluate(connection, "process._debugEnd()", INFINITY));
        for (const double end = os_seconds() + CLOSING_SECONDS;
             is_open(process, port, true) && os_seconds() < end;)
            os_sleep(POLL_SECONDS);
        os_close(&connection);
    }
}

static const char *enter(const Entrance *entrance)
{
    static char *answer;
    const OsProcess *process = &entrance->process;
    const uint16_t usual = port_of(process);
    if (!usual || is_open(process, usual, true))
        return "it is open to a debugger, or is set to be. Start it without --inspect";
    OsHandle trial = os_process_dial(process, 0);
    if (trial == OS_NO_HANDLE)
        return "soak may not join its network. Run it as root, with CAP_SYS_ADMIN";
    os_close(&trial);
    OsHandle connection = OS_NO_HANDLE;
    uint16_t port = 0;
    /* If another program takes the port first, the signal is lost, and is sent again. */
    for (int signals = 0; !port && signals < MOST_SIGNALS &&
                          (!signals || (!port_may_open && is_open(process, usual, false)));
         signals++) {
        const char *obstacle = send_signal(process, usual);
        if (obstacle)
            return obstacle;
        port = await_inspector(process, 2 * SIGNAL_SECONDS, &connection);
    }
    if (!port)
        return "SIGUSR1 did not open its inspector. It may have a handler of its own, be in a long "
               "native call, or have that open already. Start it under 'soak watch --sites'";
    answer = load_probe(connection, entrance);
    close_inspector(process, port, connection);
    return !answer ? "its Node.js would not load the probe" : *answer ? answer : NULL;
}

static void close_if_it_opens(const Entrance *entrance)
{
    OsHandle connection = OS_NO_HANDLE;
    const uint16_t port =
        await_inspector(&entrance->process, LONGEST_NATIVE_CALL_SECONDS, &connection);
    if (port)
        close_inspector(&entrance->process, port, connection);
}

const Attacher NODE_ATTACHER = {
    "soak sends it SIGUSR1, so its own handler for that may run. Its inspector then listens on "
    "loopback, and says so in its log, for the moment that it takes to load the probe.",
    " Collections are forced, for 2% of the time at most, and none that should take over a second.",
    .dumps = true, enter, .after_failure = close_if_it_opens};
