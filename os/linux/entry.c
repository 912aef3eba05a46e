/* Another process's memory, files, signals and ports. */
#include "os/entry.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/linux/linux.h"

enum { PIECES_A_CALL = 1024, TCP_LISTENS = 0x0A };

const char *os_entry_obstacle(const OsProcess *process)
{
    char *path = string_printf("/proc/%d/mem", process->reader);
    OsHandle memory = open(path, O_RDONLY | O_CLOEXEC);
    const bool may_debug = memory != OS_NO_HANDLE;
    const double user = proc_read_field("\nUid:", "/proc/%d/status", process->pid);
    os_close(&memory);
    free(path);
    if (may_debug)
        return NULL;
    if (user != geteuid() && geteuid() != 0)
        return "it belongs to another user. Run soak as that user, or as root";
    return "soak lacks the right to debug it. Run it with CAP_SYS_PTRACE, or set "
           "kernel.yama.ptrace_scope to 0";
}

char *os_process_variable(const OsProcess *process, const char *name)
{
    char *variables = proc_read("/proc/%d/environ", process->reader), *value = NULL;
    for (const char *at = variables; *at && !value; at += strlen(at) + 1)
        if (string_starts(at, name) && at[strlen(name)] == '=')
            value = string_copy(at + strlen(name) + 1);
    free(variables);
    return value;
}

static struct iovec remote(uint64_t address, size_t size)
{
    return (struct iovec){(void *)address, size}; // NOLINT(performance-no-int-to-ptr)
}

bool os_process_peek(OsPid pid, uint64_t address, void *bytes, size_t size)
{
    const struct iovec there = remote(address, size);
    return process_vm_readv(pid, &(struct iovec){bytes, size}, 1, &there, 1, 0) == (ssize_t)size;
}

void os_process_peek_each(OsPid pid, const uint64_t *addresses, size_t count, void *bytes,
                          size_t size)
{
    for (size_t done = 0; done < count;) {
        struct iovec there[PIECES_A_CALL];
        const size_t pieces = MIN_OF(count - done, (size_t)PIECES_A_CALL);
        for (size_t i = 0; i < pieces; i++)
            there[i] = remote(addresses[done + i], size);
        const struct iovec here = {(char *)bytes + done * size, pieces * size};
        const ssize_t length = process_vm_readv(pid, &here, 1, there, pieces, 0);
        const size_t whole = length > 0 ? (size_t)length / size : 0;
        done += whole;
        if (whole < pieces)
            memset((char *)bytes + done++ * size, 0, size);
    }
}

bool os_process_poke(OsPid pid, uint64_t address, const void *bytes, size_t size)
{
    const struct iovec there = remote(address, size);
    return process_vm_writev(pid, &(struct iovec){(void *)bytes, size}, 1, &there, 1, 0) ==
           (ssize_t)size;
}

/* The program may have been replaced on disk, and `exe` still leads to what runs. */
OsModule os_process_module(const OsProcess *process, const char *part)
{
    char *link = string_printf("/proc/%d/exe", process->reader), program[4096] = "";
    char *maps = proc_read("/proc/%d/maps", process->reader);
    const char *found = NULL;
    const bool is_known = part || readlink(link, program, sizeof program - 1) > 0;
    OsModule module = {0};
    for (char *rest = maps, *line; is_known && (line = strsep(&rest, "\n"));) {
        const char *path = strchr(line, '/');
        if (!path || (found  ? !string_equal(path, found)
                      : part ? !strstr(path, part) || string_ends(path, "/libpython3.so")
                             : !string_equal(path, program)))
            continue;
        const uint64_t start = strtoull(line, &line, 16);
        module.start = found ? module.start : start;
        module.end = strtoull(line + 1, NULL, 16);
        found = path;
    }
    if (found)
        module.path =
            part ? string_printf("/proc/%d/root%s", process->reader, found) : string_copy(link);
    free(maps);
    free(link);
    return module;
}

/* An ELF file in memory. Another user may have written it. */
typedef struct {
    const char *bytes;
    size_t size;
} Image;

OsHandle os_module_open(const OsModule *module)
{
    return module->path ? open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : OS_NO_HANDLE;
}

static Image image_open(const OsModule *module)
{
    OsHandle file = os_module_open(module);
    const size_t size = (size_t)os_file_size(file);
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file, 0);
    os_close(&file);
    return bytes == MAP_FAILED ? (Image){0} : (Image){bytes, size};
}

static void image_close(Image image)
{
    if (image.bytes)
        munmap((void *)image.bytes, image.size);
}

/* NULL unless all of the items are in it. */
static const void *image_at(Image image, uint64_t offset, uint64_t count, size_t size)
{
    return offset <= image.size && count <= (image.size - offset) / size &&
                   offset % MIN_OF(size, 8) == 0
               ? image.bytes + offset
               : NULL;
}

