/* A named pipe that behaves as a FIFO: any number of processes may open it, again and again.
 *
 * Each needs an instance of its own, and its open fails unless one is free. So a thread keeps
 * spares, and gathers whole lines from those in use. An instance has no room for a line, so its
 * writer waits for that thread, and cannot use up the spares by opening one after another. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/scratch.h"
#include "os/thread.h"
#include "os/windows/handle.h"

enum { SPARES = 64, ROOM_BYTES = 1, MOST_UNREAD_BYTES = 4 << 20, BACKED_UP_MS = 5, BUSY_MS = 5000 };

typedef struct {
    OVERLAPPED operation; /* one is always under way */
    HANDLE pipe;
    bool is_connected;
    size_t length;
    char bytes[2 * OS_LONGEST_LINE];
} Instance;

typedef struct {
    Handle handle;
    char *name;
    HANDLE port, written;
    OsThread *thread;
    OsLock *lock; /* over all that follows */
    Instance **instances;
    size_t count;
    Text lines, unsent; /* to read; and to send, once someone listens */
    size_t taken;       /* of the lines */
    bool is_closing;
} Channel;

/* An operation that fails at once queues nothing on the port, so its failure is posted there. */
static void ensure_completion(const Channel *channel, Instance *instance, BOOL is_done)
{
    if (!is_done && GetLastError() != ERROR_IO_PENDING)
        PostQueuedCompletionStatus(channel->port, 0, true, &instance->operation);
}

static bool add_spare(Channel *channel)
{
    HANDLE pipe = pipe_instance(channel->name, PIPE_ACCESS_DUPLEX, ROOM_BYTES);
    if (pipe == INVALID_HANDLE_VALUE)
        return win32_failed();
    Instance *instance = memory_new(1, sizeof *instance);
    instance->pipe = pipe;
    APPEND(channel->instances, channel->count, instance);
    CreateIoCompletionPort(pipe, channel->port, false, 0);
    ensure_completion(channel, instance, ConnectNamedPipe(pipe, &instance->operation));
    return true;
}

static void drop(Channel *channel, Instance *instance)
{
    size_t i = 0;
    while (channel->instances[i] != instance)
        i++;
    channel->instances[i] = channel->instances[--channel->count];
    CloseHandle(instance->pipe);
    free(instance);
}

/* Gives up if the pipe is full. The low bit of the event keeps this write off the port. */
static bool send_unsent(const Channel *channel, const Instance *instance)
{
    OVERLAPPED writing = {
        .hEvent = (HANDLE)((uintptr_t)channel->written | 1)}; // NOLINT(performance-no-int-to-ptr)
    DWORD length;
    if (WriteFile(instance->pipe, channel->unsent.data, (DWORD)channel->unsent.length, NULL,
                  &writing))
        return true;
    if (GetLastError() != ERROR_IO_PENDING)
        return false;
    CancelIoEx(instance->pipe, &writing);
    return GetOverlappedResult(instance->pipe, &writing, &length, TRUE);
}

/* Which client is reading is unknown, and none may be left waiting. So all get the bytes. */
static void broadcast_unsent(Channel *channel)
{
    bool sent = false;
    for (size_t i = 0; channel->unsent.length && i < channel->count; i++)
        if (channel->instances[i]->is_connected && send_unsent(channel, channel->instances[i]))
            sent = true;
    if (sent)
        text_clear(&channel->unsent);
}

static void take_lines(Channel *channel, Instance *instance)
{
    size_t whole = instance->length;
    while (whole && instance->bytes[whole - 1] != '\n')
        whole--;
    if (!whole && instance->length == sizeof instance->bytes)
        whole = instance->length;
    if (!whole)
        return;
    text_add_bytes(&channel->lines, instance->bytes, whole);
    instance->length -= whole;
    memmove(instance->bytes, instance->bytes + whole, instance->length);
    SetEvent(channel->handle.ready);
}

/* A client that left before its connection was noticed may have written lines, so it is read. */
static void on_completion(Channel *channel, Instance *instance, bool failed, DWORD length)
{
    if (channel->is_closing || (failed && instance->is_connected)) {
        drop(channel, instance);
        return;
    }
    if (!instance->is_connected) {
        instance->is_connected = true;
        add_spare(channel);
        broadcast_unsent(channel);
    }
    instance->length += length;
    take_lines(channel, instance);
    ensure_completion(channel, instance,
                      ReadFile(instance->pipe, instance->bytes + instance->length,
                               (DWORD)(sizeof instance->bytes - instance->length), NULL,
                               &instance->operation));
}

