/* A thread's own frames stand still while it is in C, and keep their code and its names alive. So
 * they can be read without the GIL, as long as nothing is allocated and no count is changed. */
#include <pthread.h>
#include <string.h>

#include "harness/runtimes/python/probe/layouts.h"
#include "harness/runtimes/python/probe/python.h"

enum { INSTRUCTION_BYTES = 2, CODE_LENGTH = 16, NO_INSTRUCTION = -1 };
enum { TEXT_IS_COMPACT = 1 << 5, TEXT_IS_ASCII = 1 << 6 };
enum { LONGEST_CHARACTER = 4, NAME_BYTES = 256, FILE_BYTES = 768 };

/* Python keeps a path's undecodable bytes as the surrogates from U+DC80. */
static char *put_utf8(char *end, uint32_t character)
{
    if (character < 0x80 || (character >= 0xDC80 && character <= 0xDCFF)) {
        *end++ = (char)character;
        return end;
    }
    int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *end++ = (char)(0xFF80u >> more | character >> 6 * more);
    while (more--)
        *end++ = (char)(0x80 | (character >> 6 * more & 0x3F));
    return end;
}

const char *frames_utf8(const Object *text, char *room, size_t room_bytes)
{
    if (!text || text->type != python.PyUnicode_Type)
        return NULL;
    const unsigned state = FIELD(uint8_t, text, TEXT_STATE), width = state >> 2 & 7;
    if (!(state & TEXT_IS_COMPACT))
        return NULL;
    if (state & TEXT_IS_ASCII)
        return (const char *)text + layout->text.ascii;
    const size_t length = FIELD(size_t, text, TEXT_LENGTH);
    char *end = room;
    for (size_t i = 0; i < length && end + LONGEST_CHARACTER < room + room_bytes; i++) {
        const size_t at = layout->text.other + i * width;
        end = put_utf8(end, width == 1   ? FIELD(uint8_t, text, at)
                            : width == 2 ? FIELD(uint16_t, text, at)
                                         : FIELD(uint32_t, text, at));
    }
    *end = '\0';
    return room;
}

/* Finalization frees the state of a daemon thread under it, though not its frames. So what is read
 * from the state is followed only if Python was still running after the read. */
const void *frames_innermost(void)
{
    const void *thread = python_is_running() ? python.PyGILState_GetThisThreadState() : NULL;
    if (!thread || !pthread_equal(FIELD(pthread_t, thread, layout->thread.id), pthread_self()))
        return NULL;
    const void *frame = FIELD(void *, thread, layout->thread.frame);
    atomic_thread_fence(memory_order_acquire);
    if (frame && layout->c_frame.exists && python_is_running())
        frame = FIELD(void *, frame, layout->c_frame.frame);
    atomic_thread_fence(memory_order_acquire);
    return python_is_running() ? frame : NULL;
}

/* In bytes. A frame that has not begun has none, and nor has a shim of the interpreter's own. */
static int instruction_of(const void *frame, const Object *code)
{
    if (layout->index_bytes)
        return FIELD(int, frame, layout->frame.instruction) * layout->index_bytes;
    const intptr_t offset = FIELD(intptr_t, frame, layout->frame.instruction) - (intptr_t)code -
                            (intptr_t)layout->since_3_11.instructions;
    const intptr_t first = FIELD(int, code, layout->since_3_11.first_traceable),
                   end = FIELD(intptr_t, code, CODE_LENGTH);
    return offset >= first * INSTRUCTION_BYTES && offset < end * INSTRUCTION_BYTES ? (int)offset
                                                                                   : NO_INSTRUCTION;
}

/* Such as the methods that dataclass and namedtuple write. `python -c` has the same file. */
static bool is_generated(const char *file, const char *function)
{
    return file && function && strcmp(file, "<string>") == 0 &&
           (strncmp(function, "__", 2) == 0 || strcmp(function, "<lambda>") == 0);
}

static bool report_code(const Object *code, int instruction, FrameSink *sink, void *stack)
{
    char name_room[NAME_BYTES], file_room[FILE_BYTES];
    const char *name = frames_utf8(FIELD(Object *, code, layout->code.name), name_room, NAME_BYTES),
               *file = frames_utf8(FIELD(Object *, code, layout->code.file), file_room, FILE_BYTES);
    const int line = python.PyCode_Addr2Line(code, instruction);
    return sink(stack, &(ProbeFrame){TABLE_PYTHON,
                                     is_generated(file, name) ? TABLE_RUNTIMES : TABLE_BY_PATH,
                                     name, file, NULL, line > 0 ? (uint32_t)line : 0});
}

static bool is_internal(const void *frame)
{
    return !layout->index_bytes &&
           FIELD(char, frame, layout->since_3_11.owner) >= FIRST_INTERNAL_OWNER;
}

static const void *skip_internal(const void *frame)
{
    while (frame && is_internal(frame))
        frame = FIELD(void *, frame, layout->frame.previous);
    return frame;
}

const void *frames_caller(const void *frame)
{
    return skip_internal(FIELD(void *, frame, layout->frame.previous));
}

const Object *frames_code(const void *frame)
{
    const char *tagged = frame ? FIELD(char *, frame, layout->frame.code) : NULL;
    const Object *code =
        tagged ? (const Object *)(tagged - ((uintptr_t)tagged & POINTER_TAG)) : NULL;
    return code && code->references && code->type == python.PyCode_Type ? code : NULL;
}

const void *frames_of_thread(const void *thread)
{
    const void *frame = FIELD(void *, thread, layout->thread.frame);
    return skip_internal(
        frame && layout->c_frame.exists ? FIELD(void *, frame, layout->c_frame.frame) : frame);
}

bool frames_code_is_generated(const Object *code)
{
    char name[NAME_BYTES], file[FILE_BYTES];
    return is_generated(frames_utf8(FIELD(Object *, code, layout->code.file), file, sizeof file),
                        frames_utf8(FIELD(Object *, code, layout->code.name), name, sizeof name));
}

void frames_report(FrameSink *sink, void *stack)
{
    const Object *code;
    for (const void *frame = skip_internal(frames_innermost()); (code = frames_code(frame));
         frame = frames_caller(frame)) {
        const int instruction = instruction_of(frame, code);
        if (instruction >= 0 && !report_code(code, instruction, sink, stack))
            break;
    }
}

static bool is_named(const Object *code, const char *wanted)
{
    char room[LONGEST_CHARACTER + 1];
    const char *name = frames_utf8(FIELD(Object *, code, layout->code.name), room, sizeof room);
    return name && strcmp(name, wanted) == 0;
}

bool frames_is_module_body(const void *frame)
{
    return !is_internal(frame) && frames_code(frame) && is_named(frames_code(frame), "<module>");
}

const Object *frames_find_script(void)
{
    const Object *code, *script = NULL;
    for (const void *frame = frames_innermost(); (code = frames_code(frame));
         frame = frames_caller(frame)) {
        if (frames_is_module_body(frame))
            script = code;
        else if (!is_internal(frame) && is_named(code, "_find_and_load_unlocked"))
            script = NULL; /* that body was being imported */
    }
    return script;
}

Import frames_find_import(void)
{
    Import import = {0};
    const Object *code, *body = NULL;
    for (const void *frame = skip_internal(frames_innermost()); (code = frames_code(frame));
         frame = frames_caller(frame)) {
        if (is_named(code, "<module>")) {
            body = code;
        } else if (is_named(code, "_find_and_load_unlocked")) {
            import.locking_frame = frames_caller(frame);
            import.module_code = import.module_code ? import.module_code : body;
        }
    }
    return import;
}
