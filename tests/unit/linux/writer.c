#include "harness/runtimes/probe/writer.h"
#include "tests/unit/test.h"

TEST(a_table_is_not_full_while_one_of_its_places_holds_nothing)
{
    static Writer writer;
    assert_true(writer_open(&writer, test_path("."), 1, NATIVE_TABLE_KIND, TABLE_NATIVE));
    for (uint32_t i = 0; i < TABLE_MOST_STACKS; i++)
        writer_account(&writer, writer_stack(&writer, &(TableStack){{{0, i}}, 1}), 1, 0, 1);
    writer_account(&writer, 77, -1, 0, -1);
    assert_int_equal(writer_stack(&writer, &(TableStack){.depth = 2}), 77);
    writer_account(&writer, 77, 1, 0, 1);
    assert_int_equal(writer_stack(&writer, &(TableStack){.depth = 3}), NO_STACK);
    assert_int_equal(writer.table->header.dropped, 1);
    writer_close(&writer);
}
