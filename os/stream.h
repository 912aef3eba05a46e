/* Pipes, terminals and other streams of bytes, and waiting for them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef intptr_t OsHandle;
enum { OS_NO_HANDLE = -1 };

typedef enum { OS_INPUT, OS_OUTPUT, OS_ERRORS, OS_STREAMS } OsStream;

OsHandle os_standard(OsStream stream);
/* Sets it to OS_NO_HANDLE. A standard stream stays open. */
void os_close(OsHandle *handle);

typedef struct {
    OsHandle handle; /* OS_NO_HANDLE is never ready */
    bool to_write;
    bool ready; /* the answer */
} OsWait;

/* Sleeps until one is ready or the time, which may be INFINITY, is up. Tells whether one is. */
bool os_wait(OsWait *waits, size_t count, double seconds);

/* What os_read and os_write give where they moved no bytes. */
enum { OS_NOT_NOW = 0, OS_CLOSED = -1, OS_FAILED = -2 };

/* Neither waits for the other end, and either may move fewer bytes than asked. Writing to a pipe
 * with no reader also sends soak OS_SIGNAL_BROKEN_PIPE. */
int64_t os_read(OsHandle handle, void *bytes, size_t size);
int64_t os_write(OsHandle handle, const void *bytes, size_t size);
bool os_reader_has_left(void); /* whether that is why stdio's last write failed */

/* A way for a child's output to reach soak. */
typedef struct {
    OsHandle reader, writer;
} OsPipe;

bool os_pipe_open(OsPipe *ends);
/* A pipe that the writer takes for a terminal, of the same size as `like` if that is one. Bytes
 * arrive as they were written. A system that lacks these gives a plain pipe. */
bool os_pipe_open_terminal(OsPipe *ends, OsHandle like);
bool os_same_destination(OsHandle a, OsHandle b);

bool os_is_terminal(OsHandle handle);
size_t os_terminal_width(OsHandle terminal); /* 0 if unknown */
bool os_terminal_is_ours(OsHandle terminal); /* soak is not in its background */

typedef struct OsTerminalModes OsTerminalModes;

/* Of the keyboard; NULL unless soak has it. The caller frees them. */
OsTerminalModes *os_terminal_save(void);
void os_terminal_restore(const OsTerminalModes *modes);
