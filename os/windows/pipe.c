/* Pipes that soak reads. An anonymous pipe cannot be waited for, so these are named. A read of no
 * bytes is kept under way, which ends when there is something to read and takes none of it. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/self.h"
#include "os/windows/handle.h"

typedef struct {
    Handle handle;
    OVERLAPPED notice;
    bool is_armed;
} Pipe;

static void disarm(Pipe *pipe)
{
    DWORD length;
    if (!pipe->is_armed)
        return;
    CancelIoEx(pipe->handle.raw, &pipe->notice);
    GetOverlappedResult(pipe->handle.raw, &pipe->notice, &length, TRUE);
    pipe->is_armed = false;
}

static void arm(Handle *handle)
{
    static char nothing;
    Pipe *pipe = (Pipe *)handle;
    if (pipe->is_armed && !HasOverlappedIoCompleted(&pipe->notice))
        return;
    disarm(pipe);
    pipe->notice = (OVERLAPPED){.hEvent = handle->ready};
    pipe->is_armed = !ReadFile(handle->raw, &nothing, 0, NULL, &pipe->notice) &&
                     GetLastError() == ERROR_IO_PENDING;
    if (!pipe->is_armed)
        SetEvent(handle->ready);
}

static int64_t read_pipe(Handle *handle, void *bytes, size_t size)
{
    DWORD length;
    if (!PeekNamedPipe(handle->raw, NULL, 0, NULL, &length, NULL))
        return OS_CLOSED;
    if (!length)
        return OS_NOT_NOW;
    disarm((Pipe *)handle);
    OVERLAPPED reading = {.hEvent = handle->ready};
    const bool begun = ReadFile(handle->raw, bytes, (DWORD)MIN_OF(size, length), NULL, &reading) ||
                       GetLastError() == ERROR_IO_PENDING;
    return begun && GetOverlappedResult(handle->raw, &reading, &length, TRUE) ? (int64_t)length
                                                                              : OS_CLOSED;
}

static void close_pipe(Handle *handle)
{
    disarm((Pipe *)handle);
    CloseHandle(handle->raw);
    CloseHandle(handle->ready);
    free(handle);
}

OsHandle pipe_adopt(HANDLE raw)
{
    static const HandleKind KIND = {arm, read_pipe, NULL, close_pipe};
    if (raw == INVALID_HANDLE_VALUE)
        return handle_adopt(raw);
    Pipe *pipe = memory_new(1, sizeof *pipe);
    pipe->handle = (Handle){&KIND, raw, event_new(false)};
    return (OsHandle)pipe;
}

char *pipe_name(const char *purpose)
{
    uint64_t unique[2];
    os_random(unique, sizeof unique);
    return string_printf("\\\\.\\pipe\\%s-%016" PRIx64 "%016" PRIx64, purpose, unique[0],
                         unique[1]);
}

HANDLE pipe_instance(const char *name, DWORD access, DWORD room)
{
    return CreateNamedPipeA(name, access | FILE_FLAG_OVERLAPPED, PIPE_REJECT_REMOTE_CLIENTS,
                            PIPE_UNLIMITED_INSTANCES, PIPE_BYTES, room, 0, NULL);
}

/* Runtimes ask about their streams, so the writer has the right to read attributes too. */
bool os_pipe_open(OsPipe *ends)
{
    char *name = pipe_name("soak-output");
    ends->reader = pipe_adopt(
        pipe_instance(name, PIPE_ACCESS_INBOUND | FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_BYTES));
    ends->writer = handle_adopt(
        CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL));
    free(name);
    return ends->reader != OS_NO_HANDLE && ends->writer != OS_NO_HANDLE;
}

/* A pseudo-console would add escapes to the text, and lose what a carriage return overwrites. */
bool os_pipe_open_terminal(OsPipe *ends, OsHandle like)
{
    (void)like;
    return os_pipe_open(ends);
}
