/* Windows raises the commit limit by growing its paging files, as commit nears that limit. */
#include "os/windows/paging.h"

#include <math.h>
#include <wchar.h>
#include <wctype.h>

#include "base/units.h"
#include "os/windows/calls.h"

enum { PAGE_BYTES = 4096, LONGEST_SETTINGS = 2048 };
/* The bounds of a file whose size Windows manages. */
static const double MOST_PER_RAM = 3, MOST_WITH_LITTLE_RAM = MIB(4096), MOST_OF_VOLUME = 0.125;

typedef struct {
    double ram_bytes, growth_bytes;
    WCHAR settings[LONGEST_SETTINGS]; /* strings, the last of which is empty */
} Search;

/* A setting is "C:\pagefile.sys LEAST MOST", in MiB. Windows manages a file whose sizes are 0 or
 * absent, and that gives 0. */
static double chosen_maximum(const WCHAR *settings, WCHAR drive)
{
    for (const WCHAR *setting = settings; *setting; setting += wcslen(setting) + 1) {
        const WCHAR *last_word = wcsrchr(setting, L' ');
        if (last_word && towupper(*setting) == towupper(drive))
            return MIB(wcstoul(last_word, NULL, 10));
    }
    return 0;
}

/* A volume has one paging file at most. One that cannot be measured is taken to be full. */
static BOOL CALLBACK add_growth(void *context, ENUM_PAGE_FILE_INFORMATION *file, const WCHAR *path)
{
    Search *search = context;
    ULARGE_INTEGER volume, vacant;
    if (!system_calls()->volume_space((WCHAR[]){*path, L':', L'\\', 0}, NULL, &volume, &vacant))
        return TRUE;
    const double chosen = chosen_maximum(search->settings, *path);
    const double managed = fmin(fmax(MOST_PER_RAM * search->ram_bytes, MOST_WITH_LITTLE_RAM),
                                MOST_OF_VOLUME * (double)volume.QuadPart);
    const double growth = (chosen > 0 ? chosen : managed) - (double)file->TotalSize * PAGE_BYTES;
    search->growth_bytes += fmax(fmin(growth, (double)vacant.QuadPart), 0);
    return TRUE;
}

double paging_growth_bytes(double ram_bytes)
{
    Search search = {ram_bytes};
    DWORD size = sizeof search.settings;
    if (system_calls()->registry_value(
            HKEY_LOCAL_MACHINE,
            L"SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Memory Management",
            L"PagingFiles", RRF_RT_REG_MULTI_SZ, NULL, search.settings, &size) == ERROR_SUCCESS)
        system_calls()->each_paging_file(add_growth, &search);
    return search.growth_bytes;
}
