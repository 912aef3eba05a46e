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

/* False if it is not ready. Its texts are sure to end. */
bool table_read_header(OsHandle file, TableHeader *header);
bool table_read_header_at(const char *path, TableHeader *header);
