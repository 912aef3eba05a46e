/* Files and folders, where C's own library has no word for it. The caller frees returned text. */
#pragma once

#include "base/text.h"
#include "os/stream.h"

typedef enum { OS_ABSENT, OS_FILE, OS_FOLDER, OS_OUT_OF_REACH } OsFileKind;

typedef struct {
    OsFileKind kind;
    uint64_t id; /* tells it from a file that later takes its name */
    uint64_t bytes;
    int64_t written_nanoseconds;
} OsFileFacts;

OsFileFacts os_file_facts(const char *path);
bool os_can_read(const char *path);
bool os_can_write(const char *path);
/* Whether it is on NFS or the like, where locks and shared memory cannot be trusted. */
bool os_is_on_network(const char *path);

typedef struct {
    double free_bytes;
    bool is_memory; /* what is written to it takes as much memory */
} OsDisk;

OsDisk os_disk_of(const char *path);

bool os_folder_make(const char *path); /* with those above it; true if it is there already */
/* The names in it, sorted, without those that start with a dot. */
bool os_folder_list(const char *path, Strings *names);
/* Readers see the old content or the new, and never a part. */
bool os_file_replace(const char *path, const Text *content);

/* For a file that another user may have made: it opens only a plain file, and follows no link. */
OsHandle os_file_open(const char *path);
uint64_t os_file_size(OsHandle file);
/* What lies past its end reads as zero. False if none of it is there. */
bool os_file_read_at(OsHandle file, uint64_t offset, void *bytes, size_t size);

const char *os_path_name(const char *path); /* its last part */
char *os_path_folder(const char *path);     /* the rest, or "." */
char *os_path_absolute(const char *path);   /* NULL for NULL */
char *os_path_real(const char *path);       /* absolute and without links, if it exists */
char *os_path_within(const char *folder, const char *path); /* an absolute path stays as it is */
/* Adds the files that a word of the command line stands for. Where the shell leaves * and ? to the
 * program, those are the ones that fit it, if any do. Else it is the word itself. */
void os_path_expand(const char *word, Strings *paths);
/* Where soak may keep things between runs. */
char *os_cache_folder(void);
/* Whether a name fits a pattern with *, ? and [], in either case. */
bool os_name_matches(const char *pattern, const char *name);
