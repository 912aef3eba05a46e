#!/usr/bin/env bats
# Slow: soak is killed 50 times.
# shellcheck disable=SC2016 # quoted for an inner shell
load common
load gate

HOG=$PROGRAMS/hog
store_a_run() { exits 125 soak watch "$@" --warmup 1h -- true; }

# kill_at SECONDS NAME: kills soak that long after its workload has started.
kill_at() {
    "$SOAK" watch --name "$2" --max-memory 1GiB -- "$HOG" daemon mark "$2.pid" leak 2 30 >/dev/null 2>&1 3>&- &
    local pid=$! started
    eventually test -s "$2.pid"
    started=$EPOCHREALTIME
    sleep "$1"
    echo "$2 $(awk "BEGIN { print $EPOCHREALTIME - $started }")" >>killed
    kill -9 $pid
    wait $pid || true
}

@test "killed at 50 random moments, soak loses at most a second, and its workload ends" {
    RANDOM=1
    mkdir tmp
    for round in 0 1 2 3 4 5 6 7 8 9; do
        for i in 1 2 3 4 5; do
            TMPDIR=$PWD/tmp kill_at "$((RANDOM % 2)).$((RANDOM % 100))" "run$round$i" 2>/dev/null &
        done
        wait
        [ "$(wc -l <killed)" = $((5 * round + 5)) ]
    done
    [ "$(sqlite3 soak.db 'PRAGMA integrity_check')" = ok ]
    exits 0 soak runs --json
    holds 'all(.runs[]; .ended == "lost" and .verdict != null)'
    while read -r name age; do
        holds "([.runs[] | select(.name == \"$name\").seconds][0] // 0) > $age - 1"
        eventually gone "$(cat "$name.pid")"
    done <killed
    eventually rmdir tmp
}

@test "eight harnesses write to one new database while others read it" {
    mkfifo gate
    for i in 1 2 3 4 5 6 7 8; do
        { soak watch --name "w$i" --duration 60s -- cat gate >/dev/null && touch "ok$i"; } 3>&- &
    done
    for i in 1 2 3 4 5 6 7 8; do
        eventually shows '.runs[0] | .ended == "running" and .seconds > 2.6' "w$i"
        exits 0 soak runs
    done
    : >gate
    wait
    [ "$(echo ok?)" = "ok1 ok2 ok3 ok4 ok5 ok6 ok7 ok8" ]
    exits 0 soak runs --json
    holds '[.runs[] | select(.ended == "completed" and .series.rss.count > 20)] | length == 8'
}

lock_for() {
    store_a_run
    background python3 -c '
import sqlite3, sys, time
db = sqlite3.connect("soak.db"); db.execute("BEGIN IMMEDIATE"); open("locked", "w"); time.sleep(float(sys.argv[1]))' "$1"
    eventually test -e locked
}

@test "samples taken while the database is locked are stored afterwards" {
    lock_for 2
    exits 0 soak watch --json --interval 50ms --duration 1.5s -- sleep 60
    stored=$(sqlite3 soak.db "SELECT count(*) FROM readings WHERE run = 2 AND series = 'rss'")
    holds ".runs[0] | .id == 2 and .series.rss.count == $stored and $stored >= 15"
    [ "$(sqlite3 soak.db 'SELECT min(second) < 0.5 FROM readings WHERE run = 2')" = 1 ]
}

@test "if the lock lasts, the verdict is still printed, and soak exits 4" {
    lock_for 60
    SOAK_PATIENCE=0.1 exits 4 soak watch --json --max-memory 20MiB -- "$HOG" leak 20 5
    holds '.runs[0] | .verdict == "growth" and .id == null'
    says err "database is locked"
}

@test "on a full disk, the verdict is still printed, and what was stored stays sound" {
    store_a_run
    SOAK_PATIENCE=0.1 exits 4 bash -c 'ulimit -f 100; exec "$SOAK" watch --interval 1ms -- "$0" leak 10 3' "$HOG"
    says out "hog: growth"
    says err "Free some disk space"
    [ "$(sqlite3 soak.db 'PRAGMA integrity_check')" = ok ]
}

@test "a foreign, corrupt or newer database is refused and left untouched" {
    sqlite3 foreign.db 'CREATE TABLE runs (x)'
    echo "just some text, and not a database" >text.db
    store_a_run --db newer.db
    cp newer.db corrupt.db
    sqlite3 newer.db 'PRAGMA user_version = 999'
    dd if=<(yes) of=corrupt.db bs=4096 seek=1 count=6 conv=notrunc iflag=fullblock 2>/dev/null
    sha256sum ./*.db >sums
    for db in foreign text newer corrupt; do
        exits 2 soak watch --db $db.db -- touch started
        says err $db.db
        exits 2 soak runs --db $db.db
    done
    sha256sum -c sums
    [ ! -e started ]
}

@test "on a network file system the database uses a rollback journal" {
    store_a_run
    [ "$(sqlite3 soak.db 'PRAGMA journal_mode')" = wal ]
    exits 125 soak_with_fake nfs watch --warmup 1h -- true
    [ "$(sqlite3 soak.db 'PRAGMA journal_mode')" = delete ]
}

@test "a sample of all the built-in series takes at most 100 bytes" {
    gate_opens_when sampled 2000
    exits 0 soak watch --interval 0.2ms --json --ready up --load 'sleep 2.7 | cat gate -' -- "$HOG" hold 30 say up sleep 60
    bytes=$(sqlite3 soak.db "SELECT sum(pgsize) FROM dbstat WHERE name = 'samples'")
    holds ".runs[0].series.rss.count | . > 500 and $bytes / . <= 100"
}

@test "a database that is deleted in mid-run is not passed over in silence" {
    SOAK_PATIENCE=0.1 exits 4 soak watch -- sh -c 'sleep 0.3; rm soak.db*; sleep 0.3'
    says err "was deleted or moved"
}

@test "an SQLite that is too old is named, before anything is started or made" {
    exits 4 soak_with_fake old_sqlite watch -- touch started
    says err "needs SQLite 3.24 or later, and this is 3.22.0"
    [ ! -e started ]
    [ ! -e soak.db ]
}
