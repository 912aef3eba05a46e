/* Gives a command to a HotSpot JVM, as `jcmd` does. */
#pragma once

#include "os/process.h"

/* Starts as {0}. */
typedef struct {
    char *knock;  /* the file that asks the JVM to listen, while it is there */
    char *socket; /* that it then makes, and leaves behind if it is killed */
    double knocked_at;
    bool has_knocked;
    bool was_opened; /* by the knock */
} OsJvmDoor;

typedef enum {
    OS_JVM_DONE,
    OS_JVM_NOT_YET, /* it has been asked to listen, so try again soon */
    OS_JVM_SLOW,    /* it has the command, and has not finished it in time */
    OS_JVM_REFUSED,
} OsJvmAnswer;

typedef struct {
    const char *operation, *arguments[3];
    double seconds;  /* to wait for the answer */
    char reply[256]; /* its start */
} OsJvmRequest;

/* The JVM must have started, and must say that it can be attached to. */
OsJvmAnswer os_jvm_ask(OsJvmDoor *door, const OsProcess *process, OsJvmRequest *request);
/* Takes away the socket, if the JVM made that for soak. From JDK 14 on, it makes another when
 * asked. */
void os_jvm_door_remove(OsJvmDoor *door, const OsProcess *process);
void os_jvm_door_close(OsJvmDoor *door);
