#!/usr/bin/env bats
# Every log in tests/logs rises from 100 to 190 MiB in ten readings, a minute apart if it has a clock.
load common

LOGS=$ROOT/tests/logs
RISES='.count == 10 and .first == 100 * 1048576 and .last == 190 * 1048576 and .verdict == "growth"'

@test "each kind of log is recognised, and gives the right series, times and runs" {
    while read -r log series seconds runs format; do
        exits 1 soak import "$LOGS/$log" --json
        holds "(.runs | length) == $runs and (.runs[0] | .seconds == $seconds and (.series.$series | $RISES))"
        holds "(.runs[0].notes.read | startswith(\"$format\")) and ([.runs[].series[] | select(.verdict == \"growth\")] | length) == 1"
    done <<'END'
table.csv rss 540 1 table
markdown.md rss null 1 table
console-table.txt rss null 1 console.table
labelled.log rss 540 1 labelled
sentence.log rss null 1 labelled
node.log rss null 1 labelled
proc-status.log rss 540 1 labelled
psrecord.txt rss 540 1 psrecord
psrecord.csv rss 540 1 psrecord
mprof.dat rss 540 2 mprof
pidstat.txt rss 540 1 pidstat
top.txt rss 540 1 top
ps.txt rss 540 1 ps
nvidia-smi.csv gpu 540 2 nvidia-smi
docker-stats.txt mem_usage_bytes null 2 docker
perfmon.csv rss 540 2 Performance
gctrace.log live_heap_bytes 540 1 Go
END
}

@test "with no clock, rates are per step or per row, and never per second" {
    exits 1 soak import "$LOGS/sentence.log" "$LOGS/node.log" --json
    holds '.runs[0].series.rss | .per_second == null and (.per_step | near(1048576 / 10; 1e-6))'
    holds '.runs[1].series.rss | .per_second == null and .per_step == null and (.per_row | near(10485760; 1e-6))'
    exits 0 soak show
    says out growth
    lacks out "iB/s"
    soak export >first.csv
    exits 1 soak import first.csv --json
    holds '.runs[0] | has("seconds") and .seconds == null'
    soak export | cmp - first.csv
}

@test "with no clock, a rate that is given per time gets a warning" {
    for rate in --tolerance=1TiB/h --tolerance=rss=1TiB/h '--budget=rss.rate<1TiB/h'; do
        soak import "$LOGS/node.log" "$LOGS/table.csv" "$rate" --json >out || true
        holds '[.runs[].warnings | tostring | contains("takes each row for a second")] == [true, false]'
    done
}

@test "it says what it understood" {
    exits 1 soak import "$LOGS/labelled.log" "$LOGS/ps.txt"
    says out "not memory in use: available, saved; 10 lines skipped"
    says out "RSS as rss (KiB assumed)"
}

