/* What a probe is told as it enters a running program, in place of the environment's variables:
 * "PID HEAP SITES FOLDER". PID is the process's id as soak sees it, the next two are 0 or 1, and
 * the last is the folder of tables. node/probe/attach.cjs reads the same.
 *
 * The probe stays only while soak keeps renewing a file in that folder. */
#pragma once

#include <stdbool.h>

#define INVITATION_LEASE ".lease"

enum { LEASE_SECONDS = 30, LONGEST_FOLDER = 400 };

typedef struct {
    int pid;
    bool heap, sites;
    char folder[LONGEST_FOLDER];
} Invitation;

bool invitation_read(const char *text, Invitation *invitation);
bool invitation_has_lapsed(const Invitation *invitation);
