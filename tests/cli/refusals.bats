#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for jq
load common
load servers

# flat NAME [ARGUMENTS...]: imports a run of 600 samples.
flat() {
    trace flat.csv 100
    exits 0 soak import flat.csv --name "$@"
}
query() { get "$URL/query?db=soak" --data-urlencode "q=$1"; }

influx() {
    needs influxd
    URL=http://127.0.0.1:$(free_port)
    start_influx "${URL##*:}"
    curl -sSf "$URL/query" --data-urlencode "q=CREATE DATABASE soak $*"
}

@test "points beyond InfluxDB's retention are told once, block nothing, and go again when named" {
    influx WITH DURATION 1h NAME short
    flat old
    flat new
    sqlite3 soak.db 'UPDATE runs SET started = started - 30 * 86400 WHERE id = 1'
    exits 4 soak upload --all --to "influx=$URL/write?db=soak"
    says err "refused points of run 1 for good"
    says err "beyond retention policy"
    query 'SELECT count(private) FROM soak GROUP BY "name"'
    holds '.results[0].series | map([.tags.name, .values[0][1]]) == [["new", 600]]' answer
    exits 0 soak upload --pending
    exits 0 soak upload --all --to "influx=$URL/write?db=soak"
    curl -sSf "$URL/query" --data-urlencode 'q=ALTER RETENTION POLICY short ON soak DURATION INF'
    exits 0 soak upload old new --to "influx=$URL/write?db=soak" --json
    holds '.sent == {samples: 600, runs: 1}'
    query 'SELECT count(private) FROM soak'
    holds '.results[0].series[0].values[0][1] == 1200' answer
}

@test "InfluxDB's 400 for a URL with no database refuses no points" {
    influx
    flat shop
    exits 4 soak upload --to "influx=$URL/write"
    exits 4 soak upload --pending
    says err "database is required"
    says err "Nothing is lost"
}

@test "a tag with a field's name can be queried in InfluxDB 1" {
    influx
    printf '%s\n' t,commit 0,4096 1,4096 2,4096 >log.csv
    soak import log.csv --tag commit=30c42dd --tag gpu=a100 --tag tag_gpu=mine || [ $? = 125 ]
    exits 0 soak upload --to "influx=$URL/write?db=soak"
    query "SELECT count(commit::field) FROM soak WHERE tag_commit = '30c42dd' GROUP BY *"
    holds '.results[0].series[0] | .values[0][1] == 3 and (.tags | (has("commit") | not) and .tag_gpu == "mine" and .tag_gpu_ == "a100")' answer
}

@test "InfluxDB 3 takes a tag with a field's name, which is sent only under its new name" {
    flat shop --tag commit=30c42dd
    mock influx3,influx3
    exits 0 soak upload --to "influx=$URL/write"
    asked 'length == 2 and all(.body | contains(",tag_commit=30c42dd") and (contains(",commit=") | not))'
}

@test "OTLP's 400 is for good, and its 404 stays pending" {
    flat first
    flat second
    mock 400,200,404,200
    exits 4 soak upload --all --to "otlp=$URL/v1/metrics"
    says err "run 1 for good: 400"
    says err "answered 404"
    exits 0 soak upload --pending --json
    holds '.sent == {samples: 0, runs: 2}'
    exits 0 soak upload 1 --pending
    asked 'length == 7 and .[5].body == .[0].body'
}

@test "a long partialSuccess is no success" {
    flat shop
    mock wordy,200,endless,200
    for path in wordy endless; do
        exits 4 soak upload --to "otlp=$URL/$path"
        says err "too old"
    done
}

@test "what is refused during the run is told after it, and not sent again" {
    mock clash,204
    exits 4 soak watch --interval 50ms --upload "influx=$URL/write" -- sh -c 'until [ -s requests ]; do sleep 0.1; done'
    says err "run 1 for good"
    asked '(.[0].body | split("\n")[0]) as $line | all(.[1:][]; .body | contains($line) | not)'
    exits 0 soak upload --pending
}

@test "a refused run is not sent again by a --to that does not name it" {
    mock clash,204
    flat one
    exits 4 soak upload --to "influx=$URL/write"
    exits 0 soak upload --to "influx=$URL/write" --json
    holds '.sent == {samples: 0, runs: 0}'
    exits 0 soak upload 1 --to "influx=$URL/write" --json
    holds '.sent == {samples: 600, runs: 1}'
}

@test "a folder is no token file" {
    mock 204
    flat one
    exits 2 soak upload --to "http=$URL/" --token-file "$WORK"
    says err 'cannot read the token file'
}

@test "the live feed, and the upload after it, keep to Retry-After" {
    mock later,204
    exits 4 soak watch --interval 50ms --upload "influx=$URL/write" -- sh -c 'until [ -s requests ]; do sleep 0.1; done; sleep 3'
    says err "asked for a wait"
    asked 'length == 1'
    exits 0 soak upload --pending
}
