#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for jq
load common

# judged soak COMMAND...: it ends with a verdict, whichever that is. With --json, no plot is drawn.
judged() { "$1" "$2" --json "${@:3}" >night.out || [[ $? =~ ^(1|125)$ ]]; }

# night MIB [FLAGS...]: one more run of app.
night() {
    trace app.csv "$1" 60
    judged soak import app.csv "${@:2}"
}

@test "of eight nights of six services, the four regressions are listed, and no other" {
    for n in 1 2 3 4 5 6 7 8; do
        late=$((n >= 6))
        SEED=1$n trace api.csv "60 + rand() + $late * t / 4"
        SEED=2$n trace cache.csv "36 + rand() + $late * 50"
        SEED=3$n trace worker.csv "50 + rand() + (1 + 9 * $late) * t / 10"
        SEED=4$n trace search.csv "100 + rand() + 3 * $n"
        SEED=5$n trace mail.csv "80 + rand() + $n % 3"
        SEED=6$n trace legacy.csv "70 + rand() + t / 5"
        judged soak import worker.csv legacy.csv --expect growth --tag commit=c0ffee$n --db tonight$n.db
        judged soak import api.csv cache.csv search.csv mail.csv --tag commit=c0ffee$n --db tonight$n.db
        judged soak merge tonight$n.db
    done
    exits 1 soak compare --json
    holds '.change == "worse" and ([.comparisons[] | {(.run.name): [.regression, .first_worse.revision, .last_good.revision]}] | add) as $all |
        $all.api == ["new-leak", "c0ffee6", "c0ffee5"] and $all.cache == ["level", "c0ffee6", "c0ffee5"] and
        $all.worker == ["faster-leak", "c0ffee6", "c0ffee5"] and $all.search[0] == "creep" and
        $all.mail == [null, null, null] and $all.legacy == [null, null, null]'
    exits 1 soak compare
    says out "Worse than its history: 4 of 6 runs."

    exits 0 soak report --out plain
    says plain/index.html "4 of 6"
    [ "$(grep -c '<failure' plain/junit.xml)" = 1 ]
    sed '/^<details>/,$d' plain/report.md >opening
    says opening "4 of 6 runs need attention"
    [ "$(grep -c 'Worse since c0ffee6; last good c0ffee5' opening)" = 3 ]
    says opening "a slow creep"
    lacks opening mail
    lacks opening legacy
    [ "$(wc -l <opening)" -le 25 ]
    holds '[.runs[] | select(.change == "worse") | .name] | sort == ["api", "cache", "search", "worker"]' plain/report.json

    exits 1 soak report --compare --out gated
    [ "$(grep -c '<failure' gated/junit.xml)" = 4 ]
    says gated/junit.xml "Worse since c0ffee6"
}

@test "accept starts history afresh" {
    for level in 40 40 90; do night $level; done
    exits 1 soak compare
    exits 0 soak accept
    exits 0 soak compare
    says out "the new baseline"
    night 90
    shows '.runs[0].change == "same"'
    night 140
    exits 1 soak compare app --json
    holds '.first_worse.id == 5 and .last_good.id == 4'
    exits 2 soak accept nothing
    trace app.csv 400 1
    exits 125 soak import app.csv
    exits 2 soak accept
    says err "can be no baseline"
}

@test "each regression is dated by itself, and a level counts beside a leak" {
    for level in 40 40 40 60 60 '60 + t'; do night "$level"; done
    exits 1 soak compare app --json
    holds '.regression == "new-leak" and .first_worse.id == 6'
    for level in '40 + t / 10' '900 + t / 10'; do night "$level" --name known --expect growth; done
    shows '.runs[0].regression == "level"'
}

@test "an inconclusive run is not the same as its history" {
    night 40
    trace app.csv 40 1
    exits 125 soak import app.csv --json
    holds '.runs[0].change == "inconclusive"'
}

@test "what a side branch accepts does not hold for a new one" {
    for level in 40 40 40; do night $level --tag branch=main; done
    night 200 --tag branch=experiment
    exits 0 soak accept
    night 150 --tag branch=new
    shows '.runs[0].change == "worse"'
}

@test "history is that of the branch, else of the default branch, and of the same system and device" {
    night 40 --tag branch=main
    shows '.runs[0] | .change == "inconclusive" and (.history | contains("no baseline"))'
    night 90 --tag branch=big
    shows '.runs[0].change == "worse"'
    night 90 --tag branch=big
    shows '.runs[0].change == "worse"'
    night 40 --tag branch=main
    shows '.runs[0].change == "same"'

    describe() { sqlite3 soak.db "REPLACE INTO facts SELECT id, 'environment', '$1', 9, iif(id = 4, '$3', '$2') FROM runs"; }
    describe system 'Linux 5.10' 'Linux 6.1'
    shows '.runs[0].change == "same"'
    describe device cpu cuda
    shows '.runs[0].change == "inconclusive"'
    describe device cpu cpu
    describe system 'Windows 10' 'Linux 6.1'
    shows '.runs[0].change == "inconclusive"'
}

@test "the revision comes from a tag, else the CI's variables, else git" {
    command -v git || skip "needs git"
    judged soak watch -- true
    shows '.runs[0] | .revision == null and .branch == null'
    git init -q -b trunk project
    git -C project -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m first
    echo 'return soak.scenario { command = { "true" } }' >project/s.lua
    judged soak run project
    shows ".runs[0] | .revision == \"$(git -C project rev-parse HEAD)\" and .branch == \"trunk\""
    GITHUB_SHA=abc GITHUB_HEAD_REF=topic GITHUB_REF_NAME=7/merge judged soak run project
    shows '.runs[0] | .revision == "abc" and .branch == "topic"'
    GITHUB_SHA=abc judged soak run project --tag commit=v2
    shows '.runs[0].revision == "v2"'
}

@test "a regression without a new commit is not blamed on one" {
    for level in 40 40 90; do night $level --tag commit=0123456789abcdef; done
    exits 0 soak show --json
    holds '.runs[0].history | contains("Worse since run 3; last good run 2. Both are of 0123456,")'
}

@test "--compare fails a live run that is worse" {
    hold() { soak watch --name api --ready up --extend 20s --duration 2s "${@:2}" -- python3 -c "import time; k = b'x' * ($1 << 20); print('up'); time.sleep(60)"; }
    exits 0 hold 20 --compare
    says out "no baseline"
    exits 0 hold 80
    says out "stable, but worse than before"
    exits 1 hold 80 --compare --report r
    says out "Worse since run 2; last good run 1"
    says r/junit.xml '<failure'
}

@test "runs filters by name, tag, verdict and age" {
    night 40 --name web --tag team=a
    night '40 + t' --name web-2 --tag team=b
    night 40 --name mail --tag team=b
    sqlite3 soak.db 'UPDATE runs SET started = started - 3 * 86400 WHERE id = 1'
    lists() { soak runs --json "${@:2}" >out && holds "[.runs[].id] == $1"; }
    lists '[1]' --name web
    lists '[1, 2]' --name 'web*'
    lists '[2, 3]' --tag team=b
    lists '[3]' --tag team=b --verdict stable
    lists '[2, 3]' --newer-than 1d
    lists '[1]' --older-than 1d
    exits 0 soak runs --name absent
    says out "has 3 runs, but none that fits"
}
