#include "harness/store/identity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/record/versions.h"
#include "base/text.h"
#include "base/version.h"
#include "os/os.h"
#include "os/package.h"

/* A recorder out of sight, on another host or in another container, samples far more often. */
static const double LONGEST_SILENCE_SECONDS = 600;

void identity_stamp(Run *run)
{
    uint8_t bytes[16];
    os_random(bytes, sizeof bytes);
    bytes[6] = (uint8_t)((bytes[6] & 0x0F) | 0x40); /* version 4 */
    bytes[8] = (uint8_t)((bytes[8] & 0x3F) | 0x80);
    char *out = run->uuid;
    for (size_t i = 0; i < sizeof bytes; i++)
        out += snprintf(out, 4, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", bytes[i]);
    run->recording.started = floor(1000 * os_unix_seconds()) / 1000;
    pairs_set(&run->recording.environment, "soak", SOAK_VERSION);
}

char *identity_recorder(void)
{
    OsProcess self;
    os_process_find(os_self_pid(), &self);
    char *space = os_machine_pid_space();
    char *recorder = string_printf("%s %d %llu", space, self.pid, (unsigned long long)self.started);
    free(space);
    return recorder;
}

void identity_claim(Run *run)
{
    run->recording.recorder = identity_recorder();
    os_machine_describe(&run->recording.environment);
    char *distribution = os_distribution();
    if (distribution)
        pairs_take(&run->recording.environment, VERSION_OF_DISTRIBUTION, distribution);
}

/* What follows the pid space in the name of a recorder that is in sight. Otherwise NULL. */
static const char *process_of(const Run *run)
{
    char *space = os_machine_pid_space();
    const size_t length = strlen(space);
    const bool in_sight = run->recording.recorder &&
                          string_starts(run->recording.recorder, space) &&
                          run->recording.recorder[length] == ' ';
    free(space);
    return in_sight ? run->recording.recorder + length : NULL;
}

bool identity_is_abandoned(const Run *run)
{
    const char *named = process_of(run);
    if (!named)
        return os_unix_seconds() >
               run->recording.started + run->recording.seconds + LONGEST_SILENCE_SECONDS;
    char *rest;
    OsProcess process;
    return !os_process_find((OsPid)strtol(named, &rest, 10), &process) || process.zombie ||
           process.started != strtoull(rest, NULL, 10);
}

bool identity_is_of_another_live_soak(const Run *run)
{
    char *self = identity_recorder();
    const bool is_another = process_of(run) && !string_equal(run->recording.recorder, self);
    free(self);
    return is_another && !identity_is_abandoned(run);
}
