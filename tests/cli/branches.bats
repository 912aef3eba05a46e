#!/usr/bin/env bats
# Branches and pull requests: what each run is held against, and what may become a baseline.
load common

# night CODE MIB [FLAGS...]: one more run of app, which --compare gives that exit code.
night() {
    [ -f "$2.csv" ] || trace "$2.csv" "$2" 30
    exits "$1" soak import "$2.csv" --name app --compare --json "${@:3}"
}

@test "a worse branch fails again on a rerun, until it is accepted" {
    night 0 100 --tag branch=main
    for commit in b1 b1 b2 b2; do night 1 300 --tag branch=topic --tag commit=$commit; done
    holds '.runs[0].history | contains("Worse since b1; last good run 1")'
    exits 0 soak accept
    night 0 300 --tag branch=topic
    night 1 300 --tag branch=main
}

@test "a pull request is held against its target, and joins no history" {
    night 0 100 --tag branch=main
    night 0 300 --tag branch=release --name other
    night 1 200 --tag branch=release
    exits 0 soak accept
    night 0 200 --tag branch=fix --baseline origin/release
    holds '.runs[0] | .baseline == "release" and (.history | endswith("1 run on release."))'
    night 1 200 --tag branch=fix --baseline main
    for _ in 1 2 3; do night 0 50 --tag branch=main --baseline main; done
    night 0 100 --tag branch=main --baseline main
    night 0 100 --tag branch=main
    holds '.runs[0].history | endswith("its history of 1 run.")'
    night 1 200 --tag branch=stacked --baseline never-ran
    exits 1 soak compare 4 --baseline main
    exits 1 soak check 4 --baseline main --compare
    exits 2 soak compare 1 2 --baseline main
}

@test "each CI service's pull requests have their own branch, and their target" {
    night 0 100 --tag branch=main
    # detects BRANCH BASELINE VARIABLES...
    detects() {
        exits 0 env "${@:3}" "$SOAK" import 100.csv --name app --json
        holds ".runs[0] | [.branch, .baseline] == [\"$1\", $2]"
    }
    detects a/b '"main"' GITHUB_REF_NAME=7/merge GITHUB_HEAD_REF=a/b GITHUB_BASE_REF=main
    detects main null GITHUB_REF_NAME=main GITHUB_HEAD_REF= GITHUB_BASE_REF=
    detects pr-7 '"v/1"' GITHUB_REF_NAME=gh-readonly-queue/v/1/pr-7-0123abc
    detects a/b '"main"' CI_COMMIT_REF_NAME=refs/merge-requests/7/merge CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=a/b CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main
    detects a/b '"main"' BUILD_SOURCEBRANCH=refs/pull/7/merge BUILD_SOURCEBRANCHNAME=merge SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/a/b SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main
    detects a/b null BUILD_SOURCEBRANCH=refs/heads/a/b BUILD_SOURCEBRANCHNAME=b
    detects a/b '"main"' BRANCH_NAME=PR-7 CHANGE_BRANCH=a/b CHANGE_TARGET=main
    detects a/b '"main"' BUILDKITE_BRANCH=a/b BUILDKITE_PULL_REQUEST_BASE_BRANCH=main
    detects a/b '"main"' BITBUCKET_BRANCH=a/b BITBUCKET_PR_DESTINATION_BRANCH=main
}

@test "compare covers the default branch, or the one that it is told or that its CI job is for" {
    GITHUB_EVENT_NAME=schedule GITHUB_REF_NAME=develop night 0 100
    night 0 100 --tag branch=main
    GITHUB_HEAD_REF=topic GITHUB_BASE_REF=develop night 1 300
    exits 0 soak compare --json
    holds '[.comparisons[].run.id] == [1]'
    says err "run 3 is left out"
    exits 1 soak compare --branch topic
    exits 1 soak compare --baseline develop
    night 0 100 --tag branch=another
    GITHUB_HEAD_REF=topic GITHUB_BASE_REF=develop exits 1 soak compare
    exits 2 soak compare --branch tpoic
    says err "no run of the branch 'tpoic'"
}

@test "a run that newly grows is not the same as its history, nor its baseline" {
    trace flat.csv '100 + 8 * rand()' 10
    trace slow.csv '100 + t / 100' 600
    exits 0 soak import flat.csv --name app
    for _ in 1 2; do
        exits 1 soak import slow.csv --name app --json
        holds '.runs[0] | .verdict == "growth" and .change == "inconclusive"'
    done
}

@test "a cache that is full by the end of some nights is never worse, but one that passes its level is" {
    for n in $(seq 40); do SEED=$n trace "n$n.csv" "60 + 100 * (t < $((45 + n % 7 * 4)) ? t / $((45 + n % 7 * 4)) : 1) + rand() / 4" 60; done
    exits 1 soak import n{1..40}.csv --name app --json
    holds '(.runs | map(.verdict) | contains(["stable", "growth"])) and all(.runs[]; .change != "worse")'
    night 1 '60 + 5 * t'
    holds '.runs[0].regression == "new-leak"'
}

@test "prune keeps what a regression is held against, until that is accepted" {
    night 0 100
    night 1 300
    night 1 300
    sqlite3 soak.db 'UPDATE runs SET started = started - 100 * 86400 WHERE id < 3'
    exits 0 soak prune --older-than 90d
    says err "kept 2 that a regression is held against"
    night 1 300
    exits 0 soak accept
    exits 0 soak prune --older-than 90d
    says out "Deleted 2 runs"
}

@test "runs filters by the branch and the commit that were detected" {
    GITHUB_REF_NAME=main GITHUB_SHA=abc123 night 0 100
    GITHUB_REF_NAME=topic GITHUB_SHA=def456 night 0 100
    lists() { soak runs --json "${@:2}" >out && holds "[.runs[].id] == $1"; }
    lists '[1]' --branch main
    lists '[2]' --commit def
    lists '[2]' --tag branch=topic
    lists '[1]' --tag commit=abc123
}
