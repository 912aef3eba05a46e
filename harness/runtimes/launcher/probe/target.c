#include "harness/runtimes/launcher/probe/target.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, DEEPEST_INTERPRETER = 4 };

extern const ElfW(Ehdr) __ehdr_start; // NOLINT(bugprone-reserved-identifier): the linker's name

static const char *name_of(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool is_launcher(const char *path)
{
    static const char *const NAMES[] = {
        "node",    "nodejs", "bun",     "bun.exe", "bunx",  "sh",      "dash",     "bash",
        "ksh",     "zsh",    "env",     "nice",    "nohup", "setpriv", "setsid",   "stdbuf",
        "taskset", "time",   "timeout", "xargs",   "make",  "tini",    "dumb-init"};
    const char *name = name_of(path);
    size_t length = strlen(name);
    while (length && strchr("0123456789.-", name[length - 1])) /* a version, as in node20 */
        length--;
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strlen(NAMES[i]) == length && strncmp(name, NAMES[i], length) == 0)
            return true;
    return false;
}

static Target kind_of_binary(int fd, const ElfW(Ehdr) * header, const char *path)
{
    const bool is_native = header->e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] &&
                           header->e_machine == __ehdr_start.e_machine;
    for (size_t i = 0; is_native && i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        char loader[HEAD_BYTES] = "";
        if (pread(fd, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) !=
                sizeof segment ||
            segment.p_type != PT_INTERP)
            continue;
        if (pread(fd, loader, sizeof loader - 1, (off_t)segment.p_offset) <= 0 ||
            !strstr(loader, "/ld-linux"))
            return TARGET_FOREIGN;
        return is_launcher(path) ? TARGET_LAUNCHER : TARGET_PROGRAM;
    }
    return is_native ? TARGET_CLOSED : TARGET_FOREIGN;
}

static Target kind_of(const char *path, int depth) // NOLINT(misc-no-recursion)
{
    union {
        ElfW(Ehdr) header;
        char text[HEAD_BYTES];
    } head = {.text = ""};
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return TARGET_CLOSED;
    const bool is_binary =
        read(fd, head.text, sizeof head.text - 1) > 0 && memcmp(head.text, ELFMAG, SELFMAG) == 0;
    const Target target = is_binary ? kind_of_binary(fd, &head.header, path) : TARGET_CLOSED;
    close(fd);
    if (strncmp(head.text, "#!", 2) != 0 || depth == DEEPEST_INTERPRETER)
        return target;
    char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return kind_of(interpreter, depth + 1);
}

/* As in execvp's search, a folder of that name is passed over. */
static bool is_program(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

Target target_of(const char *file, const char *search_path)
{
    if (!search_path || strchr(file, '/'))
        return kind_of(file, 0);
    for (const char *folder = search_path;; folder++) {
        char path[TARGET_LONGEST_PATH];
        const size_t length = strcspn(folder, ":");
        if (length + strlen(file) + 2 <= sizeof path) {
            stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), file);
            if (is_program(path))
                return kind_of(path, 0);
        }
        folder += length;
        if (!*folder)
            return TARGET_CLOSED;
    }
}
