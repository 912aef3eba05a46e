#include "harness/runtimes/go/layout.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/memory.h"
#include "os/entry.h"

enum { STATISTICS, CONTROLLER, GOROUTINE, STRUCTURES };
static const char *const STRUCTURE_NAMES[STRUCTURES] = {"runtime.mstats",
                                                        "runtime.gcControllerState", "runtime.g"};

/* A structure that is not there has no address. */
static void find_structures(Dwarf *dwarf, Dwarf_Die structures[STRUCTURES])
{
    Dwarf_Die unit, entry;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        for (int end = dwarf_child(&unit, &entry); !end; end = dwarf_siblingof(&entry, &entry))
            for (size_t i = 0; i < STRUCTURES && dwarf_tag(&entry) == DW_TAG_structure_type; i++)
                if (string_equal(dwarf_diename(&entry), STRUCTURE_NAMES[i]))
                    structures[i] = entry;
}

/* 0 unless the structure at `base` has that member. Old versions give an offset as a sum. */
static uint64_t member_at(uint64_t base, Dwarf_Die *structure, const char *name)
{
    Dwarf_Die member;
    for (int end = !base || !structure->addr || dwarf_child(structure, &member); !end;
         end = dwarf_siblingof(&member, &member)) {
        Dwarf_Attribute place;
        Dwarf_Op *steps;
        size_t count;
        if (string_equal(dwarf_diename(&member), name) &&
            dwarf_getlocation(dwarf_attr(&member, DW_AT_data_member_location, &place), &steps,
                              &count) == 0)
            return base + steps[0].number;
    }
    return 0;
}

static uint64_t either(uint64_t newer, uint64_t older)
{
    return newer ? newer : older;
}

static void fill_in(GoLayout *layout, const OsModule *program, Dwarf_Die structures[STRUCTURES])
{
    const uint64_t figures = os_module_symbol(program, "runtime.memstats"),
                   pacer = os_module_symbol(program, "runtime.gcController");
    Dwarf_Die *statistics = &structures[STATISTICS], *controller = &structures[CONTROLLER];
    layout->live_bytes = either(member_at(pacer, controller, "heapMarked"),
                                member_at(figures, statistics, "heap_marked"));
    layout->size_bytes = member_at(pacer, controller, "mappedReady");
    layout->pause_nanoseconds = member_at(figures, statistics, "pause_total_ns");
    layout->last_collection = either(member_at(figures, statistics, "last_gc_nanotime"),
                                     member_at(figures, statistics, "last_gc"));
    layout->collections = member_at(figures, statistics, "numgc");
    layout->growth_percent = either(member_at(pacer, controller, "gcPercent"),
                                    os_module_symbol(program, "runtime.gcpercent"));
    layout->sampling_rate = os_module_symbol(program, "runtime.MemProfileRate");
    layout->buckets = os_module_symbol(program, "runtime.mbuckets");
    layout->goroutines = os_module_symbol(program, "runtime.allgs");
    layout->goroutine_state = MAX_OF(member_at(1, &structures[GOROUTINE], "atomicstatus"), 1) - 1;
    layout->goroutine_start = MAX_OF(member_at(1, &structures[GOROUTINE], "gopc"), 1) - 1;
}

const char *go_layout_find(GoLayout *layout, const OsProcess *process)
{
    const OsModule program = os_process_module(process, NULL);
    *layout = (GoLayout){process->pid, program.path, os_module_bias(&program)};
    const char *obstacle = os_entry_obstacle(process);
    if (obstacle || !program.path)
        return obstacle ? obstacle : "it has ended";
    OsHandle file = os_module_open(&program);
    Dwarf *dwarf = dwarf_begin((int)file, DWARF_C_READ);
    Dwarf_Die structures[STRUCTURES] = {0};
    if (dwarf)
        find_structures(dwarf, structures);
    fill_in(layout, &program, structures);
    dwarf_end(dwarf);
    os_close(&file);
    if (layout->live_bytes && layout->collections && layout->last_collection &&
        layout->growth_percent && layout->goroutines && layout->goroutine_state &&
        layout->goroutine_start)
        return NULL;
    return structures[GOROUTINE].addr
               ? "its Go is a version or a build that soak does not know"
               : "it is stripped. Build it with go build, and without -s and -w in -ldflags";
}

void go_layout_free(GoLayout *layout)
{
    free(layout->program);
}

uint64_t go_word(const GoLayout *layout, uint64_t address)
{
    uint64_t word = 0;
    os_process_peek(layout->pid, address, &word, sizeof word);
    return word;
}
