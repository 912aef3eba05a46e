/* Has a running JVM load the agent, through its attach socket. */
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/jvm/counters.h"
#include "harness/runtimes/runtimes.h"
#include "os/clock.h"
#include "os/entry.h"
#include "os/file.h"
#include "os/jvm.h"

static const double POLL_SECONDS = 0.02, ANSWER_SECONDS = 30;

/* One that takes no commands would print its threads at the signal. */
static bool may_be_asked(const OsProcess *process)
{
    static uint8_t bytes[JVM_COUNTERS_BYTES];
    JvmCounters counters;
    OsHandle file = os_process_open_jvm_counters(process);
    const bool is_known = os_file_read_at(file, 0, bytes, sizeof bytes) &&
                          jvm_counters_parse(bytes, sizeof bytes, &counters);
    os_close(&file);
    return !is_known || (counters.has_started && counters.takes_commands);
}

static OsJvmAnswer load(OsJvmDoor *door, const Entrance *entrance, const char *library,
                        OsJvmRequest *request)
{
    *request = (OsJvmRequest){"load", {library, "true", entrance->invitation}, ANSWER_SECONDS};
    OsJvmAnswer answer;
    while ((answer = os_jvm_ask(door, &entrance->process, request)) == OS_JVM_NOT_YET)
        os_sleep(POLL_SECONDS);
    return answer == OS_JVM_DONE && !strstr(request->reply, "return code: 0") ? OS_JVM_REFUSED
                                                                              : answer;
}

static const char *obstacle_in(const char *reply)
{
    if (strstr(reply, "EnableDynamicAgentLoading"))
        return "its JVM takes no agent while it runs. Start it with -XX:+EnableDynamicAgentLoading";
    if (strstr(reply, "return code: -5")) /* JNI_EEXIST */
        return "another soak is in it";
    return *reply ? "its JVM could not load the agent, which needs Java 17, glibc, and a /tmp that "
                    "allows code"
                  : "its JVM does not take commands from outside";
}

/* The library of an earlier visit is still there, and is used again. */
static const char *enter(const Entrance *entrance)
{
    if (!may_be_asked(&entrance->process))
        return obstacle_in("");
    const char *file = JVM_AGENT_FILE;
    char *known = os_process_deleted_library(&entrance->process, file),
         *fresh = os_path_within(entrance->probes, file);
    OsJvmDoor door = {0};
    OsJvmRequest request = {0};
    OsJvmAnswer answer = known ? load(&door, entrance, known, &request) : OS_JVM_REFUSED;
    if (answer == OS_JVM_REFUSED && !strstr(request.reply, "return code"))
        answer = load(&door, entrance, fresh, &request);
    if (answer == OS_JVM_DONE)
        os_jvm_door_remove(&door, &entrance->process);
    os_jvm_door_close(&door);
    free(fresh);
    free(known);
    return answer == OS_JVM_REFUSED ? obstacle_in(request.reply) : NULL;
}

const Attacher JVM_ATTACHER = {
    "soak has it load an agent, through its attach socket. From Java 21 on, it prints a warning of "
    "that.",
    " Collections are forced, for 2% of the time at most, and no more after one of over a second.",
    .dumps = true, enter};
