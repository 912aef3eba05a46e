#include "harness/history/revision.h"

#include <string.h>

#include "base/memory.h"
#include "os/job.h"

typedef struct {
    const char *key, *tag;
    const char *variables[16]; /* a pull request's own branch comes before the ref that is built */
    const char *git[4];
} LineageSource;

static const LineageSource SOURCES[] = {
    {LINEAGE_REVISION,
     "commit",
     {"GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
      "BUILD_SOURCEVERSION", "BITBUCKET_COMMIT"},
     {"rev-parse", "--verify", "--quiet", "HEAD"}},
    {LINEAGE_BRANCH,
     "branch",
     {"GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
      "CI_COMMIT_REF_NAME", "CHANGE_BRANCH", "ghprbSourceBranch", "BRANCH_NAME", "GIT_BRANCH",
      "BUILDKITE_BRANCH", "CIRCLE_BRANCH", "SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH",
      "BUILD_SOURCEBRANCHNAME", "BITBUCKET_BRANCH"},
     {"symbolic-ref", "--short", "--quiet", "HEAD"}},
    {LINEAGE_BASELINE,
     NULL,
     {"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
      "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", "CHANGE_TARGET", "ghprbTargetBranch",
      "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "SYSTEM_PULLREQUEST_TARGETBRANCH",
      "BITBUCKET_PR_DESTINATION_BRANCH"}},
    {LINEAGE_DEFAULT_BRANCH, NULL, {"CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"}},
};

const char *revision_short_name(const char *ref)
{
    static const char *const PREFIXES[] = {"refs/heads/", "refs/tags/", "refs/remotes/", "origin/"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        ref += string_starts(ref, PREFIXES[i]) ? strlen(PREFIXES[i]) : 0;
    return ref;
}

/* Buildkite gives HEAD for a build that was started by hand. */
static const char *from_variables(const LineageSource *source)
{
    for (const char *const *name = source->variables; *name; name++) {
        const char *value = getenv(*name);
        if (value && *value && !string_equal(value, "HEAD"))
            return revision_short_name(value);
    }
    return NULL;
}

static void ask_git(const LineageSource *source, const char *folder, Text *answer)
{
    const char *const *git = source->git;
    const char *const words[] = {"git", "-C", folder, git[0], git[1], git[2], git[3], NULL};
    Exit exit;
    if (!os_filter(words, &(Text){0}, answer, &exit) || exit.code != 0)
        text_clear(answer);
}

static void record(Run *run, const LineageSource *source, const char *folder)
{
    Text answer = {0};
    const char *value = source->tag ? pairs_get(&run->plan.tags, source->tag) : NULL;
    value = value && *value ? value : from_variables(source);
    if (!value && folder && source->git[0])
        ask_git(source, folder, &answer);
    value = value ? value : text_string(&answer);
    if (*value)
        pairs_take(&run->lineage, source->key, string_clean(value, strcspn(value, "\r\n")));
    text_free(&answer);
}

/* GitHub's merge queue builds gh-readonly-queue/TARGET/pr-NUMBER-HASH, whatever the CI service. */
static void read_merge_queue(Run *run)
{
    static const char QUEUE[] = "gh-readonly-queue/";
    const char *branch = run_branch(run);
    if (!branch || !string_starts(branch, QUEUE))
        return;
    const char *target = branch + strlen(QUEUE), *entry = strrchr(target, '/');
    if (!entry || !string_starts(entry, "/pr-"))
        return;
    if (!run_baseline(run))
        pairs_take(&run->lineage, LINEAGE_BASELINE,
                   string_printf("%.*s", (int)(entry - target), target));
    const char *number = entry + strlen("/pr-");
    pairs_take(&run->lineage, LINEAGE_BRANCH,
               string_printf("pr-%.*s", (int)strcspn(number, "-"), number));
}

void revision_record(Run *run, const char *folder)
{
    for (const LineageSource *source = SOURCES; source < SOURCES + COUNT_OF(SOURCES); source++)
        if (!pairs_get(&run->lineage, source->key))
            record(run, source, folder);
    read_merge_queue(run);
    /* GitHub has no variable for the default branch, but runs a schedule on no other. */
    if (string_equal(getenv("GITHUB_EVENT_NAME"), "schedule") && getenv("GITHUB_REF_NAME"))
        pairs_set(&run->lineage, LINEAGE_DEFAULT_BRANCH, getenv("GITHUB_REF_NAME"));
}
