#include <sys/stat.h>
#include <unistd.h>

#include "base/embed.h"
#include "harness/store/identity.h"
#include "harness/store/store.h"
#include "tests/unit/test.h"

EMBED(FORMAT_1, "tests/fixtures/format-1.db");
enum { FORMAT_1_BYTES = 37888 };

static Store *opened(const char *path, StoreMode mode)
{
    Store *store;
    Error error;
    if (!store_open(&store, path, mode, &error))
        fail_msg("%s", error.message);
    return store;
}

/* Each sample has one reading, and each series has `rows / series` samples in a row. */
static void add_run(Store *store, size_t rows, size_t series)
{
    Error error;
    Run run = run_empty();
    run.plan.name = string_copy("test"), run.recording.ended = ENDED_COMPLETED;
    identity_stamp(&run);
    events_add(&run.recording.events, (Event){EVENT_NO_SITES, .text = "a notice"});
    for (size_t i = 0; i < series; i++) {
        char name[32];
        snprintf(name, sizeof name, "s%zu", i);
        const SeriesKind kind = series_kind_of(name);
        recording_add_series(&run.recording, &kind);
    }
    for (size_t row = 0; row < rows; row++)
        samples_set(&run.recording.samples,
                    samples_add_row(&run.recording.samples, (double)row, NAN), row * series / rows,
                    (double)row);
    assert_true(store_begin(store, &error));
    const bool ok = store_save_run(store, &run, &error) &&
                    store_save_samples(store, &run, &run.recording.samples, 0, &error);
    if (!store_end(store, ok, &error))
        fail_msg("%s", error.message);
    run_free(&run);
}

static void write_run(const char *path, size_t rows, size_t series)
{
    Store *store = opened(path, STORE_CREATE);
    add_run(store, rows, series);
    store_close(store);
}

static size_t count_runs(Store *store)
{
    Error error;
    RunIds ids = {0};
    if (!store_list_all(store, &ids, &error))
        fail_msg("%s", error.message);
    free(ids.items);
    return ids.count;
}

static off_t bytes_of(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_size;
}

TEST(store_keeps_series_that_come_and_go_at_the_cost_of_their_readings)
{
    enum { ROWS = 20000, SERIES = 1000 };
    const char *one = test_path("one.db"), *many = test_path("many.db");
    write_run(one, ROWS, 1);
    write_run(many, ROWS, SERIES);
    /* A second row for each sample, and the series' names. A full table would take 60 times. */
    assert_in_range(bytes_of(many), 1, 3 * bytes_of(one));

    Error error;
    Samples samples = {0};
    Store *store = opened(many, STORE_READ);
    assert_true(store_load_samples(store, 1, 0, ROWS, &samples, &error));
    assert_int_equal(samples.count, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        assert_near(samples_get(&samples, row, row * SERIES / ROWS), (double)row, 0);
    for (size_t series = 0; series < SERIES; series++)
        assert_int_equal(samples.series[series].count, ROWS / SERIES);
    samples_free(&samples);
    store_close(store);
}

TEST(store_refuses_a_write_by_a_reader)
{
    const char *path = test_path("soak.db");
    write_run(path, 1, 1);
    Error error;
    Store *reader = opened(path, STORE_READ);
    assert_false(store_delete_runs(reader, &(RunIds){&(int64_t){1}, 1}, &error));
    assert_int_equal(count_runs(reader), 1);
    store_close(reader);
}

TEST(store_is_whole_without_its_log_when_a_reader_outlasts_the_writer)
{
    const char *path = test_path("soak.db"), *alone = test_path("alone.db");
    Store *writer = opened(path, STORE_CREATE);
    add_run(writer, 1, 1);
    Store *reader = opened(path, STORE_READ);
    add_run(writer, 1, 1);
    store_close(writer);
    store_close(reader);
    assert_int_equal(rename(path, alone), 0);
    reader = opened(alone, STORE_READ);
    assert_int_equal(count_runs(reader), 2);
    store_close(reader);
}

TEST(store_reader_sees_whole_runs_that_were_added_after_an_upgrade_beneath_it)
{
    const char *path = test_path("soak.db");
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(FORMAT_1, 1, FORMAT_1_BYTES, file), FORMAT_1_BYTES);
    fclose(file);
    Store *reader = opened(path, STORE_READ);
    write_run(path, 1, 1);
    Run run;
    Error error;
    assert_true(store_load_run(reader, 5, &run, &error));
    assert_non_null(recording_event(&run.recording, EVENT_NO_SITES));
    run_free(&run);
    store_close(reader);
}

TEST(store_reader_without_locks_fails_once_the_file_changes)
{
    const char *path = test_path("soak.db"), *index = test_path("soak.db-shm");
    write_run(path, 1, 1);
    test_block_path(index); /* so that the index cannot be made */
    Store *reader = opened(path, STORE_READ);
    assert_int_equal(count_runs(reader), 1);
    assert_true(remove(index) == 0 || rmdir(index) == 0);
    write_run(path, 1000, 1);
    Error error;
    RunIds ids = {0};
    assert_false(store_list_all(reader, &ids, &error));
    assert_contains(error.message, "changed while it was being read");
    free(ids.items);
    store_close(reader);
}
