/* The system calls that the counters are read through. They are a table, so that wine.c can mend
 * those that Wine answers falsely, and so that tests can play any version of Windows. */
#pragma once

#include "os/windows/win32.h"

#include <pdh.h>
#include <psapi.h>
#include <winternl.h>

/* PROCESS_MEMORY_COUNTERS_EX2. Before its update of September 2023, Windows 10 leaves the last two
 * fields unwritten. */
typedef struct {
    DWORD size, page_faults;
    SIZE_T peak_working_set, working_set;
    SIZE_T pools[4];
    SIZE_T pagefile, peak_pagefile, private_bytes;
    SIZE_T private_working_set;
    ULONG64 shared_commit;
} MemoryCounters;

#define UNWRITTEN UINT64_MAX

/* What query_process is asked, and its answer about handles. */
enum { PROCESS_HANDLES = 51, PROCESS_COMMAND_LINE = 60 };

typedef struct {
    HANDLE value;
    ULONG_PTR counts[2];
    ULONG access, type, attributes, reserved;
} HandleEntry;

typedef struct {
    ULONG_PTR count, reserved;
    HandleEntry items[];
} HandleList;

/* OBJECT_TYPE_INFORMATION. Its name follows it, and then the next, on a boundary of 8 bytes. */
typedef struct {
    UNICODE_STRING name;
    ULONG counts[13];
    GENERIC_MAPPING mapping;
    ULONG access;
    BOOLEAN flags[2];
    UCHAR index;
    ULONG pools[3];
} ObjectType;

#define STATUS_WRONG_LENGTH ((NTSTATUS)0xC0000004)

/* NtQueryInformationProcess, and those that are called like it. */
typedef NTSTATUS Query(HANDLE subject, ULONG topic, void *answer, ULONG size, ULONG *needed);

typedef struct {
    Query *query_system; /* it takes no subject */
    Query *query_process;
    HANDLE (*open_process)(DWORD access, BOOL inherit, DWORD pid);
    BOOL (*close)(HANDLE process);
    DWORD (*wait)(HANDLE process, DWORD milliseconds);
    BOOL (*times)(HANDLE process, FILETIME *start, FILETIME *end, FILETIME *kernel, FILETIME *user);
    BOOL (*memory)(HANDLE process, MemoryCounters *counters, DWORD size);
    BOOL (*handle_count)(HANDLE process, DWORD *count);
    BOOL (*machine_memory)(MEMORYSTATUSEX *status);
    OsPid (*guard_of)(HANDLE process);
    void (*ticks_awake)(ULONGLONG *ticks);
    PDH_STATUS (*open_query)(const WCHAR *log, DWORD_PTR tag, PDH_HQUERY *query);
    PDH_STATUS (*add_counter)(PDH_HQUERY query, const WCHAR *path, DWORD_PTR tag, PDH_HCOUNTER *to);
    PDH_STATUS (*collect)(PDH_HQUERY query);
    PDH_STATUS(*counter_array)
    (PDH_HCOUNTER, DWORD, DWORD *, DWORD *, PDH_FMT_COUNTERVALUE_ITEM_W *);
    PDH_STATUS (*close_query)(PDH_HQUERY query);
    __typeof__(EnumPageFilesW) *each_paging_file;
    __typeof__(GetDiskFreeSpaceExW) *volume_space;
    __typeof__(RegGetValueW) *registry_value;
} SystemCalls;

/* Only tests write to it. */
SystemCalls *system_calls(void);
SystemCalls system_calls_of_windows(void);

/* Asks until the answer fits. NULL on failure; else the caller frees it. */
void *query_whole(Query *query, HANDLE subject, ULONG topic, ULONG likely_size);

/* From a library of the system's own folder, which stays loaded. NULL if either is missing. */
void *system_function(const char *library, const char *name);

/* wine.c */
void wine_mend(SystemCalls *calls);
const char *wine_version(void); /* NULL on Windows itself */
