#include <errno.h>

#include "os/file.h"
#include "os/self.h"
#include "os/windows/calls.h"
#include "tests/unit/test.h"

TEST(a_file_tells_of_its_disk_as_a_folder_does)
{
    assert_true(os_file_replace(test_path("table"), &(Text){0}));
    assert_true(os_disk_of(test_path(".")).free_bytes > 0);
    assert_true(os_disk_of(test_path("table")).free_bytes > 0);
}

/* As each heap snapshot is, before the next takes its name. */
TEST(a_file_that_is_removed_while_open_can_be_read_on_and_its_name_is_free_at_once)
{
    char bytes[4] = "";
    Strings names = {0};
    assert_true(os_file_replace(test_path("dump"), &(Text){"old", 3}));
    OsHandle old = os_file_open(test_path("dump"));
    assert_int_equal(remove(test_path("dump")), 0);
    const bool is_replaced = os_file_replace(test_path("dump"), &(Text){"new", 3});
    os_file_read_at(old, 0, bytes, 3);
    os_close(&old);
    assert_true(is_replaced);
    assert_string_equal(bytes, "old");
    assert_int_equal(remove(test_path("dump")), 0);
    assert_int_equal(remove(test_path("dump")), -1);
    assert_int_equal(errno, ENOENT);
    assert_true(folder_list_all(test_path("."), &names));
    assert_int_equal(names.count, 0);
}

TEST(shared_pages_take_no_handle)
{
    DWORD before, after;
    os_processes_forget();
    assert_true(system_calls()->handle_count(GetCurrentProcess(), &before));
    for (int i = 0; i < 50; i++)
        *(char *)os_pages_map_shared(4096) = 1;
    os_processes_forget();
    assert_true(system_calls()->handle_count(GetCurrentProcess(), &after));
    assert_true(after < before + 25);
}
