#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/tree/tree.h"
#include "tests/unit/test.h"

static pid_t idle_child(void)
{
    const pid_t child = fork();
    if (child == 0)
        sleep(10), _exit(0);
    return child;
}

static void end(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

TEST(a_reused_pid_is_not_mistaken_for_the_old_process)
{
    const pid_t child = idle_child();
    Tree tree;
    assert_true(tree_open(&tree, child, false));
    assert_false(tree_refresh(&tree));
    tree.members[0].process.started--; /* as if an earlier process had had this pid */
    assert_true(tree_refresh(&tree));
    assert_int_equal(tree.count, 0);
    tree_close(&tree);
    end(child);
}

TEST(children_are_found_with_or_without_the_kernels_list)
{
    for (int listed = 0; listed < 2; listed++) {
        Tree tree;
        assert_true(tree_open(&tree, getpid(), true));
        tree.lists_children &= listed;
        const pid_t child = idle_child();
        assert_true(tree_refresh(&tree) && tree_has(&tree, child));
        end(child);
        assert_true(tree_refresh(&tree) && !tree_has(&tree, child));
        tree_close(&tree);
    }
}