@test "files as people save them give the same result" {
    clean=$LOGS/table.csv
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$clean"; } >bom-crlf.txt
    iconv -t UTF-16 "$clean" >utf16.txt
    iconv -t UTF-16BE "$clean" >utf16-bare.txt
    sed 's/.*/\x1b[32m&\x1b[0m/' "$clean" >colour.txt
    tr ',.' ';,' <"$clean" >german.txt
    tr ',' '\t' <"$clean" >tabs.txt
    tr '[:lower:]' '[:upper:]' <"$clean" >upper.txt
    { printf 'Memory usage, March\n\n' && sed 's/$/\n,,,/' "$clean"; } >title.txt
    { head -n 6 "$clean" && head -n 1 "$clean" && tail -n 5 "$clean"; } >repeated.txt
    { cat "$clean" && printf '2025-03-02T00:05:00Z,50,2'; } >cut.txt
    { head -n 1 "$clean" && tail -n 10 "$clean" | tac; } >newest-first.txt
    { echo 'time;rss (KiB)' && for i in $(seq 0 9); do echo "$((60 * i));$(((100 + 10 * i) * 1024))" | sed -E 's/([0-9]{3})$/,\1/'; done; } >thousands.txt
    { printf 'time,epoch,RSS,free\n,,MB,MB\n' && tail -n 10 "$clean"; } >units-row.txt
    { cat "$LOGS/labelled.log" && printf '[00:05:00] epoch 10: RSS 2'; } >cut-label.txt
    exits 1 soak import ./*.txt --json
    holds "(.runs | length) == 14 and all(.runs[]; .seconds == 540 and (.series.rss | $RISES))"
}

@test "a line's only size is read, unless it is as small as a payload" {
    for mib in $(seq 100 10 190); do printf 'Iteration %d: %d bytes\nsent 512 bytes\n' "$mib" $((mib << 20)); done >sizes.log
    exits 1 soak import sizes.log --json
    holds ".runs[0].series.memory_bytes | $RISES"
}

@test "the names of TensorFlow.js and .NET are known" {
    for mib in $(seq 100 10 190); do
        echo "{ numTensors: 9, numBytes: @ } WorkingSet64=@ PrivateMemorySize64=@" | sed "s/@/$((mib << 20))/g"
    done >names.log
    exits 1 soak import names.log --json
    holds ".runs[0].series | keys == [\"commit\", \"num_bytes\", \"rss\"] and all(.[]; $RISES)"
}

@test "two tables give two runs" {
    cat "$LOGS/markdown.md" <(sed 's/\*\*1/**2/' "$LOGS/markdown.md") >two.md
    exits 1 soak import two.md --json
    holds '[.runs[] | [.variant, .series.rss.first / 1048576]] == [["table 1", 100], ["table 2", 200]]'
}

@test "a doubtful log is refused with the hint that settles it" {
    seq 100 10 190 | sed 's/^/memory: /' >bare.log
    exits 2 soak import bare.log
    says err "--unit MiB"
    exits 1 soak import bare.log --unit MiB --json
    holds ".runs[0].series.memory_bytes | $RISES"

    seq 100 10 190 | sed 's/.*/7 & 3/' >unlabelled.log
    exits 2 soak import unlabelled.log
    grep -E -- '--column 2 +100, 150, 190$' err
    exits 1 soak import unlabelled.log --json --column 2 --unit MiB
    holds ".runs[0].series.memory_bytes | $RISES"

    seq 100 10 190 | sed 's/.*/epoch & loss 0.3/' >no-memory.log
    exits 2 soak import no-memory.log
    says err "nothing in it is labelled as memory"

    seq 100 10 190 | sed 's/.*/RSS 1,& MB/' >commas.log
    exits 2 soak import commas.log
    says err "--decimal"
    exits 1 soak import commas.log --decimal point --json
    holds '.runs[0].series.rss.first == 1100 * 1048576'
}

@test "empty, binary and oversized input is refused, and a failed import stores nothing" {
    : >empty.log
    head -c 2000000 /dev/zero | tr '\0' x >line.log
    seq -s, -f 'heap%g_bytes' 5000 >wide.log
    while read -r log advice; do
        exits 2 soak import "$LOGS/table.csv" "$log"
        says err "$advice"
    done <<END
empty.log is empty
$SOAK binary
/dev/zero binary
line.log 1 MiB
wide.log 4096 columns
absent.log No such file
END
    [ ! -e soak.db ]
}

@test "interleaved owners get a run each, and neighbouring numbers and tables are kept apart" {
    while IFS='#' read -r runs header rising other; do
        { [ -z "$header" ] || echo "$header"; } >owners.log
        for i in $(seq 0 9); do printf '%b\n' "$rising" "$other" | sed "s/@/$((100 + 10 * i))/; s/STEP/$((20 + i))/"; done >>owners.log
        exits 1 soak import owners.log --json
        holds "(.runs | length) == $runs and any(.runs[0].series[]; $RISES)"
    done <<'END'
2##[rank0] step STEP allocated @ MB#[rank1] step STEP allocated 400 MB
2##step STEP GPU 0: @ MB, GPU 1: 400 MB#
2##web-1  | rss: @ MB#web-2  | rss: 400 MB
2##web: @MiB / 7.6GiB#db: 400MiB / 7.6GiB
2##{"MemUsage":"@MiB / 7GiB","Name":"web"}#{"MemUsage":"400MiB / 7GiB","Name":"db"}
2##POD NAME CPU(cores) MEMORY(bytes)\nweb app 5m @Mi#web proxy 5m 40Mi
1#    step  rss_mb#3 STEP @#
1#      total  used  free  shared  available#Mem: 23Gi @Mi 20Gi 1Mi 22Gi#Swap: 0B 0B 0B
1##Memory at step STEP @ MB#
1##cpu 12% mem @M/2048M#
1##CPU: 12.5 % RAM: @ MB#
1##step STEP 9.1 it/s RSS @ MB#
1##epoch STEP loss 0.3 @ MB#
1##10:00:STEP PID RSS Command\n10:00:STEP 7 @M app#10:00:STEP PID %usr CPU Command\n10:00:STEP 7 0.00 1 app
1##[0.STEPs][info][gc] GC(1) Garbage Collection (Warmup) 401M(10%)->@M(2%)#
END
}

