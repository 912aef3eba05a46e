#include "harness/runtimes/native/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/runtimes/native/origins.h"
#include "harness/runtimes/native/rust_names.h"
#include "os/file.h"
#include "os/self.h"

enum { MOST_NESTING = 256 };

typedef struct {
    GElf_Addr start, end;
    int rank; /* among the names of one function */
    const char *name;
} Symbol;

typedef struct {
    char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read */
    Symbol *symbols;     /* by address */
    size_t symbol_count;
} Module;

/* The functions of one unit of compilation that have code. */
typedef struct {
    const void *unit;
    Dwarf_Die *items;
    size_t count;
} Functions;

struct Symbols {
    Module *modules;
    size_t count;
    Functions *units;
    size_t unit_count;
};

void symbols_stay_local(Pairs *for_workloads)
{
    static const char SERVERS[] = "DEBUGINFOD_URLS";
    if (!getenv(SERVERS) || string_equal(getenv("SOAK_DEBUGINFOD"), "1"))
        return;
    pairs_set(for_workloads, SERVERS, getenv(SERVERS));
    os_self_unset_variable(SERVERS);
}

Symbols *symbols_open(void)
{
    return memory_new(1, sizeof(Symbols));
}

void symbols_close(Symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        dwfl_end(symbols->modules[i].session);
        free(symbols->modules[i].path);
        free(symbols->modules[i].symbols);
    }
    for (size_t i = 0; i < symbols->unit_count; i++)
        free(symbols->units[i].items);
    free(symbols->units);
    free(symbols->modules);
    free(symbols);
}

static int lowest_first(const void *a, const void *b)
{
    const Symbol *x = a, *y = b;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return x->rank != y->rank ? x->rank - y->rank : strcmp(y->name, x->name);
}

/* libdw's own search reads every symbol each time, and a framework has hundreds of thousands. */
static void index_symbols(Module *module)
{
    const int count = dwfl_module_getsymtab(module->module);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module->module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !symbol.st_size || section == SHN_UNDEF ||
            GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        const int binding = GELF_ST_BIND(symbol.st_info);
        APPEND(module->symbols, module->symbol_count,
               (Symbol){start, start + symbol.st_size,
                        (binding != STB_LOCAL) + (binding == STB_GLOBAL), name});
    }
    if (module->symbol_count)
        qsort(module->symbols, module->symbol_count, sizeof *module->symbols, lowest_first);
}

/* In a stripped file, the nearest symbol may be some other function's. */
static const char *symbol_at(const Module *module, GElf_Addr address)
{
    size_t low = 0, high = module->symbol_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (module->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < module->symbols[low - 1].end ? module->symbols[low - 1].name : NULL;
}

/* Good until the next call. */
static const Module *module_at(Symbols *symbols, const char *path)
{
    static const Dwfl_Callbacks CALLBACKS = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    for (size_t i = 0; i < symbols->count; i++)
        if (strcmp(symbols->modules[i].path, path) == 0)
            return &symbols->modules[i];
    Module module = {string_copy(path), dwfl_begin(&CALLBACKS), NULL};
    if (os_file_facts(path).kind == OS_FILE) /* opening a pipe would wait for ever */
        module.module = dwfl_report_elf(module.session, path, path, -1, 0, true);
    dwfl_report_end(module.session, NULL, NULL);
    if (module.module)
        index_symbols(&module);
    APPEND(symbols->modules, symbols->count, module);
    return &symbols->modules[symbols->count - 1];
}

static bool has_build_id(Dwfl_Module *module, const char *hex)
{
    const unsigned char *id = NULL;
    GElf_Addr place;
    const int length = dwfl_module_build_id(module, &id, &place);
    bool same = length > 0 && strlen(hex) == 2 * (size_t)length;
    for (size_t i = 0; same && i < (size_t)length; i++)
        same = strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16) == id[i];
    return same;
}

/* C++'s own library has the demangler. It is opened only once a C++ name turns up. */
static char *demangled(const char *name)
{
    Error absent;
    void *library =
        name && string_starts(name, "_Z") ? os_library_open("libstdc++.so.6", &absent) : NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) =
        os_library_find(library, "__cxa_demangle");
    char *bare =
        name ? string_printf("%.*s", (int)strcspn(name, "@"), name) : NULL; /* no symbol version */
    int status;
    char *plain = demangle ? demangle(bare, NULL, NULL, &status)
                  : bare   ? rust_demangle(bare)
                           : NULL;
    if (plain)
        free(bare);
    return plain ? plain : bare;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

