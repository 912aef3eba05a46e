/* Windows' way of attaching runs code inside the JVM, so it is left out. */
#include "os/jvm.h"

OsJvmAnswer os_jvm_ask(OsJvmDoor *door, const OsProcess *process, OsJvmRequest *request)
{
    (void)door, (void)process, (void)request;
    return OS_JVM_REFUSED;
}

void os_jvm_door_close(OsJvmDoor *door)
{
    (void)door;
}
