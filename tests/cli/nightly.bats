#!/usr/bin/env bats
load common

# judged COMMAND...: it ends with a verdict, whichever that is.
judged() { "$@" || [[ $? =~ ^(1|125)$ ]]; }

night() {
    trace app.csv "$1"
    judged soak import app.csv --json >night.json
    holds '.runs[0].id > 0' night.json
}

@test "compare catches a leak that got 30% faster, and sees one that was fixed" {
    SEED=1 night '100 + t / 2 + rand()'
    SEED=2 night '100 + 1.3 * t / 2 + rand()'
    SEED=3 night '100 + rand()'
    exits 1 soak compare 1 2 --json
    holds '.change == "worse" and (.differences[0] | .aspect == "rate" and (.difference / .base | near(0.3; 0.1)) and .uncertainty > 0)'
    exits 0 soak compare 1 3
    says out "is better than"
}

@test "of 20 pairs of runs of one healthy program, at most one is worse" {
    printf 'return soak.scenario { command = { "%s", "hold", "20", "fork", "1", "sleep", "0.6" } }\n' "$PROGRAMS/hog" >healthy.lua
    # shellcheck disable=SC2046 # a list of words
    judged soak run $(printf 'healthy.lua %.0s' {1..21}) --jobs 3 >/dev/null
    for i in $(seq 20); do judged soak compare "$i" $((i + 1)) --json; done | jq -s . >pairs.json
    holds 'length == 20 and (map(select(.change == "same")) | length) >= 19' pairs.json
}

@test "a run that stopped before the other's onset is never better" {
    night '100 + (t > 100 ? 9 * (t - 100) : 0)'
    trace app.csv 100 60
    exits 0 soak import app.csv
    exits 0 soak compare 1 2 --json
    holds '.change == "inconclusive" and (.summary | contains("stopped before"))'
}

@test "against its history, compare names the first night that was worse" {
    night 100
    exits 0 soak compare app
    says out "no baseline"
    for level in 101 170 99 100 150 151 150; do night $level; done
    exits 1 soak compare app --json
    holds '.first_worse.id == 6 and .run.id == 8'
    exits 0 soak compare 5
}

@test "shards leave no gap and no overlap, merging twice adds nothing, and prune frees the disk" {
    mkdir suite
    for name in a b c; do
        echo 'return soak.scenario { command = { "sleep", "0.1" }, expect_ended = "completed", variants = { { name = "x" }, { name = "y" } } }' >suite/$name.lua
    done
    for i in 1 2 3 4; do exits 0 soak run suite --shard $i/4 --db shard$i.db; done
    exits 0 soak run suite --shard 9/9 --db shard9.db
    exits 2 soak run suite --shard 0/4
    exits 2 soak merge shard1.db absent.db
    exits 0 soak merge shard?.db
    exits 0 soak merge shard?.db soak.db --json
    holds '.runs == []'
    exits 0 soak show --json
    holds '[.runs[] | .name + .variant] | sort == ["ax", "ay", "bx", "by", "cx", "cy"]'
    soak export a/x >merged.csv
    says merged.csv "seconds,"
    soak export a/x --db shard1.db | diff merged.csv -

    trace long.csv 100 20000
    exits 0 soak import long.csv
    exits 0 soak prune --older-than 1h --json
    holds '.runs == []'
    before=$(stat -c %s soak.db)
    exits 0 soak prune --older-than 0s
    [ "$(stat -c %s soak.db)" -lt $((before / 10)) ]
    exits 0 soak import long.csv --json
    holds '.runs[0].id == 8'
}

@test "the page opens with what needs attention, keeps a spike, and shows past nights" {
    night 'i == 300 ? 1900 : 100'
    trace app.csv 'i == 54321 ? 1900 : 100' 20000
    trace leak.csv '100 + t'
    exits 1 soak import app.csv leak.csv leak.csv
    exits 0 soak report 2 3 4 --out report
    says report/index.html "2 of 3 need attention"
    [ "$(grep -o '<h2>[a-z]*' report/index.html | xargs)" = "<h2>leak <h2>app" ]
    says report/index.html "peak over past runs"
    says report/1-app-private.svg ">2000<"
    [ "$(stat -c %s report/index.html)" -lt 300000 ]
    python3 -c '
import xml.etree.ElementTree as xml
cases = xml.parse("report/junit.xml").findall("testsuite/testcase")
assert [(c.get("name"), c.find("failure") is not None) for c in cases] == [("app", False), ("leak", True), ("leak (2)", True)]'
}

@test "awkward names stay text in every format, and run nothing" {
    export AWKWARD
    jq -rn '"return soak.scenario { command = { \"sh\", \"-c\", \"printenv AWKWARD; sleep 60\" }, duration = \"1s\",
        variants = { { name = [[\(env.AWKWARD)]] }, { name = \"two\\nlines\" } } }"' >"odd \`touch ran\`.lua"
    exits 0 soak run ./odd*.lua --tag "$AWKWARD=$AWKWARD" --report report
    [ -z "$(find . -name ran)" ]
    for file in report/*.{html,svg,xml} report/runs; do lacks "$file" '<script>x'; done
    holds '.runs[0].variant == env.AWKWARD' report/report.json
    python3 -c '
import glob, html, os, xml.etree.ElementTree as xml
name = os.environ["AWKWARD"]
assert xml.parse("report/junit.xml").find(".//testcase").get("name").endswith(name)
assert name in html.unescape(open("report/index.html").read())
assert name[:40] in "".join(xml.parse(glob.glob("report/*all-variants.svg")[0]).getroot().itertext())'
    soak() { printf '%s\n' "$@" >words; }
    eval "$(jq -r '.runs[0].command' report/report.json)"
    [ "$(tail -n 1 words)" = "$AWKWARD" ]
}

@test "credentials that were around the run reach neither the database nor a report" {
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 env MY_API_KEY=sesame123 HARMLESS=unrelated456 "$SOAK" watch --report report --duration 1s -- \
        sh -c 'echo "using $MY_API_KEY at postgres://me:opensaysme@db/x"; sleep 60' --password swordfish
    for secret in sesame123 unrelated456 opensaysme swordfish; do
        lacks report $secret
        lacks soak.db $secret
    done
}
