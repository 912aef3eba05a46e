#include "harness/runtimes/native/probe/unwind.h"

#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/cfi.h"
#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/room.h"

enum {
    PAGE = 4096,
    CACHED_BITS = 12,
    MOST_MODULES = 1024,
    MOST_OWN_FRAMES = 12, /* between unwind and the hook's caller */
    LONGEST_BUILD_ID = 32,
    LONGEST_STACK = 64 << 20
};
/* What lies above it is a pointer's signature, on processors that sign them. */
static const uintptr_t ADDRESS_MASK = UINTPTR_MAX >> 16;

/* What is known of one return address. */
typedef struct {
    uintptr_t address;
    FrameRule rule;
    uint16_t module; /* its index plus one, or 0 */
} CallSite;

/* A forked child keeps these, since it may be unable to ask the loader. The fork may come in the
 * middle of a write, so an entry's address, or the count, is written last. */
static CallSite cache[1 << CACHED_BITS];
static Module modules[MOST_MODULES];
static _Atomic size_t module_count;
static struct {
    OWN_PAGES uint32_t of_module[MOST_MODULES]; /* in this process's table, or 0 */
} names;
WIPED_ON_FORK(names)

void unwind_start(void)
{
    if (probe_options.sites) /* touched now, or it would look like growth as it came into use */
        unwind_forget();
}

void unwind_forget(void)
{
    memset(cache, 0, sizeof cache);
    memset(names.of_module, 0, sizeof names.of_module);
    module_count = 0;
}

static bool read_word(uintptr_t address, uintptr_t *word, uintptr_t *good_page)
{
    const bool is_known = room_is_own_stack(address) || address / PAGE == *good_page;
    if (address % sizeof *word || !(is_known || room_is_readable(address, sizeof *word)))
        return false;
    *good_page = address / PAGE;
    *word = *(const uintptr_t *)address; // NOLINT(performance-no-int-to-ptr)
    return true;
}

static uint16_t known_module(uintptr_t address)
{
    for (size_t i = 0; i < module_count; i++)
        if (address >= modules[i].start && address < modules[i].end)
            return (uint16_t)(i + 1);
    return 0;
}

/* Gives the module's index plus one. A remembered module that overlaps it has been unloaded, though
 * our dlclose has not said so. */
static uint16_t remember(const Module *module)
{
    for (size_t i = 0; i < module_count; i++) {
        if (memcmp(&modules[i], module, sizeof *module) == 0)
            return (uint16_t)(i + 1);
        if (modules[i].start < module->end && module->start < modules[i].end)
            unwind_forget();
    }
    if (module_count == MOST_MODULES)
        return 0;
    modules[module_count] = *module;
    return (uint16_t)++module_count;
}

/* The loader is always asked, since the module's memory is about to be read. This may let go of
 * the lock for a moment. */
static uint16_t module_at(uintptr_t address)
{
    const void *pointer = (const void *)address; // NOLINT(performance-no-int-to-ptr)
    Module module;
    const bool lets_go = !modules_need_no_lock();
    if (lets_go)
        process_unlock();
    const ModuleAnswer answer = modules_ask(pointer, &module);
    if (lets_go)
        process_lock();
    if (answer == MODULE_NOT_ASKED)
        return known_module(address);
    return answer == MODULE_FOUND ? remember(&module) : 0;
}

static const void *if_readable(uintptr_t address, size_t bytes)
{
    const bool readable = room_is_readable(address, bytes);
    return readable ? (const void *)address : NULL; // NOLINT(performance-no-int-to-ptr)
}

static void find_build_id(uintptr_t at, uintptr_t end, size_t alignment, char *hex)
{
    for (const ElfW(Nhdr) * note; at < end && (note = if_readable(at, sizeof *note));) {
        const uintptr_t content = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        const bool is_id = note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                           note->n_descsz <= LONGEST_BUILD_ID;
        const uint8_t *id = is_id ? if_readable(content, note->n_descsz) : NULL;
        for (size_t i = 0; id && i < 2 * (size_t)note->n_descsz; i++)
            hex[i] = "0123456789abcdef"[i % 2 ? id[i / 2] % 16 : id[i / 2] / 16];
        at = (content + note->n_descsz + alignment - 1) & -alignment;
    }
}

/* From memory, since the file may already be another. It leaves `hex` alone if there is none. */
static void read_build_id(const Module *module, char *hex)
{
    const ElfW(Ehdr) *header = *module->path ? if_readable(module->start, sizeof *header) : NULL;
    if (*module->path && (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0))
        return;
    const size_t count = header ? header->e_phnum : getauxval(AT_PHNUM);
    const ElfW(Phdr) *segments = if_readable(
        header ? module->start + header->e_phoff : getauxval(AT_PHDR), count * sizeof *segments);
    for (size_t i = 0; segments && i < count; i++) {
        const uintptr_t start = module->bias + segments[i].p_vaddr;
        if (segments[i].p_type == PT_NOTE)
            find_build_id(start, start + segments[i].p_filesz, segments[i].p_align == 8 ? 8 : 4,
                          hex);
    }
}

