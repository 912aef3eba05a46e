#!/usr/bin/env bats
load common

export no_proxy='*'
unset SOAK_SERVE_TOKEN
SLOW_CLIENT=$BATS_TEST_DIRNAME/slow_client.py

# serve FLAGS...: sets $SERVER, $URL and $PORT.
serve() {
    rm -f served.json
    background "$SOAK" serve --listen 0 --json "$@" >served.json 2>served.err
    SERVER=$PID
    eventually holds '.listening.port > 0' served.json
    URL=$(jq -r .listening.url served.json)
    PORT=$(jq .listening.port served.json)
}

# answers STATUS PATH CURL_FLAGS...: leaves the answer in ./headers and ./body.
answers() {
    local got
    got=$(curl -sS -m 20 -D headers -o body -w '%{http_code}' "${@:3}" "$URL$2")
    [ "$got" = "$1" ] || { echo "status $got, not $1" && head body && false; }
}
serves() { answers 200 "$1" && says body "$2"; }
serves_no() { answers 200 "$1" && lacks body "$2"; }
metric() { answers 200 metrics && { grep -qxF -- "$1" body || { echo "no line: $1" && false; }; }; }

# night NAME AWK_EXPRESSION IMPORT_FLAGS...
night() {
    trace night.csv "$2"
    soak import night.csv --name "$1" --json "${@:3}" >night.json || true
    holds '.runs[0].id > 0' night.json
}

# live NAME: a run whose queue_length is what ./NAME.length holds.
live() {
    # shellcheck disable=SC2016 # for that shell
    background "$SOAK" watch --name "$1" --duration 100s --pattern 'queue (?<queue_length>\d+)' -- \
        sh -c 'while sleep 0.1; do echo "queue $(cat "$0.length")"; done' "$1" >/dev/null 2>&1
}

@test "serve waits for a database, follows a run from start to end, and makes no file" {
    mkdir data
    serve --db data/soak.db
    [ "$URL" = "http://127.0.0.1:$PORT/" ]
    serves '' '<html'
    answers 200 metrics
    [ ! -s body ]
    [ -z "$(ls -A data)" ]

    export SOAK_DB=data/soak.db
    echo 1234 >shop.length
    live shop
    eventually metric 'soak_live_reading{name="shop",series="queue_length"} 1234'
    lacks body soak_run_info
    echo 4321 >shop.length
    eventually metric 'soak_live_reading{name="shop",series="queue_length"} 4321'
    night later-suite 100
    eventually serves '' later-suite
    says body shop
    kill "$PID"
    eventually serves metrics 'soak_run_info{name="shop",'
    says body 'ended="interrupted"'
    lacks body soak_live_
    serves '' shop
}

@test "two runs of one name give one series, and a killed recorder's run is lost" {
    echo 1 >twin.length
    serve
    live twin
    first=$PID
    live twin
    eventually metric 'soak_live_runs{name="twin"} 2'
    sed 's/ [^ ]*$//; /^#/d' body | sort | uniq -d | diff /dev/null -
    kill -9 "$first" "$PID"
    eventually serves_no metrics soak_live_
    says body 'ended="lost"'
}

@test "a run stays on the page as it ends, though another of its name began after it" {
    echo 1 >twin.length
    serve
    live twin
    first=$PID
    eventually shows '.runs[0].seconds > 0' 1
    live twin
    eventually shows '.runs[0].seconds > 0' 2
    kill "$first"
    eventually serves '' interrupted
    [ "$(grep -c '^<article' body)" = 2 ]
}

