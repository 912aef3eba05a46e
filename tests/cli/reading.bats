#!/usr/bin/env bats
# Commands that only read leave a database as it is, and need no right or room to write.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

FIXTURES=$ROOT/tests/fixtures
AS=() # what to put before soak, to give it less than the test has
# Without gnuplot, since plots take most of the time and read nothing.
reader() { "${AS[@]}" env PATH=/nonexistent "$SOAK" "$@"; }

# read_all DB: prints what every reading command makes of it. Run 4 of each fixture is a short log.
read_all() {
    rm -rf merged.db report
    reader runs --db "$1" --json
    reader show 1 2 3 4 --db "$1" --json
    reader export 1 --db "$1"
    reader check 2 --db "$1" --json
    reader compare 1 1 --db "$1" --json
    reader report 4 --db "$1" --out report
    cat report/report.json
    reader merge "$1" --db merged.db --json
}

# kill_a_writer DB: leaves a commit that is only in the write-ahead log.
kill_a_writer() {
    python3 -c '
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1]); db.execute("UPDATE runs SET name = ? WHERE id = 3", ["only-in-the-log"]); db.commit(); os._exit(0)' "$1"
    [ -s "$1-wal" ]
}

# Fills ./disk with each format in each state, and ./want with what a reader should make of each.
# A "copied" database has its log but not the log's index, as after `cp soak.db soak.db-wal`.
# A "networked" one has a rollback journal in place of a log.
lay_out() {
    mkdir disk want
    for fixture in "$FIXTURES"/format-*.db; do
        name=$(basename "$fixture" .db)
        install -m 644 "$fixture" plain.db
        sqlite3 plain.db 'PRAGMA journal_mode = DELETE'
        cp plain.db "disk/$name-networked.db"
        sqlite3 plain.db 'PRAGMA journal_mode = WAL'
        for state in closed killed copied; do cp plain.db "disk/$name-$state.db"; done
        kill_a_writer "disk/$name-killed.db"
        kill_a_writer "disk/$name-copied.db"
        rm "disk/$name-copied.db-shm"
        read_all plain.db >"want/$name-closed.db"
        cp "want/$name-closed.db" "want/$name-networked.db"
        sqlite3 plain.db "UPDATE runs SET name = 'only-in-the-log' WHERE id = 3"
        read_all plain.db >"want/$name-killed.db"
        cp "want/$name-killed.db" "want/$name-copied.db"
        says "want/$name-killed.db" only-in-the-log
    done
    sha256sum disk/*.db disk/*-wal >sums
    ls disk >files
}

all_read_whole_and_unchanged() {
    for want in want/*; do
        read_all "disk/${want#want/}" >got
        cmp got "$want"
    done
    "${AS[@]}" sha256sum --quiet -c sums
}

# Root too obeys a file's permissions once it has given up these capabilities.
obey_permissions() {
    [ "$(id -u)" != 0 ] || AS=(setpriv '--bounding-set=-dac_override,-dac_read_search' --inh-caps=-all)
    "${AS[@]}" true || skip "root cannot give up its capabilities here"
}

# move_to_a_full_disk OPTIONS FILL: ./disk becomes a tmpfs for the reader, and the command fills it.
move_to_a_full_disk() {
    unshare -rm mount -t tmpfs tmpfs disk || skip "a tmpfs cannot be mounted here"
    background unshare -rm sh -c 'cp -r disk saved && mount -t tmpfs -o "$0" tmpfs disk && cp saved/* disk &&
        { (eval "$1") 2>/dev/null; touch full; exec sleep 300; }' "$@"
    eventually test -e full
    AS=(nsenter --target "$PID" --user --mount --wd --preserve-credentials)
    exits 1 "${AS[@]}" cp sums disk/more
    says err "No space left"
}

@test "reading changes neither a database nor the log that a killed writer left" {
    lay_out
    all_read_whole_and_unchanged
    [ "$(echo disk/*-closed.db*)" = "$(echo disk/*-closed.db)" ]
}

@test "reading works in a read-only folder" {
    lay_out
    obey_permissions
    chmod a-w disk
    all_read_whole_and_unchanged
    chmod a-w disk/*
    all_read_whole_and_unchanged
    chmod u+w disk
}

@test "reading a read-only file leaves nothing beside it that would lock its owner out" {
    lay_out
    obey_permissions
    chmod a-w disk/*
    all_read_whole_and_unchanged
    (cd disk && printf '%s\n' *) | diff files -
}

@test "reading works on a disk with no room for a byte" {
    lay_out
    move_to_a_full_disk size=4m 'cat /dev/zero >disk/fill'
    all_read_whole_and_unchanged
}

@test "reading works on a disk with no room for a file" {
    lay_out
    move_to_a_full_disk nr_inodes=64 'for i in $(seq 64); do touch disk/$i; done'
    all_read_whole_and_unchanged
}

@test "a run that is going can be followed by a reader who may not write" {
    mkdir disk
    background "$SOAK" watch --db disk/soak.db -- sleep 60 >/dev/null
    eventually shows '.runs[0].series.rss.count > 0' --db disk/soak.db
    obey_permissions
    chmod a-w disk disk/*
    has_more() { reader show --db disk/soak.db --json >now.json && holds ".runs[0] | .ended == \"running\" and .series.rss.count > $1" now.json; }
    eventually has_more "$(($(jq '.runs[0].series.rss.count' shown.json) + 10))"
    chmod u+w disk
}

@test "the first write upgrades a format-1 database, and keeps all that was in it" {
    install -m 644 "$FIXTURES/format-1.db" soak.db
    contents() {
        soak show 1 2 3 4 --json
        for id in 1 2 3 4; do soak export $id; done
        sqlite3 soak.db 'SELECT * FROM readings WHERE run <= 4 ORDER BY run, series, second; SELECT * FROM deliveries'
    }
    contents >before
    [ "$(sqlite3 soak.db 'PRAGMA user_version')" = 1 ]
    trace flat.csv 100
    exits 0 soak import flat.csv
    [ "$(sqlite3 soak.db 'PRAGMA user_version; PRAGMA integrity_check; SELECT format FROM runs ORDER BY id' | xargs)" = "3 ok 1 1 1 1 3" ]
    contents | diff before -
    says before "spread over many stacks"

    exits 0 soak import flat.csv --db new.db
    diff <(sqlite3 soak.db .schema | sort) <(sqlite3 new.db .schema | sort)
}
