#!/usr/bin/env bats
# The shell commands of the CI and Kubernetes recipes, run as each system would run them.
# shellcheck disable=SC2016 # quoted for jq and inner shells
load common
load python
load attach

# recipe FILE: ./recipe.json is that recipe.
recipe() {
    needs yq
    yq . "$ROOT/recipes/$1" >"$WORK/recipe.json"
}
field() { jq -r "$1" "$WORK/recipe.json"; }

# $SOAK_URL is an archive that is laid out like the package, and whose bin/soak starts $SOAK.
package() {
    mkdir -p soak-1/bin
    printf '#!/bin/sh\nexec "$SOAK" "$@"\n' >soak-1/bin/soak
    chmod +x soak-1/bin/soak
    tar -czf soak.tar.gz soak-1
    export SOAK_URL=file://$WORK/soak.tar.gz
    unset SOAK_WEBHOOK_URL
}

# scenario FILE SHELL_COMMAND
scenario() {
    mkdir -p "$(dirname "$1")"
    echo "return soak.scenario {command = {'sh', '-c', [[$2]]}}" >"$1"
}

# github JOB: runs each of its shell steps, even after a failure, and prints their exit codes.
github() (
    export RUNNER_TEMP=$WORK/runner GITHUB_PATH=$WORK/path GITHUB_STEP_SUMMARY=$WORK/summary.md
    SOAK_DB=$(field .env.SOAK_DB) && export SOAK_DB
    : >"$GITHUB_PATH"
    field ".jobs[\"$1\"].steps[].run // empty | @base64" | while read -r step; do
        code=0
        PATH=$(tail -n 1 "$GITHUB_PATH"):$PATH bash -eo pipefail -c "$(base64 -d <<<"$step")" >&2 </dev/null || code=$?
        printf '%s' $code
    done
)

# container FILTER: ./container.sh starts that container's command.
container() { field "$1"' | "exec " + (.command + .args | @sh)' >"$WORK/container.sh"; }

# pod JOB INDEX: becomes one of a Job's two pods.
pod() {
    mkdir "$WORK/$1-$2" && cd "$WORK/$1-$2" || return
    PATH=$WORK/soak-1/bin:$PATH JOB=$1 JOB_COMPLETION_INDEX=$2 SHARDS=2 SUITE=$WORK/suite RESULTS=$WORK/results \
        exec sh "$WORK/container.sh"
}
run_pod() (pod "$@")

@test "GitHub: a failed night has its summary, and a pull request runs on its history" {
    recipe github-nightly.yml
    package
    scenario soak/shop.lua 'exit 7'
    [ "$(github nightly)" = 03000 ]
    says summary.md shop
    [ "$(github pull-request)" = 030 ]
    shows '.runs[0].name == "shop"' 2 --db soak-history/soak.db
}

@test "GitHub: a pull request saves no cache and is given no secret" {
    recipe github-nightly.yml
    holds '[.env, .jobs["pull-request"]] | tostring | test("secrets\\.|actions/cache(/save)?@") | not' recipe.json
    package
    scenario soak/shop.lua 'exit 7'
    github pull-request
    says summary.md shop
}

@test "GitLab: a failed night has its JUnit file, and keeps the webhook from the workload" {
    recipe gitlab-ci.yml
    package
    scenario soak/shop.lua "env >'$WORK/environment'; exit 7"
    SOAK_DB=$(field '.[".soak"].variables.SOAK_DB') && export SOAK_DB
    SOAK_WEBHOOK_URL=http://127.0.0.1:1 exits 3 sh -ec "$(field '.[".soak"] | .before_script[], .script[]')"
    says "$(field '.[".soak"].artifacts.reports.junit')" '<error'
    lacks environment SOAK_WEBHOOK_URL
    exits 0 sh -ec "$(field '.["soak-nightly"].after_script[]')"
    holds '.["soak-merge-request"].cache | all(.policy == "pull")' recipe.json
}

@test "Kubernetes: the last shard of each Job merges them all into the history" {
    recipe kubernetes-job.yml
    holds '.spec | (.completions | tostring) == (.template.spec.containers[0].env | from_entries.SHARDS)' recipe.json
    container '.spec.template.spec.containers[0]'
    package
    scenario suite/a.lua 'exit 7'
    scenario suite/b.lua 'exit 7'
    for job in first second; do
        exits 3 run_pod $job 1
        [ ! -e results/$job/report ]
        exits 3 run_pod $job 0
        holds '[.runs[].name] | sort == ["a", "b"]' results/$job/report/report.json
    done
    exits 0 soak runs --json --db results/soak.db
    holds '.runs | length == 4'
}

@test "Kubernetes: a shard that is stopped keeps its run, and fails" {
    recipe kubernetes-job.yml
    container '.spec.template.spec.containers[0]'
    package
    scenario suite/a.lua "touch '$WORK/begun'; exec sleep 60"
    background pod night 0 >log 2>&1
    eventually test -e begun
    kill "$PID"
    exits 143 wait "$PID"
    shows '.runs[0].ended == "interrupted"' --db results/night/shard-1.db
}

@test "Kubernetes: the sidecar enters the service, and leaves it running when it is stopped" {
    needs_python
    recipe kubernetes-sidecar.yml
    container '.spec.template.spec.containers[1]'
    package
    printf '%s\n' 'import time' 'print("ready", flush=True)' 'for _ in range(6000): time.sleep(0.01)' >shop.py
    running shop "$PYTHON" "$WORK/shop.py"
    service=$PID
    PATH=$WORK/soak-1/bin:$PATH MATCH=$WORK/shop.py DURATION=60s PAUSE=60s background sh container.sh >log 2>&1
    eventually has_table "$service"
    kill "$PID"
    wait "$PID"
    holds '.runs[0].ended == "interrupted"' report/report.json
    kill -0 "$service"
}
