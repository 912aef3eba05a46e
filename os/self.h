/* This process: who it is, where its parts are, and its own memory. */
#pragma once

#include "base/error.h"
#include "os/process.h"

/* Undoes what a careless parent may have left: closed standard streams and ignored children. */
void os_self_prepare(void);
OsPid os_self_pid(void);
char *os_self_program(void); /* its path; the caller frees it */
double os_self_cpu_seconds(void);
bool os_self_is_privileged(void);
const char *const *os_self_environment(void); /* NAME=VALUE, ending with NULL */
void os_self_unset_variable(const char *name);
void os_random(void *bytes, size_t size); /* fit for secrets */

/* Where another part of soak is: beside this one in the build tree, or under ../lib/soak once
 * installed. The caller frees it. */
char *os_install_path(const char *name);

/* A library stays loaded for good. The name NULL is this program with its own. NULL on failure,
 * with the loader's own words. */
void *os_library_open(const char *name, Error *error);
void *os_library_find(void *library, const char *symbol);
extern const char OS_BLAS_LIBRARY[]; /* OpenBLAS's name here */

/* Committed and untouched memory, straight from the system. NULL if it refuses. */
void *os_pages_map(size_t bytes);
void *os_pages_map_shared(size_t bytes); /* the same, for good, as memory that others could map */
void os_pages_unmap(void *pages, size_t bytes);
/* Has malloc keep freed memory for the next step, or every step would fault its pages in. */
void os_heap_keep_freed(void);
void os_heap_trim(void);

typedef enum { OS_FORK_FAILED, OS_FORK_IS_CHILD, OS_FORK_CHILD_ENDED } OsFork;

/* Goes on in a copy of this process. The original returns only when that has ended.
 *
 * Where a process cannot be copied, the program is started again with the same arguments. That one
 * is catching up until it comes to this call, and should repeat nothing that others can see. */
OsFork os_fork_and_wait(Exit *exit);
bool os_fork_is_catching_up(void);

/* Has what is printed to stdout leave by the end of each line, or sooner. */
void os_print_promptly(void);
