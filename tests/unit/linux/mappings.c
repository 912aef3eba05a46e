#include <sys/mman.h>
#include <unistd.h>

#include "os/process.h"
#include "tests/unit/test.h"

TEST(mappings_are_counted_as_their_protection_splits_them)
{
    enum { PAGES = 101 };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    OsProcess self;
    assert_true(os_process_find(getpid(), &self));
    char *area = mmap(NULL, PAGES * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const double before = os_process_count_mappings(&self);
    for (size_t i = 1; i < PAGES; i += 2)
        mprotect(area + i * page, page, PROT_READ);
    const double after = os_process_count_mappings(&self);
    munmap(area, PAGES * page);
    assert_near(after - before, PAGES - 1, 0);
}