@test "metrics tell of the latest run and its change, through accept, prune and a new database" {
    for n in 1 2 3 4; do SEED=$n night app '100 + rand()' --tag "commit=abc$n"; done
    serve
    metric 'soak_run_info{name="app",verdict="stable",ended="imported",change="same"} 1'
    metric 'soak_finding_readings{name="app",series="private"} 600'
    night app '100 + t' --tag commit=abc5
    eventually metric 'soak_run_change_code{name="app"} 3'
    metric 'soak_run_verdict_code{name="app"} 3'
    metric 'soak_run_id{name="app"} 5'
    [ "$(grep -c '^soak_run_info' body)" = 1 ]
    lacks body abc
    sed -n 's/^soak_finding_per_second{name="app",series="private"} //p' body >rate
    holds 'near(1048576; 0.01)' rate
    exits 0 soak accept app
    eventually serves_no metrics 'change="worse"'
    exits 0 soak prune --older-than 0s
    eventually serves_no metrics app
    eventually serves_no '' abc5
    rm soak.db*
    night other 100
    eventually metric 'soak_run_id{name="other"} 1'
}

@test "the page has every scenario of its branch, and the metrics leave pull requests out" {
    night orders 100 --tag branch=main
    night search 100 --tag branch=main
    night proposed 100 --tag branch=topic --baseline main
    serve
    serves '' orders
    says body search
    lacks body proposed
    serves metrics 'branch="main"'
    lacks body proposed
    serve --branch topic
    serves '' proposed
    lacks body orders
}

@test "a side branch's run does not replace the default branch's in the metrics" {
    night orders 100 --tag branch=topic
    serve
    metric 'soak_run_id{name="orders"} 1' # no other branch has run yet
    night orders '100 + t' --tag branch=main
    night orders 100 --tag branch=topic
    night search 100 --tag branch=main
    eventually metric 'soak_run_id{name="search"} 4'
    metric 'soak_run_verdict_code{name="orders"} 3'
    serve --branch topic
    metric 'soak_run_id{name="orders"} 3'
    lacks body search
}

@test "a retired scenario leaves the metrics until it runs again" {
    night orders 100
    night search 100
    serve
    metric 'soak_run_id{name="orders"} 1'
    exits 0 soak retire orders
    eventually serves_no metrics orders
    says body search
    night orders 100
    eventually metric 'soak_run_id{name="orders"} 3'
}

@test "users' text stays text, and promtool passes the metrics" {
    command -v promtool >/dev/null || skip "promtool is not installed"
    night "$AWKWARD"$'\\\nsecond line' '100 + t'
    night $'bell\a' 100
    night bell 100
    echo 1 >shop.length
    live shop
    serve
    eventually serves metrics 'soak_live_reading{name="shop",series="rss"}'
    exits 0 promtool check metrics <body
    says body 'soak_run_id{name="a \"b\" '
    says body '内存\\\nsecond line"} 1'
    [ "$(grep -c '^soak_run_id{name="bell"}' body)" = 1 ]
    night "$AWKWARD" 100
    eventually serves '' 内存
    lacks body '<script>x'
}

@test "a real Prometheus scrapes a run with a token, and gives its values back" {
    command -v prometheus >/dev/null || skip "prometheus is not installed"
    night app '100 + t'
    echo 1234 >shop.length
    live shop
    echo sesame >token
    serve --token-file token
    cat >prometheus.yml <<END
scrape_configs:
  - job_name: soak
    scrape_interval: 1s
    authorization: { credentials_file: token }
    static_configs: [{ targets: ["127.0.0.1:$PORT"] }]
END
    address=127.0.0.1:$(free_port)
    background prometheus --config.file prometheus.yml --storage.tsdb.path tsdb --web.listen-address "$address" 2>prometheus.log
    gives() { curl -sS "http://$address/api/v1/query" --data-urlencode "query=$1" >out && holds ".data.result[].value[1] | tonumber | $2"; }
    WAIT_SECONDS=60 eventually gives 'soak_live_reading{name="shop",series="queue_length"}' '. == 1234'
    gives 'soak_finding_per_second{name="app",series="private"}' 'near(1048576; 0.01)'
    echo 4321 >shop.length
    eventually gives 'soak_live_reading{series="queue_length"}' '. == 4321'
}

