/* What soak takes from GNU's C library and that of Windows lacks. Every file is compiled with this
 * ahead of it. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *memmem(const void *bytes, size_t length, const void *part, size_t part_length);
char *strcasestr(const char *text, const char *part);
char *strsep(char **rest, const char *separators);
const char *strsignal(int signal); /* by Linux's numbers, since only its runs end by signals */
void *reallocarray(void *items, size_t count, size_t size);

/* These keep equal items in their order, as GNU's do, so both systems give the same results. */
void libc_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define qsort libc_qsort
void qsort_r(void *items, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context);

/* Windows' own stop at the years 1970 and 3000. */
time_t libc_timegm(const struct tm *parts);
struct tm *libc_gmtime_r(const time_t *moment, struct tm *parts);
#define timegm libc_timegm
#define gmtime_r libc_gmtime_r

/* Windows' own is in the root of the drive, where only an administrator may write. */
FILE *libc_tmpfile(void);
#define tmpfile libc_tmpfile

/* Windows' own may leave the name taken for as long as anyone has the file open. */
int libc_remove(const char *path);
#define remove(path) libc_remove(path)

/* Windows' own gives a position in a pipe too, as if it could go back there. */
long libc_ftell(FILE *file);
#define ftell libc_ftell

/* These round a tie to even and print "nan", as on Linux. Windows' own depend on its version. */
#define snprintf __mingw_snprintf
#define vsnprintf __mingw_vsnprintf
#define PRINTF_STYLE __MINGW_PRINTF_FORMAT

/* mingw's own convert their argument to each width in turn, which -Wconversion reports. */
#undef isfinite
#undef isinf
#undef isnan
#undef signbit
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf_sign
#define isnan __builtin_isnan
#define signbit __builtin_signbit