static uint64_t bias_in(Image image, const OsModule *module)
{
    const ElfW(Ehdr) *head = image_at(image, 0, 1, sizeof *head);
    const ElfW(Phdr) *segments =
        head ? image_at(image, head->e_phoff, head->e_phnum, sizeof *segments) : NULL;
    for (size_t i = 0; segments && i < head->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            return module->start - (segments[i].p_vaddr - segments[i].p_offset);
    return 0;
}

uint64_t os_module_bias(const OsModule *module)
{
    const Image image = image_open(module);
    const uint64_t bias = bias_in(image, module);
    image_close(image);
    return bias;
}

static uint64_t find_in_table(Image image, const ElfW(Shdr) * table, const ElfW(Shdr) * texts,
                              const char *name)
{
    const size_t count = table->sh_size / sizeof(ElfW(Sym)), length = strlen(name) + 1;
    const ElfW(Sym) *symbols = image_at(image, table->sh_offset, count, sizeof *symbols);
    const char *names = image_at(image, texts->sh_offset, texts->sh_size, 1);
    for (size_t i = 0; symbols && names && i < count; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name + length <= texts->sh_size &&
            memcmp(names + symbols[i].st_name, name, length) == 0)
            return symbols[i].st_value;
    return 0;
}

uint64_t os_module_symbol(const OsModule *module, const char *name)
{
    const Image image = image_open(module);
    const ElfW(Ehdr) *head = image_at(image, 0, 1, sizeof *head);
    const ElfW(Shdr) *sections =
        head && head->e_ident[EI_CLASS] == ELFCLASS64
            ? image_at(image, head->e_shoff, head->e_shnum, sizeof *sections)
            : NULL;
    uint64_t value = 0;
    for (size_t i = 0; sections && i < head->e_shnum && !value; i++)
        if ((sections[i].sh_type == SHT_DYNSYM || sections[i].sh_type == SHT_SYMTAB) &&
            sections[i].sh_link < head->e_shnum)
            value = find_in_table(image, &sections[i], &sections[sections[i].sh_link], name);
    value += value ? bias_in(image, module) : 0;
    image_close(image);
    return value;
}

char *os_process_deleted_library(const OsProcess *process, const char *name)
{
    char *maps = proc_read("/proc/%d/maps", process->reader),
         *ending = string_printf("/%s (deleted)\n", name), *at = strstr(maps, ending);
    const char *line = at;
    while (line && line > maps && line[-1] != '\n')
        line--;
    line = line ? strchr(line, '/') : NULL;
    char *path = line ? string_printf("%.*s/%s", (int)(at - line), line, name) : NULL;
    free(ending);
    free(maps);
    return path;
}

bool os_process_signal(const OsProcess *process, OsSignal signal)
{
    char *status = proc_read("/proc/%d/status", process->pid);
    const char *caught = strstr(status, "\nSigCgt:");
    const bool is_caught =
        caught &&
        strtoull(caught + strlen("\nSigCgt:"), NULL, 16) >> (signal_number(signal) - 1) & 1;
    free(status);
    OsProcess now;
    return is_caught && os_process_find(process->pid, &now) && now.started == process->started &&
           kill(process->pid, signal_number(signal)) == 0;
}

bool os_process_awaits_events(const OsProcess *process)
{
    char *text = proc_read("/proc/%d/syscall", process->pid);
    const long call = strtol(text, NULL, 10);
    free(text);
#ifdef SYS_epoll_wait
    if (call == SYS_epoll_wait)
        return true;
#endif
    return call == SYS_epoll_pwait;
}

static bool has_socket(const OsProcess *process, const Strings *descriptors, unsigned long inode)
{
    char wanted[40], found[40];
    snprintf(wanted, sizeof wanted, "socket:[%lu]", inode);
    bool is_there = false;
    for (size_t i = 0; i < descriptors->count && !is_there; i++) {
        char *path = string_printf("/proc/%d/fd/%s", process->reader, descriptors->items[i]);
        is_there = readlink(path, found, sizeof found) == (ssize_t)strlen(wanted) &&
                   memcmp(found, wanted, strlen(wanted)) == 0;
        free(path);
    }
    return is_there;
}

/* A line has a number, ADDRESS:PORT, the peer's, the state, five more words and the inode. */
size_t os_process_listeners(const OsProcess *process, OsListener **listeners)
{
    char *table = proc_read("/proc/%d/net/tcp", process->reader),
         *folder = string_printf("/proc/%d/fd", process->reader);
    Strings descriptors = {0};
    os_folder_list(folder, &descriptors);
    size_t count = 0;
    *listeners = NULL;
    for (char *rest = table, *line; (line = strsep(&rest, "\n"));) {
        char local[16], state[4], inode[24];
        if (sscanf(line, "%*s %15s %*s %3s %*s %*s %*s %*s %*s %23s", local, state, inode) != 3 ||
            strtoul(state, NULL, 16) != TCP_LISTENS || !strchr(local, ':'))
            continue;
        APPEND(*listeners, count,
               (OsListener){(uint16_t)strtoul(strchr(local, ':') + 1, NULL, 16),
                            strtoul(local, NULL, 16) == htonl(INADDR_LOOPBACK),
                            has_socket(process, &descriptors, strtoul(inode, NULL, 10))});
    }
    strings_free(&descriptors);
    free(folder);
    free(table);
    return count;
}

static bool join_network(const OsProcess *process)
{
    char *path = string_printf("/proc/%d/ns/net", process->reader);
    OsHandle space = open(path, O_RDONLY | O_CLOEXEC);
    struct stat ours, theirs;
    const bool is_joined = fstat((int)space, &theirs) == 0 &&
                           stat("/proc/thread-self/ns/net", &ours) == 0 &&
                           (ours.st_ino == theirs.st_ino || setns((int)space, CLONE_NEWNET) == 0);
    os_close(&space);
    free(path);
    return is_joined;
}

OsHandle os_process_dial(const OsProcess *process, uint16_t port)
{
    const struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    OsHandle line = join_network(process) ? socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (port && connect((int)line, (const struct sockaddr *)&address, sizeof address) != 0)
        os_close(&line);
    return line;
}