# Prints its arguments ten times. @ rises from 100 to 190, ~ falls from 900, and N counts from 10.
rounds() {
    for i in $(seq 0 9); do
        printf '%b\n' "$@" | sed "s/@/$((100 + 10 * i))/g; s/~/$((900 - 40 * i))/g; s/\bN\b/$((10 + i))/g"
    done
}

@test "words that take turns at levels of their own hide no leak, also those for moments of a step" {
    while IFS='#' read -r runs first second; do
        rounds "$first" "$second" >moments.log
        exits 1 soak import moments.log --json
        holds "(.runs | length) == $runs and any(.runs[].series[]; $RISES) and ([.runs[].series.rss.count] | add) == 20"
    done <<'END'
2#relay exit rss=@MB#relay guard rss=400MB
2#pre-processor rss=@MB#post-processor rss=400MB
2#step N start rss=@MB#step N end rss=1@MB
2#Before GC\nrss: 1@ MB#After GC\nrss: @ MB
END
}

@test "a subject stays apart when it comes in bursts, or when --by names only a part of it" {
    for i in $(seq 0 119); do
        if ((i / 15 % 2)); then echo "a rss $((100 + i)) MB"; else echo "b rss 400 MB"; fi
    done >bursts.log
    exits 1 soak import bursts.log --json
    holds '[.runs[].variant] == ["b", "a"]'
    { echo namespace,app,rss_mb && rounds prod,api,@ dev,api,400; } >apps.csv
    exits 1 soak import apps.csv --by app --json
    holds "(.runs | length) == 2 and (.runs[0].series.rss | $RISES)"
}

@test "a block is a run of its own if its level starts again with its title, name or count" {
    while IFS='|' read -r title first next_title second; do
        { echo "$title" && rounds "$first" && echo "$next_title" && rounds "$second"; } >blocks.log
        exits 1 soak import blocks.log --json
        holds '(.runs | length) == 2 and (.runs[0].series.rss | .count == 10 and .verdict == "growth")'
    done <<'END'
v1.2.0|rss: @ MB|v1.1.9|rss: 40 MB
cache on|rss: @ MB|cache off|rss: 400 MB
|rss: @ MB|and with the workaround:|rss: 40 MB
|alpha rss @ MB||bravo rss 40 MB
lib,iter,rss_mb|a,N,@||b,N,400
|[N/19] rss: @ MB||[N/19] rss: 40 MB
|iter N rss 2@ MB||iter N rss 2100 MB
END
}

@test "rows that are newest first are put in order by any clock" {
    while IFS='|' read -r header row; do
        { echo "$header" && rounds "$row" | tac | sed 's/ AT / @ /'; } >newest.log
        exits 1 soak import newest.log --json
        holds ".runs[0].series.rss | $RISES"
    done <<'END'
|2024-03-N rss=@MB
|Mar N, 2024 AT 10:00:00.000 rss=@MB
|~ minutes ago rss=@MB
|[N.123] rss=@MB
|1700000@000 rss=@MB
sampled,rss_mb|1700000@,@
END
}

@test "memory in use is found beside totals and disk space" {
    while read -r row; do
        rounds "$row" >beside.log
        exits 1 soak import beside.log --json
        holds "(.runs | length) == 1 and ([.runs[0].series[] | select(.verdict == \"growth\")] | length == 1 and (.[0] | $RISES))"
    done <<'END'
memory total/used: 16000/@ MB
MiB Mem : 16000.0 total, ~.0 free, @.0 used, 400.0 buff/cache
after request memory: @ MB, stack: 8 MB
storage memory: @ MB, heap 40 MB
rss=@MB | Disk: used 1@MB free ~MB
END
}

@test "a constant is not called stable while other memory changes, and the hint finds the leak" {
    while IFS='|' read -r column header row; do
        { echo "$header" && rounds "$row"; } >constant.log
        exits 125 soak import constant.log
        says out "\`$column\` climbs"
        exits 1 soak import constant.log --column "$column"
    done <<'END'
total memory||Total memory: @ MB, stack: 8 MB
idle rss||idle RSS @ MB, vsz 900 MB
free||heap: 1000 KB, free: ~ KB
END
}