/* The loader keeps a relative path as it was given. */
static uint32_t name_module(Writer *writer, const Module *module)
{
    static char whole[PATH_MAX];
    const char *path = module->path;
    ssize_t length = 0;
    if (!*path)
        length = readlink("/proc/self/exe", whole, sizeof whole - 1);
    else if (*path != '/' && getcwd(whole, sizeof whole - 1))
        length = (char *)mempcpy(strchr(whole, '\0'), "/", 1) - whole;
    length = length > 0 ? length : 0;
    *(char *)mempcpy(whole + length, path, strnlen(path, sizeof whole - 1 - (size_t)length)) = '\0';
    char build_id[2 * LONGEST_BUILD_ID + 1] = "";
    read_build_id(module, build_id);
    /* The program itself is the user's wherever it is installed, unless it is a runtime. */
    return writer_name(writer, &(ProbeFrame){TABLE_NATIVE, *path ? TABLE_BY_PATH : TABLE_USERS,
                                             .file = build_id, .module = whole});
}

/* Where asking the loader can fail, "no module" is not an answer to keep. */
static bool is_current(const CallSite *known)
{
    return known->module ? names.of_module[known->module - 1] != 0 : modules_need_no_lock();
}

static CallSite look_up(Writer *writer, uintptr_t address)
{
    CallSite *known = &cache[address * 0x9E3779B97F4A7C15u >> (64 - CACHED_BITS)];
    if (known->address == address && is_current(known))
        return *known;
    const uint16_t module = module_at(address - 1); /* within the call, not after it */
    if (module && !names.of_module[module - 1])
        names.of_module[module - 1] = name_module(writer, &modules[module - 1]);
    known->address = 0;
    atomic_thread_fence(memory_order_release);
    known->module = module;
    known->rule = cfi_rule_at(module ? modules[module - 1].eh_frame_hdr : NULL, address - 1);
    atomic_thread_fence(memory_order_release);
    known->address = address;
    return *known;
}

static NativeFrame describe(CallSite known)
{
    if (!known.module)
        return (NativeFrame){0};
    const Module *module = &modules[known.module - 1];
    return (NativeFrame){
        {names.of_module[known.module - 1], (uint32_t)(known.address - module->bias)},
        module->start};
}

typedef struct {
    uintptr_t address;      /* a return address */
    uintptr_t stack, frame; /* the stack pointer and frame pointer, as they were there */
    uintptr_t good_page;    /* the number of the page that was last read */
} Cursor;

static bool step_out(Cursor *cursor, FrameRule rule)
{
    const uintptr_t cfa = (rule.from_frame_pointer ? cursor->frame : cursor->stack) +
                          (uintptr_t)(intptr_t)rule.cfa_offset;
    const bool is_further_out = room_is_spare(cursor->stack) ||
                                (cfa > cursor->stack && cfa - cursor->stack <= LONGEST_STACK);
    if (!rule.return_offset || !is_further_out ||
        !read_word(cfa + (uintptr_t)(intptr_t)rule.return_offset, &cursor->address,
                   &cursor->good_page) ||
        (rule.saved_offset && !read_word(cfa + (uintptr_t)(intptr_t)rule.saved_offset,
                                         &cursor->frame, &cursor->good_page)))
        return false;
    cursor->stack = cfa;
    if (rule.loses_frame_pointer) /* the walk ends at the first caller that needs it */
        cursor->frame = 0;
    cursor->address &= ADDRESS_MASK;
    return cursor->address != 0;
}

__attribute__((noinline)) size_t unwind(void *caller, NativeFrame *frames, size_t most)
{
    Cursor cursor = {(uintptr_t)CALLER & ADDRESS_MASK, (uintptr_t)__builtin_dwarf_cfa(),
                     *(const uintptr_t *)__builtin_frame_address(0), UINTPTR_MAX};
    const uintptr_t first = (uintptr_t)caller & ADDRESS_MASK;
    Writer *writer = process_lock();
    bool more = writer != NULL;
    for (int skipped = 0; more && cursor.address != first; skipped++)
        more = skipped < MOST_OWN_FRAMES && step_out(&cursor, look_up(writer, cursor.address).rule);
    size_t count = 0;
    for (cursor.address = first; writer && count < most;) {
        const CallSite known = look_up(writer, cursor.address);
        frames[count++] = describe(known);
        if (!more || !step_out(&cursor, known.rule))
            break;
    }
    process_unlock();
    return count;
}
