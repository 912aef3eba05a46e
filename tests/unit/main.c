/* Usage: unit [PATTERN] */
#include <ftw.h>
#include <unistd.h>

#include "engine/cpu/loops.h"
#include "os/file.h"
#include "os/self.h"
#include "tests/unit/test.h"

static struct CMUnitTest tests[1000];
static size_t count;
static char folder[256];
static void (*at_end)(void);

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path) && rmdir(path);
}

void test_at_end(void (*undo)(void))
{
    at_end = undo;
}

static int clean_up(void **state)
{
    (void)state;
    if (at_end)
        at_end();
    at_end = NULL;
    if (folder[0])
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    folder[0] = '\0';
    return 0;
}

const char *test_path(const char *name)
{
    static char paths[4][512];
    static size_t next;
    if (!folder[0]) {
        unsigned long long unique;
        os_random(&unique, sizeof unique);
        char *temporary = os_path_real(getenv("TEMP") ? getenv("TEMP") : "/tmp");
        snprintf(folder, sizeof folder, "%s/soak-unit-%llx", temporary, unique);
        free(temporary);
        assert_true(os_folder_make(folder));
    }
    char *path = paths[next++ % COUNT_OF(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

FILE *test_file(const char *bytes, size_t length)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    rewind(file);
    return file;
}

void test_register(const char *name, CMUnitTestFunction function)
{
    tests[count++] = (struct CMUnitTest){name, function, NULL, clean_up, NULL};
}

int main(int argc, char **argv)
{
    os_self_prepare();
    Error error;
    if (!cpu_load_blas(&error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests, count, NULL, NULL) != 0;
}
