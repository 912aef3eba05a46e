/* The probes' tables, from outside. A workload may have overwritten one, so none is trusted. */
#pragma once

#include "harness/runtimes/probe/table.h"
#include "os/process.h"

typedef struct {
    char *path;
    OsPid pid;
} TableFile;

typedef struct {
    TableFile *items;
    size_t count;
} TableFiles;

TableFiles tables_list(const char *folder); /* none for NULL */
void tables_free(TableFiles *files);

void tables_request(const char *folder, const char *request); /* one of table.h's */

/* False if it is not ready, or of another version. Its texts are sure to end. */
bool table_read_header(OsHandle file, TableHeader *header);
bool table_read_header_at(const char *path, TableHeader *header);
