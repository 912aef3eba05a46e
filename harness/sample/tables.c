#include "harness/sample/tables.h"

#include "base/memory.h"
#include "os/file.h"

TableFiles tables_list(const char *folder)
{
    TableFiles files = {0};
    Strings names = {0};
    if (folder)
        os_folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        APPEND(files.items, files.count,
               (TableFile){string_printf("%s/%s", folder, names.items[i]),
                           (OsPid)strtol(names.items[i], NULL, 10)});
    strings_free(&names);
    return files;
}

void tables_free(TableFiles *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
}

void tables_request(const char *folder, const char *request)
{
    char *path = os_path_within(folder, request);
    os_file_replace(path, &(Text){0});
    free(path);
}

bool table_read_header(OsHandle file, TableHeader *header)
{
    if (!os_file_read_at(file, 0, header, sizeof *header))
        return false;
    header->trouble[sizeof header->trouble - 1] = '\0';
    for (TableGauge *gauge = header->gauges; gauge < header->gauges + TABLE_MOST_GAUGES; gauge++)
        gauge->name[sizeof gauge->name - 1] = '\0';
    return header->language != 0 && header->version == TABLE_VERSION;
}

bool table_read_header_at(const char *path, TableHeader *header)
{
    OsHandle file = os_file_open(path);
    const bool ok = file != OS_NO_HANDLE && table_read_header(file, header);
    os_close(&file);
    return ok;
}
