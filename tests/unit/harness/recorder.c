#include "harness/store/recorder.h"
#include "harness/store/identity.h"
#include "tests/unit/test.h"

enum { ROWS = 300, COLUMNS = 20 };

static int writes, first_failure, failures;

static bool write_fails(void)
{
    return ++writes >= first_failure && writes < first_failure + failures;
}

static double value_of(size_t row, size_t column)
{
    return (row + column) % 7 ? (double)(row * 1000 + column) : NAN;
}

static void check_samples(const Samples *samples)
{
    assert_int_equal(samples->count, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            assert_near(fmax(samples_get(samples, row, column), -1),
                        fmax(value_of(row, column), -1), 0);
}

static void record(const char *path)
{
    Error error;
    Store *store;
    Run run = run_empty();
    run.plan.name = string_copy("test"), run.recording.ended = ENDED_RUNNING;
    identity_stamp(&run);
    for (char name[] = "a"; name[0] < 'a' + COLUMNS; name[0]++)
        recording_find_or_add_series(&run.recording, name);
    for (int tries = 0; !store_open(&store, path, STORE_CREATE, &error); tries++)
        assert_true(tries < 10);
    Recorder recorder;
    OsLock *lock = os_lock_new();
    recorder_open(&recorder, &run, store, lock);
    for (size_t row = 0; row < ROWS; row++) {
        double values[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            values[column] = value_of(row, column);
        recorder_add(&recorder, (double)row, NAN, values);
        if (row % 100 == 0)
            recorder_save(&recorder, &error);
    }
    recorder_load_samples(&recorder, &run.recording.samples);
    check_samples(&run.recording.samples);
    for (int tries = 0; !recorder_save(&recorder, &error); tries++)
        assert_true(tries < 10);
    recorder_close(&recorder);
    os_lock_free(lock);
    store_close(store);
    run_free(&run);
}

TEST(failing_each_database_write_in_turn_loses_no_sample)
{
    for (first_failure = 1; first_failure <= MAX_OF(writes, 1); first_failure++) {
        char name[32];
        snprintf(name, sizeof name, "%d.db", first_failure);
        const char *path = test_path(name);
        writes = 0, failures = 1 + first_failure % 3;
        test_fail_writes(write_fails);
        record(path);
        test_fail_writes(NULL);

        Store *store;
        Error error;
        RunIds ids = {0};
        Samples samples = {0};
        assert_true(store_open(&store, path, STORE_UPDATE, &error) &&
                    store_list_all(store, &ids, &error));
        assert_int_equal(ids.count, 1);
        assert_true(store_load_samples(store, 1, 0, ROWS + 1, &samples, &error));
        check_samples(&samples);
        samples_free(&samples);
        free(ids.items);
        store_close(store);
    }
    assert_true(first_failure > 50);
}

TEST(the_outline_of_a_long_run_stays_bounded_and_spans_it)
{
    Run run = run_empty();
    recording_find_or_add_series(&run.recording, "a");
    Recorder recorder;
    recorder_open(&recorder, &run, NULL, NULL);
    for (int i = 0; i < 100000; i++) {
        recorder_add(&recorder, i, NAN, &(double){i});
        samples_truncate(&recorder.pending, 0);
    }
    assert_in_range(recorder.outline.count, 200, 900);
    assert_true(recorder.outline.seconds[recorder.outline.count - 1] > 99000);
    recorder_close(&recorder);
    run_free(&run);
}