static void serve(void *context)
{
    Channel *channel = context;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST); /* the workload waits for it */
    for (bool any = true; any;) {
        DWORD length;
        ULONG_PTR refused;
        OVERLAPPED *operation;
        const bool ok =
            GetQueuedCompletionStatus(channel->port, &length, &refused, &operation, INFINITE);
        os_lock(channel->lock);
        if (operation)
            on_completion(channel, (Instance *)operation, !ok || refused, length);
        any = channel->count > 0;
        const bool backed_up = !channel->is_closing && channel->lines.length > MOST_UNREAD_BYTES;
        os_unlock(channel->lock);
        if (backed_up)
            Sleep(BACKED_UP_MS);
    }
}

static int64_t read_lines(Handle *handle, void *bytes, size_t size)
{
    Channel *channel = (Channel *)handle;
    os_lock(channel->lock);
    size = MIN_OF(size, channel->lines.length - channel->taken);
    memcpy(bytes, text_string(&channel->lines) + channel->taken, size);
    channel->taken += size;
    if (channel->taken == channel->lines.length) {
        text_clear(&channel->lines);
        channel->taken = 0;
        ResetEvent(handle->ready);
    }
    os_unlock(channel->lock);
    return (int64_t)size;
}

static int64_t write_to_all(Handle *handle, const void *bytes, size_t size)
{
    Channel *channel = (Channel *)handle;
    os_lock(channel->lock);
    size = MIN_OF(size, PIPE_BYTES - channel->unsent.length);
    text_add_bytes(&channel->unsent, bytes, size);
    broadcast_unsent(channel);
    os_unlock(channel->lock);
    return (int64_t)size;
}

static void close_channel(Handle *handle)
{
    Channel *channel = (Channel *)handle;
    os_lock(channel->lock);
    channel->is_closing = true;
    for (size_t i = 0; i < channel->count; i++)
        CancelIoEx(channel->instances[i]->pipe, NULL);
    os_unlock(channel->lock);
    if (!channel->thread && channel->count)
        serve(channel);
    os_thread_join(&channel->thread);
    CloseHandle(channel->port);
    CloseHandle(channel->written);
    CloseHandle(handle->ready);
    os_lock_free(channel->lock);
    text_free(&channel->lines);
    text_free(&channel->unsent);
    free(channel->instances);
    free(channel->name);
    free(channel);
}

OsHandle channel_open(const char *name)
{
    static const HandleKind KIND = {NULL, read_lines, write_to_all, close_channel};
    Channel *channel = memory_new(1, sizeof *channel);
    *channel = (Channel){.handle = {&KIND, NULL, event_new(false)},
                         .name = string_copy(name),
                         .port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1),
                         .written = event_new(false),
                         .lock = os_lock_new()};
    while (channel->port && channel->count < SPARES && add_spare(channel))
        continue;
    Error no_thread;
    if (channel->count == SPARES && (channel->thread = os_thread_start(serve, channel, &no_thread)))
        return (OsHandle)channel;
    close_channel(&channel->handle);
    return OS_NO_HANDLE;
}

OsHandle os_channel_connect(const char *path, bool to_write)
{
    HANDLE raw = INVALID_HANDLE_VALUE;
    while (path &&
           (raw = CreateFileA(path, to_write ? GENERIC_WRITE : GENERIC_READ, 0, NULL, OPEN_EXISTING,
                              to_write ? 0 : FILE_FLAG_OVERLAPPED, NULL)) == INVALID_HANDLE_VALUE &&
           GetLastError() == ERROR_PIPE_BUSY && WaitNamedPipeA(path, BUSY_MS))
        continue;
    return to_write ? handle_adopt(raw) : pipe_adopt(raw);
}

bool os_channel_send(OsHandle channel, const char *line, size_t length)
{
    DWORD written;
    return WriteFile(handle_raw(channel), line, (DWORD)length, &written, NULL) || win32_failed();
}