@test "serve answers only GET and HEAD, for this machine's names" {
    night private-name 100
    serve
    answers 200 '?any=thing' -H "Host: localhost:$PORT"
    says headers "Content-Security-Policy: default-src 'none'"
    says headers 'X-Content-Type-Options: nosniff'
    answers 200 metrics --head
    says headers 'Content-Type: text/plain; version=0.0.4'
    answers 403 '' -H "Host: rebound.example:$PORT"
    lacks body private-name
    answers 403 metrics -H Host: --http1.0
    answers 405 '' -d x
    says headers 'Allow: GET, HEAD'
    answers 404 soak.db
    answers 200 "runs/$(jq -r '.runs[0].uuid' night.json).html"
    says body private-name
    answers 404 'runs/%3Cb%3E.html'
    says body 'The database has no run &lt;b&gt;.'
}

@test "with a token, every request needs it, and it is never printed" {
    night private-name 100
    SOAK_SERVE_TOKEN=open:sesame serve
    answers 401 ''
    says headers 'WWW-Authenticate: Basic'
    lacks body private-name
    answers 401 metrics -H 'Authorization: Bearer open:sesam'
    answers 401 metrics -H 'Authorization: Bearer'
    answers 401 metrics -u anyone:
    answers 200 metrics -H 'Authorization: bearer open:sesame'
    answers 200 '' -u anyone:open:sesame -H 'Host: nightly.example'
    says body private-name
    lacks served.json sesame
    diff /dev/null served.err
}

@test "serve refuses what it cannot use, and says why" {
    exits 2 timeout 20 "$SOAK" serve --listen 127.0.0.1:70000
    says err HOST:PORT
    echo >empty
    exits 2 timeout 20 "$SOAK" serve --listen 0 --token-file empty
    says err 'holds no token'
    sqlite3 other.db 'CREATE TABLE theirs (x)'
    exits 2 timeout 20 "$SOAK" serve --listen 0 --db other.db
    says err "another program's database"
    serve
    exits 4 timeout 20 "$SOAK" serve --listen "$PORT"
    says err 'in use'
    cp other.db soak.db
    answers 503 metrics
    says body "another program's database"
}

@test "serve leaves a database of the first format as it is" {
    cp "$ROOT/tests/fixtures/format-1.db" soak.db
    serve
    serves metrics soak_finding_level
    serves '' markdown
    cmp soak.db "$ROOT/tests/fixtures/format-1.db"
}

@test "clients that dribble or never read are cut off" {
    night "$(printf 'x%.0s' {1..120000})" '100 + t' # more than a socket's buffers hold
    SOAK_PATIENCE=0.1 serve
    exits 0 timeout 20 python3 "$SLOW_CLIENT" dribble "$PORT"
    says out 'cut off'
    exits 0 timeout 20 python3 "$SLOW_CLIENT" never-read "$PORT"
    says out 'HTTP/1.1 200 OK'
    says out 'cut off'
}

@test "slow clients are limited in number, and hold up no writer, reader or stop" {
    night "$(printf 'x%.0s' {1..120000})" '100 + t'
    SOAK_PATIENCE=10 serve
    background python3 "$SLOW_CLIENT" never-read "$PORT" >stuck
    eventually says stuck '200 OK'
    background python3 "$SLOW_CLIENT" crowd "$PORT" >counted
    eventually says counted '31 are open'
    night app 100
    [ "$(sqlite3 soak.db 'PRAGMA wal_checkpoint(TRUNCATE)')" = '0|0|0' ]
    answers 200 '' --interface 127.0.0.2
    kill "$SERVER"
    eventually gone "$SERVER"
    wait "$SERVER"
}

@test "Ctrl-C ends serve cleanly, and its port can be used again at once" {
    background env --default-signal=INT "$SOAK" serve --listen localhost:0 >said
    eventually says said /metrics
    URL=$(grep -m1 -o 'http://127.0.0.1:[0-9]*/ ' said | tr -d ' ')
    answers 200 ''
    kill -INT "$PID"
    eventually gone "$PID"
    wait "$PID"
    serve --listen "$(basename "$URL")"
    answers 200 ''
}
