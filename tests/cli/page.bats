#!/usr/bin/env bats
load common

# night COMMIT NAME=EXPRESSION...
night() {
    local each files=()
    for each in "${@:2}"; do
        trace "${each%%=*}.csv" "${each#*=}"
        files+=("${each%%=*}.csv")
    done
    soak import "${files[@]}" --tag "commit=$1" --json >night.json || true
    holds '.runs[0].id > 0' night.json
}

# Writes page.html without gnuplot, and grid.txt: each row's name, then its cells.
page() {
    exits 0 env PATH=/nonexistent "$SOAK" report --out report
    cp report/index.html page.html
    sed -n '/<table class="nights">/,/<\/table>/p' page.html |
        sed -nE 's/^<tr [^>]*><th><a [^>]*>([^<]*)<.*/\1:/p; s/^<td class="([a-z]*)".*/\1/p; s/^<td><\/td>/-/p' |
        xargs -d '\n' >grid.txt
}

# ended_at SQL: gives every run's end as a function of its batch.
ended_at() {
    python3 -c 'import sqlite3, sys
with sqlite3.connect("soak.db") as db: db.execute("UPDATE runs SET started = " + sys.argv[1] + " - seconds")' "$1"
}

@test "the page lists what needs attention and no more, regressions first, with their commits" {
    for commit in c1 c2 c3; do night $commit old='100 + t' fine=50 fat=36; done
    for commit in c4 c5; do night $commit old='100 + t' fine=50 fat=86; done
    page
    says page.html "<h1>2 of 3 need attention</h1>"
    grep '^<li' page.html >list
    [ "$(sed -E 's/^<li class="([a-z]*)".*<\/i>([a-z]*)<.*/\1 \2/' list | xargs)" = "worse fat failed old" ]
    says list "Worse since c4; last good c3. It is a higher level"
    says grid.txt "fat: uncompared held held worse worse old: failed failed failed failed failed fine: uncompared held held held held"
    says page.html "UTC, commit c4: stable, but worse than before (a higher level)"
    says page.html '<article class="card worse"'
    says page.html "private: level over past runs"
    says page.html "worse since commit c4"
}

@test "a column is a night, even across midnight, and shows the worst run in it" {
    night c1 a=50 b=50
    night c2 a=50
    night c3 a='50 + t'
    night c4 a=50
    night c5 a=50
    night c6 a=50 b=50
    # Batches 2 to 4 are of one night, from 23:30 to 00:30.
    ended_at '1767225600 + CASE batch WHEN 1 THEN -86400 WHEN 5 THEN 86400 WHEN 6 THEN 9 * 86400 ELSE (batch - 3) * 1800 END'
    page
    says grid.txt "a: uncompared worse held held b: uncompared - - held"
    says page.html "2026-01-01 00:00 UTC, commit c3: growth"
    says page.html "The worst of 3 runs that day"
    says page.html "<div>Jan 10</div>"
}

@test "a first run says that it has no baseline, and has plots without gnuplot" {
    night c1 app='i == 300 ? 1900 : 100'
    page
    says page.html "there is no baseline"
    says page.html '&#10;1.86 GiB"></i>'
    lacks page.html '<table class="nights">'
    lacks page.html " src="
}

@test "a late onset has a close-up, and budgets are lines" {
    trace app.csv '100 + (t > 850 ? t - 850 : 0)' 1000
    exits 1 soak import app.csv
    page
    says page.html "<b>private, around the onset</b>"
    exits 1 soak watch --budget 'fds.peak<1' --budget 'private.peak<1TiB' --report report -- sleep 1
    says report/index.html "peak budget: 1</span>"
    says report/index.html '<path class="limit'
    says report/*-fds.svg "peak budget: 1"
}

@test "each plot that gnuplot draws is a whole file" {
    night c1 app=100
    night c2 app='100 + t'
    exits 0 soak report --out report
    python3 -c '
import glob, xml.etree.ElementTree as xml
names = sorted(name[:-4] for name in glob.glob("report/*.svg"))
assert names == ["report/1-app-private" + end for end in ("", "-peak-over-past-runs", "-rate-over-past-runs")], names
for name in names:
    png = open(name + ".png", "rb").read()
    assert png.startswith(b"\x89PNG") and png.count(b"IEND") == 1
    assert ("peak over" in "".join(xml.parse(name + ".svg").getroot().itertext())) == ("peak" in name)'
}

@test "awkward commits and names stay text in the list, the grid and the plots" {
    trace app.csv 100
    exits 0 soak import app.csv --name "$AWKWARD {rows}" --tag 'commit="><img src=a>'
    trace app.csv 200
    exits 0 soak import app.csv --name "$AWKWARD {rows}" --tag 'commit="><img src=b>'
    page
    says grid.txt "内存 {rows}: uncompared worse"
    says page.html "worse since commit &#34;&gt;&lt;img src=b&gt;"
    lacks page.html "<img"
    lacks page.html "<script>x"
}

@test "any phase gives an SVG that is XML, and long names stay distinct in it" {
    # shellcheck disable=SC2016 # for that shell
    exits 0 soak watch --duration 1s --report report -- sh -c 'echo "phase=a[b[0]]>c&#xZ" >$SOAK_PROGRESS; sleep 9'
    text_of() { python3 -c 'import sys, xml.etree.ElementTree as xml
for name in sys.argv[1:]: print(*xml.parse(name).getroot().itertext())' "$@" >text; }
    text_of report/*.svg
    says text 'a[b[0]]>c&#xZ'
    trace app.csv 100
    long=$(printf 'x%.0s' {1..70})
    exits 0 soak import app.csv app.csv
    sqlite3 soak.db "UPDATE runs SET variant = '$long-' || CASE id WHEN 2 THEN 'east' ELSE 'west' END WHERE id > 1"
    exits 0 soak report 2 3 --out report
    text_of report/*all-variants.svg
    says text x-east
    says text x-west
}

@test "a log shows its own date, unless that can be read two ways" {
    for day in 2024-03-01 03/04/2024; do
        awk -v day=$day 'BEGIN { print "time,rss_mb"; for (i = 0; i < 60; i++) printf "%s 10:%02d:00,100\n", day, i }' >"${day:0:2}.csv"
    done
    awk 'BEGIN { print "time,rss_mb"; for (i = 0; i < 60; i++) print 1700000000 + 60 * i ",100" }' >unix.csv
    exits 0 soak import 20.csv 03.csv unix.csv
    page
    [ "$(grep -o 'The log begins at [^.]*' page.html | cut -d' ' -f5- | sort | xargs)" = "2023-11-14 22:13 2024-03-01 10:00" ]
    lacks page.html "Started 20"
}

@test "two containers of one log prove no fix" {
    awk 'BEGIN { print "t,container,rss_mb"; for (t = 0; t < 600; t++) printf "%d,web,%d\n%d,cache,900\n", t, 100 + t, t }' >pod.csv
    exits 1 soak import pod.csv
    lacks out "Variant cache"
    page
    says page.html pod/cache
    lacks page.html "Variant cache"
}

@test "a run's page stays in a folder that is written again, even once the run is pruned" {
    night c1 app=100
    first=$(jq -r '.runs[0].uuid' night.json)
    page
    exits 0 soak prune --older-than 0s
    night c2 app=100
    page
    says "report/runs/$first.html" "commit c1"
    says report/runs/list.js "$first"
}

@test "a UUID from another database names no file" {
    night c1 app=100
    sqlite3 soak.db "UPDATE runs SET uuid = '../other'"
    page
    [ ! -e report/other.html ]
}
