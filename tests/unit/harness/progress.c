#include "harness/supervise/progress.h"
#include "tests/unit/test.h"

TEST(a_progress_line_gives_steps_series_a_phase_and_a_note)
{
    Progress progress;
    Recording recording = recording_empty();
    progress_init(&progress, &(Secrets){0});
    char *phase = progress_parse(&progress, &recording,
                                 "step=12  steps=5e7 loss=0.5 phase=warm note.k=a b=c\r")
                      .phase;
    assert_string_equal(phase, "warm");
    assert_near(progress.step, 12, 0);
    assert_near(recording.announced_steps, 5e7, 0);
    assert_near(progress.fresh[recording_find_or_add_series(&recording, "loss")], 0.5, 0);
    assert_string_equal(pairs_get(&recording.notes, "k"), "a b=c");
    free(phase);
    recording_free(&recording);
}

TEST(a_progress_line_cannot_forge_a_built_in_series_or_add_junk)
{
    Progress progress;
    Recording recording = recording_empty();
    progress_init(&progress, &(Secrets){0});
    assert_null(progress_parse(&progress, &recording, "rss=1 x=nan y=1z =3 bare z= phase=").phase);
    assert_int_equal(recording.series_count, 0);
    recording_free(&recording);
}

TEST(a_run_keeps_244_series_of_its_own_and_reports_the_one_that_matters_of_the_rest)
{
    Progress progress;
    Recording recording = recording_empty();
    progress_init(&progress, &(Secrets){0});
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        recording_add_series(&recording, &BUILT_IN_SERIES[id]);
    for (int i = 0; i < 300; i++) {
        char *line = string_printf("own%d=1", i);
        progress_parse(&progress, &recording, line);
        free(line);
    }
    assert_int_equal(recording.series_count - SERIES_COUNT, 244);
    assert_string_equal(recording_event(&recording, EVENT_SERIES_DROPPED)->text, "own244");
    progress_parse(&progress, &recording, "queue_bytes=1 own300=1");
    assert_string_equal(recording_event(&recording, EVENT_SERIES_DROPPED)->text, "queue_bytes");
    recording_free(&recording);
}