/* The user's own is as the compiler was given it, which does not depend on where the build ran. A
 * library's stays whole, since its folder tells whose it is. */
static char *source_path(Dwarf_Die *unit, const char *file)
{
    const char *folder = unit ? text_of(unit, DW_AT_comp_dir) : NULL;
    if (!file || !folder)
        return string_copy(file);
    char *whole = *file == '/' ? string_copy(file) : string_printf("%s/%s", folder, file);
    if (native_source_origin(whole))
        return whole;
    free(whole);
    if (string_starts(file, folder) && file[strlen(folder)] == '/')
        file += strlen(folder) + 1;
    return string_copy(string_starts(file, "./") ? file + 2 : file);
}

/* clang writes no index of addresses by default, so the units are asked one by one. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* libdw's own search does not look into namespaces, where Rust and clang put their functions. */
// NOLINTNEXTLINE(misc-no-recursion): to a bounded depth
static void find_functions(Dwarf_Die *parent, int depth, Functions *functions)
{
    Dwarf_Die entry;
    if (depth == MOST_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        if (dwarf_tag(&entry) == DW_TAG_subprogram &&
            (dwarf_hasattr(&entry, DW_AT_low_pc) || dwarf_hasattr(&entry, DW_AT_ranges)))
            APPEND(functions->items, functions->count, entry);
        if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine)
            find_functions(&entry, depth + 1, functions);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const Functions *functions_of(Symbols *symbols, Dwarf_Die *unit)
{
    for (size_t i = 0; i < symbols->unit_count; i++)
        if (symbols->units[i].unit == unit->addr)
            return &symbols->units[i];
    Functions functions = {unit->addr};
    find_functions(unit, 0, &functions);
    APPEND(symbols->units, symbols->unit_count, functions);
    return &symbols->units[symbols->unit_count - 1];
}

static bool find_child_at(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *child)
{
    bool exists = dwarf_child(parent, child) == 0;
    while (exists && dwarf_haspc(child, address) <= 0)
        exists = dwarf_siblingof(child, child) == 0;
    return exists;
}

/* The function, blocks and inlined calls around the address, outermost first. Returns how many. */
static size_t scopes_at(const Functions *functions, Dwarf_Addr address,
                        Dwarf_Die scopes[MOST_NESTING])
{
    size_t count = 0;
    for (size_t i = 0; i < functions->count && !count; i++)
        if (dwarf_haspc(&functions->items[i], address) > 0)
            scopes[count++] = functions->items[i];
    while (count && count < MOST_NESTING &&
           find_child_at(&scopes[count - 1], address, &scopes[count]))
        count++;
    return count;
}

/* Takes the frame's file. */
static void add_frame(Site *site, Frame frame, const char *function)
{
    frame.function = demangled(function);
    frame.module = string_copy(frame.module);
    frame.module_path = string_copy(frame.module_path);
    APPEND(site->frames, site->frame_count, frame);
}

void symbols_add_frames(Symbols *symbols, const Frame *raw, Site *site)
{
    const Module *file = raw->module_path ? module_at(symbols, raw->module_path) : NULL;
    Dwfl_Module *module = file ? file->module : NULL;
    if (module && raw->file && !has_build_id(module, raw->file))
        module = NULL;
    Dwarf_Addr address = raw->offset - 1, bias = 0; /* within the call, not after it */
    Dwarf_Die *unit = module ? unit_at(module, address, &bias) : NULL, scopes[MOST_NESTING];
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    int number = 0;
    dwarf_lineno(line, &number);
    Frame frame = *raw;
    frame.file = source_path(unit, dwarf_linesrc(line, NULL, NULL));
    frame.line = number;

    for (size_t i = unit ? scopes_at(functions_of(symbols, unit), address - bias, scopes) : 0;
         i-- > 0;) {
        Dwarf_Files *files;
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine ||
            dwarf_getsrcfiles(unit, &files, NULL) != 0)
            continue;
        const char *linked = text_of(&scopes[i], DW_AT_linkage_name);
        add_frame(site, frame, linked ? linked : text_of(&scopes[i], DW_AT_name));
        frame.file = source_path(
            unit, dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL));
        frame.line = (int64_t)number_of(&scopes[i], DW_AT_call_line);
    }
    add_frame(site, frame, module ? symbol_at(file, address) : NULL);
}
