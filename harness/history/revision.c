#include "harness/history/revision.h"

#include <string.h>

#include "base/memory.h"
#include "os/job.h"

typedef struct {
    const char *key, *tag;
    const char *variables[10]; /* a pull request's own branch comes before the ref that is built */
    const char *git[4];
} Source;

static const Source SOURCES[] = {
    {LINEAGE_REVISION,
     "commit",
     {"GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
      "BUILD_SOURCEVERSION", "BITBUCKET_COMMIT"},
     {"rev-parse", "--verify", "--quiet", "HEAD"}},
    {LINEAGE_BRANCH,
     "branch",
     {"GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BRANCH_NAME", "GIT_BRANCH",
      "BUILDKITE_BRANCH", "CIRCLE_BRANCH", "BUILD_SOURCEBRANCHNAME", "BITBUCKET_BRANCH"},
     {"symbolic-ref", "--short", "--quiet", "HEAD"}},
};

/* Buildkite gives HEAD for a build that was started by hand. */
static const char *from_variables(const Source *source)
{
    for (const char *const *name = source->variables; *name; name++) {
        const char *value = getenv(*name);
        if (value && *value && !string_equal(value, "HEAD"))
            return string_starts(value, "origin/") ? value + strlen("origin/") : value;
    }
    return NULL;
}

static void ask_git(const Source *source, const char *folder, Text *answer)
{
    const char *const *git = source->git;
    const char *const words[] = {"git", "-C", folder, git[0], git[1], git[2], git[3], NULL};
    Exit exit;
    if (!os_filter(words, &(Text){0}, answer, &exit) || exit.code != 0)
        text_clear(answer);
}

void revision_record(Run *run, const char *folder)
{
    for (const Source *source = SOURCES; source < SOURCES + COUNT_OF(SOURCES); source++) {
        Text answer = {0};
        const char *value = pairs_get(&run->plan.tags, source->tag);
        value = value && *value ? value : from_variables(source);
        if (!value && folder)
            ask_git(source, folder, &answer);
        value = value ? value : text_string(&answer);
        if (*value)
            pairs_take(&run->lineage, source->key, string_clean(value, strcspn(value, "\r\n")));
        text_free(&answer);
    }
}
