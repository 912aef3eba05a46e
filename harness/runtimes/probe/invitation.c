#include "harness/runtimes/probe/invitation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

bool invitation_read(const char *text, Invitation *invitation)
{
    char *rest = NULL;
    const long pid = text ? strtol(text, &rest, 10) : 0;
    const size_t flags = strlen(" 0 0 ");
    if (pid <= 0 || strlen(rest) <= flags || strlen(rest + flags) >= LONGEST_FOLDER)
        return false;
    *invitation = (Invitation){(int)pid, rest[1] == '1', rest[3] == '1'};
    stpcpy(invitation->folder, rest + flags);
    return true;
}

bool invitation_has_lapsed(const Invitation *invitation)
{
    char path[LONGEST_FOLDER + sizeof INVITATION_LEASE + 1];
    struct stat about;
    snprintf(path, sizeof path, "%s/%s", invitation->folder, INVITATION_LEASE);
    return stat(path, &about) != 0 || time(NULL) - about.st_mtime > LEASE_SECONDS;
}
