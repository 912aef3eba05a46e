#!/usr/bin/env bats
# What an import does not understand counts against `stable`, and the remedy that it names works.
load common

# rows COUNT FORMAT [AWK_EXPRESSIONS]: a line for each i from 0.
rows() { awk "BEGIN { for (i = 0; i < $1; i++) printf \"$2\\n\"${3:+, $3} }"; }

# doubted LOG TEXT
doubted() {
    exits 125 soak import "$1"
    says out "$2"
}

@test "a number that was set aside and climbs is named, and can be judged or ignored" {
    { echo seconds,rss_mb,sessions && rows 40 '%d,100,%d' '5 * i, 20 + 7 * i'; } >log.csv
    doubted log.csv 'add --column sessions. If not, add --not-memory sessions'
    exits 0 soak import log.csv --not-memory sessions
    exits 1 soak import log.csv --column sessions --json
    holds '.runs[0].series.sessions | .unit == "count" and .last == 293'
}

@test "so is a series that has no unit, or too few readings for a say" {
    rows 40 'step %d rss 100 MB heap %d' 'i, 300 + 9 * i' >unitless.log
    doubted unitless.log '--column heap'
    { rows 5 'step %d rss 100 MB heap %d MB' 'i, 10 + 9 * i' && rows 40 'step %d rss 100 MB' '5 + i'; } >sparse.log
    doubted sparse.log '--column heap'
}

@test "a count is judged with no unit, and parts no rows" {
    { echo time,go_goroutines && rows 40 '%d,%d' '1700000000 + 60 * i, 20 + 7 * i'; } >go.csv
    exits 1 soak import go.csv
    { echo time,pss_mb,sessions,session_mem_kb && rows 60 '%d,%d,%d,%d' '60 * i, 400 + 6 * i, 20 + i % 3, 240 + i % 3 * 12'; } >count.csv
    exits 1 soak import count.csv --json
    holds '.runs | length == 1'
}

@test "rows that may be of several subjects or runs are not stable, and --by parts them" {
    rows 80 '%d rss %d MB' '7000 + i % 2, i % 2 ? 400 + i : 100' >unnamed.log
    doubted unnamed.log 'with --by'
    exits 1 soak import unnamed.log --by 1 --json
    holds '[.runs[].verdict] == ["stable", "growth"]'
    rows 30 'RSS: %d MB' 'i < 15 ? 100 + 12 * i : 100' >two-runs.log
    doubted two-runs.log 'split the file'
}

@test "readings that end long before the log does are not stable" {
    { echo seconds,rss_mb && rows 20 '%d,100' '5 * i' && rows 40 '%d,' '100 + 5 * i'; } >ends.csv
    doubted ends.csv 'long after its last reading'
    { rows 20 '10:%02d:00 rss 100 MB' i && rows 30 '10:%02d:00 resident: unknown' '20 + i'; } >ends.log
    doubted ends.log 'long after its last reading'
}

@test "a machine's figures that could hide a leak are not stable" {
    rows 20 'MemFree: %d kB' '131000 + i % 3 * 4' >free.log
    doubted free.log 'Log MemAvailable'
    lacks out 'its limit'
    rows 20 'Mem: 62Gi 11Gi 40Gi 1.0Mi 10Gi 50Gi' >rounded.log
    doubted rounded.log 'whole GiB'
    rows 20 ' 1 0 0 %d 900000 %d 0 0 4 0 219 558 3 1 96 0 0' '5200000 - 120000 * i, 1400000 + 120000 * i' >vmstat.log
    doubted vmstat.log 'Keep the header'
}

@test "a doubtful clock is asked for" {
    rows 120 '%02d:%02d rss %d MB' '(23 + int(i / 60)) % 24, i % 60, 100 + i' >pairs.log
    { echo date,rss_mb && rows 14 '%d,%d' '46020 + i, 400 + 20 * i'; } >serial.csv
    while read -r log unit seconds; do
        exits 2 soak import "$log"
        says err "--time-unit $unit"
        exits 1 soak import "$log" --time-unit "$unit" --json
        holds ".runs[0].seconds == $seconds"
    done <<'END'
pairs.log min 7140
serial.csv d 1123200
END
}

@test "what is only called a time is a clock if it rises in every row" {
    rows 12 'Time: %ds Resident size: %dMB' '45 * i, 20 + i' >clock.log
    rows 12 'time: %.2f rss: %dMB' '0.4 + i % 3 / 10, 20 + i' >duration.log
    { echo 'Relative Time (Process),rss_mb' && rows 12 '%d,%d' '15 + 45 * i, 20 + i'; } >heading.csv
    exits 1 soak import clock.log duration.log heading.csv --json
    holds '[.runs[].seconds] == [495, null, 495]'
}

@test "CSV is read with line breaks in its cells, numbers in its headings, named months, or no header" {
    { echo 'date,note,Node 2 memory (MB)' && rows 12 '%d Jun 2026,\"a,\nb\",%d' '3 + i, 100 + 10 * i'; } >notes.csv
    exits 1 soak import notes.csv --json
    holds '.runs[0] | .seconds == 11 * 86400 and .series.node_2_memory_bytes.count == 12'
    rows 12 '%d,%d,5' 'i, 100 + 10 * i' >bare.csv
    exits 1 soak import bare.csv --column 2 --unit MiB --json
    holds '.runs[0].series.memory_bytes.last == 210 * 1048576'
}

@test "a table that cannot be read is refused, and not read as prose" {
    { echo 'n,size,note' && rows 12 '%d,7,rss 100 MB' i; } >notes.csv
    exits 2 soak import notes.csv
    { echo 'seconds,rss_mb' && rows 20 '%d,100' i && rows 9 '%d,%d,3' '20 + i, 200 + 50 * i'; } >wider.csv
    exits 2 soak import wider.csv
    says err '9 of its rows'
}

@test "a long line of Prometheus's JSON is read" {
    { printf '{"data":{"resultType":"matrix","result":[{"metric":{"__name__":"process_resident_memory_bytes"},"values":[' &&
        rows 50000 '[%d,\"%d\"],' '1700000000 + i, 1e8 + 4096 * i' | tr -d '\n' && echo '[1700050000,"304800000"]]}]}}'; } >long.json
    exits 1 soak import long.json
}
