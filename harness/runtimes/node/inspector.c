#include "harness/runtimes/node/inspector.h"

#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "os/entry.h"

enum { FINAL_TEXT = 0x81, IS_MASKED = 0x80, TWO_BYTE_LENGTH = 126, EIGHT_BYTE_LENGTH = 127 };
enum { LONGEST_MESSAGE = 1 << 20 };
static const double ANSWER_SECONDS = 10;

static bool send_all(OsHandle line, const Text *text)
{
    size_t sent = 0;
    for (int64_t more = 0; more >= 0 && sent<text->length; sent += more> 0 ? (size_t)more : 0)
        more = os_wait(&(OsWait){line, true}, 1, ANSWER_SECONDS)
                   ? os_write(line, text->data + sent, text->length - sent)
                   : OS_FAILED;
    return sent == text->length;
}

static bool receive(OsHandle line, Text *text, size_t length, double seconds)
{
    for (const size_t end = text->length + length; text->length < end;) {
        char bytes[4096];
        const int64_t more = os_wait(&(OsWait){line}, 1, seconds)
                                 ? os_read(line, bytes, MIN_OF(sizeof bytes, end - text->length))
                                 : OS_FAILED;
        if (more < 0)
            return false;
        text_add_bytes(text, bytes, (size_t)more);
    }
    return true;
}

/* Gives the answer as far as `ending`, or NULL. The caller frees it. */
static char *get(OsHandle line, const char *path, const char *headers, const char *ending)
{
    Text text = {0};
    text_printf(&text, "GET /%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", path, headers);
    bool ok = line != OS_NO_HANDLE && send_all(line, &text);
    text_clear(&text);
    while (ok && !string_ends(text_string(&text), ending))
        ok = text.length < LONGEST_MESSAGE && receive(line, &text, 1, ANSWER_SECONDS);
    if (!ok)
        text_free(&text);
    return text.data;
}

OsHandle inspector_connect(const OsProcess *process, uint16_t port)
{
    OsHandle line = os_process_dial(process, port);
    char *list = get(line, "json/list", "", "} ]");
    os_close(&line);
    json_t *targets = list && strchr(list, '[') ? json_loads(strchr(list, '['), 0, NULL) : NULL;
    const char *id = json_string_value(json_object_get(json_array_get(targets, 0), "id"));
    line = id ? os_process_dial(process, port) : OS_NO_HANDLE;
    char *answer = get(line, id ? id : "",
                       "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                       "Sec-WebSocket-Key: c29hayBpcyB2aXNpdGluZw==\r\n",
                       "\r\n\r\n");
    if (!answer || !string_starts(answer, "HTTP/1.1 101"))
        os_close(&line);
    free(answer);
    json_decref(targets);
    free(list);
    return line;
}

/* A client must mask what it sends, and a mask of zeros leaves it as it is. */
static bool send_message(OsHandle line, const char *message)
{
    const size_t length = strlen(message);
    const uint8_t head[8] = {FINAL_TEXT, IS_MASKED | TWO_BYTE_LENGTH, (uint8_t)(length >> 8),
                             (uint8_t)length};
    Text frame = {0};
    text_add_bytes(&frame, head, sizeof head);
    text_add(&frame, message);
    const bool ok = length <= UINT16_MAX && send_all(line, &frame);
    text_free(&frame);
    return ok;
}

static json_t *receive_message(OsHandle line, double seconds)
{
    Text frame = {0};
    bool ok = receive(line, &frame, 2, seconds);
    size_t length = ok ? (uint8_t)frame.data[1] : 0;
    const size_t more = length == TWO_BYTE_LENGTH ? 2 : length == EIGHT_BYTE_LENGTH ? 8 : 0;
    ok = ok && receive(line, &frame, more, seconds);
    for (size_t i = 0; ok && i < more; i++)
        length = (i ? length << 8 : 0) | (uint8_t)frame.data[2 + i];
    text_clear(&frame);
    ok = ok && length < LONGEST_MESSAGE && receive(line, &frame, length, seconds);
    json_t *message = ok ? json_loadb(frame.data, frame.length, 0, NULL) : NULL;
    text_free(&frame);
    return message;
}

char *inspector_evaluate(OsHandle line, const char *expression, double seconds)
{
    json_t *request =
        json_pack("{si ss s{ss sb sb}}", "id", 1, "method", "Runtime.evaluate", "params",
                  "expression", expression, "includeCommandLineAPI", true, "silent", true);
    char *message = json_dumps(request, JSON_COMPACT);
    json_t *reply = message && send_message(line, message) ? receive_message(line, seconds) : NULL;
    const json_t *result = json_object_get(json_object_get(reply, "result"), "result");
    char *value = string_copy(json_string_value(json_object_get(result, "value")));
    json_decref(reply);
    json_decref(request);
    free(message);
    return value;
}
