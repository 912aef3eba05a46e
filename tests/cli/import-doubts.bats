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
    soak export >export.csv
    doubted export.csv 'Import that log itself'
    exits 0 soak import log.csv --not-memory sessions
    exits 1 soak import log.csv --column sessions --json
    holds '.runs[0].series.sessions | .unit == "count" and .last == 293'
}

@test "a number is in doubt whatever its first word, its stride or its noun, and --column judges it" {
    while IFS='|' read -r column header format values; do
        { echo "$header" && rows 40 "$format" "$values"; } >log
        doubted log "\`$column\` climbs"
        exits 1 soak import log --column "$column" --unit MiB
    done <<'END'
total|seconds,rss_mb,total|%d,100,%d|5 * i, 20 + 7 * i
count|seconds,rss_mb,count|%d,100,%d|5 * i, 20 + 7 * i
free_list|seconds,rss_mb,free_list|%d,100,%d|5 * i, 20 + 7 * i
backlog|seconds,rss_mb,backlog|%d,100,%d items|5 * i, 20 + 7 * i
tensors||step %d rss 100 MB, tensors %d|i, i
cpu||step %d GPU: 900 MB, CPU: %d MB|i, 100 + 7 * i
gc|seconds,rss_mb,gc|%d,100,%d MB|5 * i, 20 + 7 * i
total allocated||step %d rss 900 MB, total allocated: %d MB|i, 100 + 7 * i
native||step %d rss 100 MB, native +%d MB|i, 3 * i
END
}

@test "a number that climbs in only the last rows of a long log is in doubt" {
    { echo seconds,rss_mb,sessions && rows 1000 '%d,100,%d' '5 * i, (i < 992 ? 20 : 100 * (i - 991))'; } >log.csv
    doubted log.csv 'add --column sessions'
}

@test "buffers with no figures of a machine beside them are the program's own" {
    { echo seconds,rss_mb,buffers_mb && rows 40 '%d,900,%d' '5 * i, 20 + 7 * i'; } >log.csv
    exits 1 soak import log.csv
}

@test "what a healthy program counts is no doubt" {
    while IFS='@' read -r format values; do
        rows 40 "$format" "$values" >log
        exits 0 soak import log
    done <<'END'
Trial %d: rss 100 MB, tokens %d, cpu_time_s %d@i + 1, 4096 * i, 7 * i
%d%%|## | %d/400 [%02d:%02d<09:00, 1.00it/s, mem=100MB]@2 * i, 10 * i, i / 6, i % 6 * 10
step %d rss 100 MB\nSaved out/checkpoint-%d@100 * i, 100 * i
END
    { echo 'NAME  MEM USAGE / LIMIT  NET I/O' && rows 40 'api  100MiB / 2GiB  %dMB / 6MB' '9 + 5 * i'; } >docker.log
    { echo 'procs ---memory---' && echo ' r b swpd free buff cache si so bi bo in cs us sy id wa st' &&
        rows 20 ' 1 0 0 %d 900000 1400000 0 0 4 0 219 558 3 1 96 0 0' '5200000 + i % 3 * 4'; } >vmstat.log
    exits 0 soak import docker.log vmstat.log
}

@test "how long each step took is no clock, and does not cut a leak into flat pieces" {
    rows 60 'iter %d elapsed=%.2fs rss=%dMB' 'i, 1 + i * 7 % 5 / 10, 500 + 3 * i' >elapsed.log
    rows 60 'iter %d took (ms): %d rss=%dMB' 'i, 500 + i, 500 + 3 * i' >creeps.log
    { echo iteration,seconds,rss_mb && rows 60 '%d,%.2f,%d' 'i, 1 + i % 5 / 10, 500 + 3 * i'; } >log.csv
    exits 1 soak import elapsed.log creeps.log log.csv --json
    holds '[.runs[] | .verdict, .seconds] == ["growth", null, "growth", null, "growth", null]'
}

@test "a unit is not taken from the headings of ps in CSV, or from elsewhere in a line" {
    rows 20 '[MiB] rss=%d' '100 + 3 * i' >prefix.log
    exits 2 soak import prefix.log
    exits 1 soak import prefix.log --unit MiB
    { echo time,RSS,VSZ && rows 20 '%d,%.1f,900.5' 'i, 100 + 3.3 * i'; } >log.csv
    exits 2 soak import log.csv
    says err --unit
}