@test "a table that has only a capacity, or disk space, is refused" {
    { echo 'Filesystem Size Used Avail' && rounds '/dev/sda1 1000M @M ~M'; } >disk.log
    exits 2 soak import disk.log
    exits 1 soak import disk.log --column Avail
    { echo 'timestamp, memory.total [MiB]' && rounds '2025/03/01 10:N:00, 16000 MiB'; } >capacity.csv
    exits 2 soak import capacity.csv
    says err "memory.total"
}

@test "a few readings that still rise unevenly are not stable" {
    printf '%s\n' seconds,heap_mb 0.8,26.1 1.8,27.8 2.5,31.6 3.5,34.1 4.2,36.5 4.7,36.9 4.9,36.9 5.2,41.3 5.4,42.4 >short.csv
    exits 125 soak import short.csv --json
    holds '.runs[0].series.heap_bytes.rule == "still-rising"'
}

@test "a leak is laid to its own subject, whatever that is called and wherever it is named" {
    long=production-eu-west-1/payments-reconciliation-worker-7d9f8b6c5d
    while IFS='#' read -r leaker header first second; do
        { echo "$header" && rounds "$first" "${second//FLAT/300}"; } >subjects.log
        rm -f soak.db*
        exits 1 soak import subjects.log --json
        holds "(.runs | length) == 2 and ([.runs[] | select(.verdict == \"growth\")] | length == 1 and
            (.[0] | (.variant | contains(\"$leaker\")) and ([.series[] | $RISES] | any)))"
    done <<END
python#USER PID RSS(MB) COMMAND#max 222 @ python#root 10 FLAT sshd
delta-sync#host,service,time,rss_mb#delta-1,delta-sync,N,@#delta-1,web,N,FLAT
111##{"rss_mb":@,"pid":111}#{"rss_mb":FLAT,"pid":222}
worker 1##rss @ MB in worker 1#rss FLAT MB in worker 2
db#time,container,pid,rss_mb#N,db,1,@#N,web,1,FLAT
column 3#Time,$long-x1,$long-x2#2025-01-01 10:N:00,300 MiB,@ MiB#
END
}

@test "Unix time has the same length in any unit, in a table, in prose and by a pattern" {
    for zeros in '' 000 000000 000000000; do
        { echo time,rss_mb && rounds "1700000~$zeros,@"; } >table.csv
        rounds "ts=1700000~$zeros rss=@ MB" >prose.log
        for how in table.csv prose.log 'prose.log --pattern ts=(?<time>\d+).rss=(?<rss>\d+)'; do
            read -ra words <<<"$how"
            soak import "${words[@]}" --json >out || true
            holds '.runs[0].seconds | near(360; 1e-3)'
        done
    done
}

@test "a log with no year runs on through the 29th of February" {
    for day in 'Feb 28' 'Feb 29' 'Mar  1'; do echo "$day 10:00:00 host app: rss=100 MB"; done >leap.log
    soak import leap.log --json >out || true
    holds '.runs[0].seconds == 2 * 86400'
}

@test "a change from one size to another gives the second" {
    rounds 'step N: RSS went from 90 to @ MB' >change.log
    exits 1 soak import change.log --json
    holds ".runs[0].series[] | $RISES"
}

@test "a large heap is not judged as a microcontroller's for its first reading" {
    { echo t,heap_used_bytes && echo 0,2048 && seq 300 | awk '{ print $1 "," 1073741824 + 20 * $1 }'; } >large.csv
    exits 0 soak import large.csv
}

@test "any column of a wide table can be picked" {
    { seq -s , -f 'w%g_mb' 300 && rounds "@$(printf ",@%.0s" {2..300})"; } >wide.csv
    exits 2 soak import wide.csv
    says err "--column"
    exits 1 soak import wide.csv --column w5_mb
}

@test "what young collections leave is still in doubt after an export" {
    rounds '[N.000s][info][gc] GC(N) Pause Young (Normal) (G1 Evacuation Pause) 900M->@M(1024M) 3.1ms' >young.log
    exits 125 soak import young.log
    soak export >young.csv
    exits 125 soak import young.csv
}

@test "an ignored series is no evidence of a cause" {
    { echo t,private,live_heap_bytes && rounds 'N,@000000,50000000'; } >both.csv
    exits 1 soak import both.csv
    says out "it is not the live heap"
    exits 1 soak import both.csv --ignore live_heap_bytes
    lacks out "it is not the live heap"
}
