/* The room for a workload, on a made-up machine that has 7 GiB of commit left. Sizes are in GiB. */
#include "os/machine.h"
#include "os/windows/calls.h"
#include "tests/unit/test.h"

#include <wchar.h>

enum { COMMIT_LEFT = 7 };

typedef struct {
    const WCHAR *paging_file;
    uint64_t file_size, size, vacant; /* a volume of no size cannot be measured */
} Volume;

typedef struct {
    uint64_t ram;
    const WCHAR *settings; /* each ends with '|' */
    Volume volumes[3];
} Machine;

static Machine machine;

/* NOLINTBEGIN(misc-unused-parameters): a fake has the parameters of the real call */
static BOOL machine_memory(MEMORYSTATUSEX *status)
{
    status->ullTotalPhys = machine.ram << 30;
    status->ullAvailPageFile = (uint64_t)COMMIT_LEFT << 30;
    return TRUE;
}

static BOOL each_paging_file(PENUM_PAGE_FILE_CALLBACKW visit, void *context)
{
    for (const Volume *volume = machine.volumes; volume->paging_file; volume++) {
        ENUM_PAGE_FILE_INFORMATION file = {sizeof file, .TotalSize = volume->file_size << 18};
        if (!visit(context, &file, volume->paging_file))
            break;
    }
    return TRUE;
}

static BOOL volume_space(const WCHAR *root, ULARGE_INTEGER *for_user, ULARGE_INTEGER *size,
                         ULARGE_INTEGER *vacant)
{
    for (const Volume *volume = machine.volumes; volume->paging_file; volume++) {
        if (wcslen(root) == 3 && wcsncmp(root, volume->paging_file, 3) == 0 && volume->size) {
            size->QuadPart = volume->size << 30;
            vacant->QuadPart = volume->vacant << 30;
            return TRUE;
        }
    }
    return FALSE;
}

static LONG registry_value(HKEY root, const WCHAR *key, const WCHAR *name, DWORD types, DWORD *type,
                           void *value, DWORD *size)
{
    if (!machine.settings || wcscmp(name, L"PagingFiles") != 0)
        return ERROR_FILE_NOT_FOUND;
    for (size_t i = 0; i <= wcslen(machine.settings); i++)
        ((WCHAR *)value)[i] = machine.settings[i] == L'|' ? 0 : machine.settings[i];
    return ERROR_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters) */

static double growth_on(Machine played)
{
    SystemCalls *calls = system_calls();
    const SystemCalls real = *calls;
    machine = played;
    calls->machine_memory = machine_memory;
    calls->each_paging_file = each_paging_file;
    calls->volume_space = volume_space;
    calls->registry_value = registry_value;
    const double room = os_machine_room();
    *calls = real;
    return room / (1 << 30) - COMMIT_LEFT;
}

#define ON_C L"C:\\pagefile.sys"
#define ON_D L"D:\\pagefile.sys"
#define AUTOMATIC L"?:\\pagefile.sys|"

TEST(a_managed_paging_file_grows_to_three_times_the_memory_within_an_eighth_of_its_volume)
{
    assert_near(growth_on((Machine){16, AUTOMATIC, {{ON_C, 3, 1000, 500}}}), 48 - 3, 0);
    assert_near(growth_on((Machine){16, ON_C " 0 0|", {{ON_C, 3, 1000, 500}}}), 48 - 3, 0);
    assert_near(growth_on((Machine){1, AUTOMATIC, {{ON_C, 1, 1000, 500}}}), 4 - 1, 0);
    assert_near(growth_on((Machine){16, AUTOMATIC, {{ON_C, 3, 160, 100}}}), 20 - 3, 0);
    assert_near(growth_on((Machine){16, AUTOMATIC, {{ON_C, 30, 160, 100}}}), 0, 0);
}

TEST(a_paging_file_grows_only_into_the_free_space_of_its_own_volume)
{
    assert_near(growth_on((Machine){16, AUTOMATIC, {{ON_C, 3, 1000, 5}}}), 5, 0);
    assert_near(growth_on((Machine){16, ON_C " 1024 65536|", {{ON_C, 3, 1000, 0}}}), 0, 0);
    const Machine two = {16, ON_C " 0 0|" ON_D " 0 0|", {{ON_C, 3, 1000, 2}, {ON_D, 8, 1000, 900}}};
    assert_near(growth_on(two), 2 + 48 - 8, 0);
}

TEST(a_paging_file_of_a_chosen_size_stops_at_its_maximum)
{
    const Machine two = {16,
                         ON_C " 2048 2048|d:\\pagefile.sys 1024 65536|",
                         {{ON_C, 2, 1000, 500}, {ON_D, 1, 100, 90}}};
    assert_near(growth_on(two), 64 - 1, 0);
}

TEST(a_paging_file_that_is_absent_or_unknown_adds_no_room)
{
    assert_near(growth_on((Machine){16, L""}), 0, 0);
    assert_near(growth_on((Machine){16, AUTOMATIC, {{ON_C, 3, 0, 500}}}), 0, 0);
    assert_near(growth_on((Machine){16, NULL, {{ON_C, 3, 1000, 500}}}), 0, 0);
}