@test "sar's memory in use, with its page cache, is judged alike when it is read back" {
    exits 1 soak import "$BATS_TEST_DIRNAME/../logs/tools/sar-r-old.txt"
    soak export >export.csv
    exits 1 soak import export.csv
}

@test "a series is in doubt if it has no unit, loses it, or has too few readings for a say" {
    { rows 48 '10:%02d:00 rss 100 MB' i && rows 12 '10:%02d:00 rss %d megs' '48 + i, 110 + 9 * i'; } >lost.log
    doubted lost.log 'climbs, and was not judged'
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
    rows 60 '10:%02d:00 rss %d MB' 'i, i * i % 13 < 3 ? 500 + 3 * i : 700 + i % 2' >lower.log
    doubted lower.log 'with --by'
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

@test "a leak that is too small to be growth so far is not stable, and a longer log shows it" {
    rows 20 'Memory: %d bytes' '9000000 + 600 * i' >ramp.log
    rows 16 'Free heap: %d bytes' '51200 - 240 * int(i / 4)' >stairs.log
    rows 9 'Memory: %d bytes' '(i < 3 ? 9e6 : 14e6) + 4000 * i' >cut.log
    for log in ramp.log stairs.log cut.log; do doubted $log 'keeps creeping'; done
    exits 0 soak import ramp.log --tolerance 1MiB/s
    rows 400 'Memory: %d bytes' '9000000 + 600 * i' >longer.log
    exits 1 soak import longer.log
}

@test "memory that slows down, falls back or seldom moves does not creep" {
    rows 20 'Memory: %d bytes' '9000000 - 90000 / 1.3 ^ i' >slows.log
    rows 20 'Memory: %d bytes' '9000000 + i % 5 * 3000' >falls.log
    rows 200 'Memory: %d bytes' '9000000 + 4096 * int(i / 30)' >seldom.log
    exits 0 soak import slows.log falls.log seldom.log
}

@test "the number in a call's brackets is an index, and the reading follows it" {
    rows 20 'memory_allocated(0) 300 MB\nmemory_allocated(1): %d MB' '100 + 9 * i' >calls.log
    exits 1 soak import calls.log --json
    holds '[.runs[] | .verdict, .series.memory_allocated_bytes.first / 1048576] == ["stable", 300, "growth", 100]'
    rows 20 'weights[%d] 0.5\nrss %d MB' 'i % 5, 100 + 9 * i' >other.log
    exits 1 soak import other.log --json
    holds '.runs | length == 1'
}

@test "the end of a version is no size, and a line of words above each number is no header" {
    rows 12 'Tool v0.98k\n%d rounds\npeak=%d' '100 * i, 60000 + 4000 * i' >version.log
    exits 2 soak import version.log
    exits 1 soak import version.log --column peak --unit KiB
}

@test "the letters that end a number do not label the next, and a chosen number is no step" {
    rows 20 '%dn %d' '5000 + i, 40960000 + 409600 * i' >suffix.log
    exits 1 soak import suffix.log --column 2 --json
    holds '.runs[0] | .steps == null and .series.memory_bytes.count == 20'
    rows 20 'n=%d' '40960000 + 409600 * i' >chosen.log
    exits 1 soak import chosen.log --column n --json
    holds '.runs[0].steps == null'
}

@test "a fraction under the headings of ps is not in KiB" {
    { echo '  PID    RSS' && rows 20 ' 4000  %.1f' '100 + 3.3 * i'; } >ps.log
    exits 2 soak import ps.log
    exits 1 soak import ps.log --unit MiB
}

@test "a table's unheaded first column may name its rows" {
    { echo '| | RSS |' && rows 20 '| t+%d | %d MB |' '60 * i, 100 + 9 * i' && echo '| gain | 171 MB |'; } >table.md
    exits 1 soak import table.md --json
    holds '.runs[0] | .seconds == null and .series.rss.count == 20'
}

@test "where a line has too many numbers to offer, its sizes come first" {
    rows 12 "$(printf '%%d %.0s' {1..12})| %dM | 9M" "$(printf 'i %% 3, %.0s' {1..12}) 100 + 9 * i" >wide.log
    exits 2 soak import wide.log
    says err '--column 13'
}
