/* What an OsHandle points to. Windows can wait for events and processes but not for streams, so
 * each kind of stream keeps an event in step with itself. */
#pragma once

#include "os/windows/win32.h"

typedef struct Handle Handle;

/* Any of these may be NULL. */
typedef struct {
    void (*arm)(Handle *handle); /* before each wait */
    int64_t (*read)(Handle *handle, void *bytes, size_t size);
    int64_t (*write)(Handle *handle, const void *bytes, size_t size);
    void (*close)(Handle *handle); /* frees it too */
} HandleKind;

/* The first member of each kind's own struct. */
struct Handle {
    const HandleKind *kind;
    HANDLE raw;   /* what a child would inherit */
    HANDLE ready; /* signalled while os_wait should return */
};

static inline Handle *handle_of(OsHandle handle)
{
    return handle == OS_NO_HANDLE ? NULL : (Handle *)handle; // NOLINT(performance-no-int-to-ptr)
}

/* An event that stays signalled until it is reset. */
static inline HANDLE event_new(bool signalled)
{
    return CreateEventW(NULL, TRUE, signalled, NULL);
}

enum { PIPE_BYTES = 1 << 16 };

/* A name that no other pipe has. The caller frees it. */
char *pipe_name(const char *purpose);
/* An overlapped instance of a named pipe, for this machine's processes alone. A writer waits
 * once `room` bytes are unread. */
HANDLE pipe_instance(const char *name, DWORD access, DWORD room);
/* As handle_adopt, for the reading end of an overlapped pipe. */
OsHandle pipe_adopt(HANDLE raw);

OsHandle channel_open(const char *name);
void signals_post_broken_pipe(void);
