#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for jq
load common
load servers

# A leak of 0.5 MiB/s, in $1 seconds of samples, under an awkward name.
a_run() {
    trace leak.csv '100 + t / 2' "${1:-120}"
    GITHUB_REF_NAME=main GITHUB_SHA=c0ffee soak import leak.csv --expect growth --name "$AWKWARD" --tag $'the tag=x\ny' --json >run.json
    holds '.runs[0].id > 0' run.json
}

@test "InfluxDB gets every sample once it is up, and a second --pending sends nothing" {
    needs influxd
    a_run 4000
    port=$(free_port)
    SOAK_PATIENCE=0.1 exits 4 soak upload --to "influx=http://127.0.0.1:$port/write?db=soak&precision=s"
    says err "soak upload --pending"
    start_influx "$port"
    exits 4 soak upload --pending
    says err "database not found"
    curl -sSf "http://127.0.0.1:$port/query" --data-urlencode 'q=CREATE DATABASE soak'
    exits 0 soak upload --pending --json
    holds '.sent == {samples: 20000, runs: 1}'
    exits 0 soak upload --pending --json
    holds '.sent == {samples: 0, runs: 0}'
    get "http://127.0.0.1:$port/query?db=soak" --data-urlencode \
        "q=SELECT count(private), sum(private) FROM soak GROUP BY *; SELECT per_second FROM soak_finding WHERE \"series\" = 'private'"
    holds ".results[0].series[0].values[0][1:] == [20000, $(awk -F, '{ sum += $2 } END { printf "%.0f", sum }' leak.csv)]" answer
    holds '.results[1].series[0].values[0][1] | near(524288; 0.001)' answer
    holds '.results[0].series[0].tags | .branch == "main" and .tag_commit == "c0ffee"' answer
    holds '.results[0].series[0].tags["the tag"] == "x\ufffdy"' answer
    [ "$(jq -r '.results[0].series[0].tags.name' answer)" = "$AWKWARD" ]
}

@test "VictoriaMetrics gives the same values back, and answers every query of the Grafana dashboard" {
    needs victoria-metrics
    a_run
    url=http://127.0.0.1:$(free_port)
    background victoria-metrics -httpListenAddr="${url#http://}" -storageDataPath=vm -memory.allowedBytes=256MB \
        -search.latencyOffset=1ms -search.disableCache >/dev/null 2>&1
    eventually get "$url/health"
    exits 0 soak upload --to "influx=$url/write"
    exits 0 soak run handle-wrap --variant fixed --duration 1.5s --upload "influx=$url/api/v2/write?org=o&bucket=b"
    exported() { get "$url/internal/force_flush" && get "$url/api/v1/export" -d 'match[]=soak_private{variant=""}' && holds '.values | length == 600' answer; }
    eventually exported
    diff <(jq '.values[]' answer) <(tail -n +2 leak.csv | cut -d, -f2)
    [ "$(jq -r .metric.name answer)" = "$AWKWARD" ]
    answered() { get "$url/api/v1/query_range" --data-urlencode "query=$1" -d start=-5m -d step=5s -d "end=$(($(date +%s) + 10))" && holds '.data.result[0]' answer; }
    jq -r '.panels[].targets[].expr | gsub("\\$name"; ".*") | gsub("\\$__(range|interval)"; "1h")' "$ROOT/recipes/grafana.json" >queries
    [ "$(wc -l <queries)" -ge 6 ]
    while read -r query; do eventually answered "$query"; done <queries
    get "$url/api/v1/label/name/values" -d "match[]=$(jq -r '.templating.list[1].query | capture("[(](?<m>[a-z_]+)").m' "$ROOT/recipes/grafana.json")"
    holds '.data | index("handle-wrap")' answer
}

@test "a Pushgateway keeps each variant's findings in a group of its own" {
    needs prometheus-pushgateway
    a_run
    exits 0 soak import leak.csv --expect growth
    address=127.0.0.1:$(free_port)
    background prometheus-pushgateway --web.listen-address="$address" --persistence.file= >/dev/null 2>&1
    eventually get "http://$address/-/ready"
    exits 0 soak upload 1 2 --to "pushgateway=http://$address/metrics/job/soak"
    get "http://$address/api/v1/metrics"
    holds '.data | length == 2 and all(.[].soak_finding_per_second.metrics[] | select(.labels.series == "private").value | tonumber; near(524288; 0.001))' answer
    holds '[.data[] | .soak_run_info, .soak_run_started | .metrics[0].labels | select(.branch == "main").commit] == ["c0ffee", null]' answer
    [ "$(jq -r '.data[].soak_run_info.metrics[0].labels | select(.the_tag == "x\ny").name' answer)" = "$AWKWARD" ]
}

@test "a pull request neither replaces its target's run in a Pushgateway, nor makes it outdated" {
    needs prometheus-pushgateway
    a_run
    GITHUB_HEAD_REF=topic GITHUB_BASE_REF=main a_run
    GITHUB_HEAD_REF=later GITHUB_BASE_REF=main a_run
    address=127.0.0.1:$(free_port)
    SOAK_PATIENCE=0.01 exits 4 soak upload 1 --to "pushgateway=http://$address/metrics/job/soak"
    background prometheus-pushgateway --web.listen-address="$address" --persistence.file= >/dev/null 2>&1
    eventually get "http://$address/-/ready"
    exits 0 soak upload 2 --to "pushgateway=http://$address/metrics/job/soak"
    exits 0 soak upload --pending
    exits 0 soak upload 3 --to "pushgateway=http://$address/metrics/job/soak"
    get "http://$address/api/v1/metrics"
    holds '[.data[].soak_run_info.metrics[].labels | [.branch, .baseline_branch]] | sort == [["later", "main"], ["main", null]]' answer
}

@test "nor does a side branch, whose runs replace only its own" {
    needs prometheus-pushgateway
    a_run
    for night in 2 3; do
        exits 0 soak import leak.csv --expect growth --name "$AWKWARD" --tag branch=fix/topic --tag "commit=c$night"
    done
    address=127.0.0.1:$(free_port)
    SOAK_PATIENCE=0.01 exits 4 soak upload 1 2 --to "pushgateway=http://$address/metrics/job/soak"
    background prometheus-pushgateway --web.listen-address="$address" --persistence.file= >/dev/null 2>&1
    eventually get "http://$address/-/ready"
    exits 0 soak upload 3 --to "pushgateway=http://$address/metrics/job/soak"
    exits 0 soak upload --pending
    get "http://$address/api/v1/metrics"
    holds '[.data[].soak_run_info.metrics[].labels | [.branch, .commit]] | sort == [["fix/topic", "c3"], ["main", "c0ffee"]]' answer
}

@test "OTLP gets gauges with string timestamps, and a partial refusal is told and not retried" {
    a_run
    mock 200,200,partial
    exits 0 soak upload --to "otlp=$URL/v1/metrics"
    asked '.[0].body | fromjson | .resourceMetrics[0].scopeMetrics[0].metrics[0] | .name == "soak.private" and .unit == "By" and
        (.gauge.dataPoints | length == 600 and .[0].asDouble == 104857600 and (.[0].timeUnixNano | test("^[0-9]{19}$")))'
    asked '.[1].body | contains("soak.finding.per_second") and contains("内存")'
    exits 4 soak upload --to "otlp=$URL/again"
    says err "too old"
    exits 0 soak upload --pending
    asked 'length == 4'
}

@test "http posts report.json over verified TLS, with a private CA" {
    a_run
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out ca 2>/dev/null
    cat key ca >both
    mock 200 both
    exits 4 soak upload --to "http=${URL/http/https}/hook"
    says err "--ca-file"
    exits 0 soak upload --pending --ca-file ca
    jq -j .body requests | diff - run.json
}

@test "a token is sent, and never stored or printed" {
    a_run
    mock 401
    echo hunter2hunter2 >token
    exits 4 soak upload --to "influx=$URL/write" --token-file token
    says err "401: bad token"
    exits 4 env SOAK_TOKEN=hunter2hunter2 "$SOAK" upload --to "http=$URL/hook"
    asked '[.[].token] == ["Token hunter2hunter2", "Bearer hunter2hunter2"]'
    lacks err hunter2
    exits 2 soak upload --to "influx=${URL/\/\//\/\/me:hunter2@}/write"
    lacks err hunter2
    lacks soak.db hunter2
    exits 2 soak upload --to "inflx=$URL"
    says err "Did you mean 'influx'?"
}

@test "429, 503 and a cut connection are retried with the same batch, after the wait asked for" {
    a_run
    mock 429,503,cut,204
    SOAK_PATIENCE=0.1 exits 0 soak upload --to "influx=$URL/write"
    asked 'length == 5 and (.[0:4] | map(.body) | unique | length == 1) and .[1].at - .[0].at >= 1'
}

@test "413 halves the batches, and every sample arrives once" {
    a_run
    mock small
    exits 0 soak upload --to "influx=$URL/write"
    asked '[.[] | select(.answer == "200").body | split("\n")[] | select(startswith("soak,"))] | length == 600 and (unique | length) == 600'
}

@test "after a hang, the acknowledged batch is not sent again and the unanswered one is, unchanged" {
    a_run 4000
    mock 204,hang,hang,204
    exits 4 soak upload --to "influx=$URL/write" --timeout 500ms
    exits 0 soak upload --pending
    asked '.[1].body == .[3].body and ([.[0].body] - [.[1:][].body] | length) == 1'
}

@test "--upload feeds the dashboard during the run, and a server that hangs delays no sample" {
    mock 204,hang
    exits 4 soak watch --json --interval 50ms --timeout 1s --upload "influx=$URL/write" -- sh -c 'sleep 2; cp requests early; sleep 1.5'
    says early 'soak,name=sh'
    holds '.runs[0] | .verdict == "stable" and .series.rss.count > 0.8 * .seconds / 0.05'
    exits 0 soak prune --older-than 0s
    says err "still lacks"
}

@test "a login page is no acknowledgement, and a wrong destination can be forgotten" {
    a_run
    mock page
    exits 4 soak upload --to "influx=$URL/wrong"
    exits 0 soak upload --forget "influx=$URL/wrong"
    exits 0 soak upload --pending
    asked 'length == 1'
}

@test "a wait that is asked for as a date is kept, and one of over a minute is not sat through" {
    a_run
    mock date,204,later
    SOAK_PATIENCE=0.1 exits 4 soak upload --to "influx=$URL/write"
    asked 'map(.answer) == ["date", "204", "later"] and .[1].at - .[0].at >= 1'
}

@test "--all sends the runs of every suite, and none twice" {
    a_run
    a_run
    mock 204
    exits 0 soak upload --to "influx=$URL/write" --json
    holds '.sent.runs == 1'
    exits 0 soak upload --all --to "influx=$URL/write" --json
    holds '.sent == {samples: 600, runs: 1}'
    exits 2 soak upload --all 1 --to "influx=$URL/write"
    says err "not both"
}

@test "in OTLP, every point says whose it is" {
    soak watch --name shop --tag team=red -- sleep 1 || [ $? = 125 ]
    mock 200
    exits 0 soak upload --to "otlp=$URL/v1/metrics"
    jq '.body | fromjson | .resourceMetrics[0] | (.. | .attributes? // empty) |= (map({(.key): .value.stringValue}) | add)' requests >sent
    holds '.resource.attributes | .["service.name"] == "soak" and .["service.instance.id"] == .run and .["host.name"] == .host and (.host | length > 0)' sent
    holds '.resource.attributes.run as $run | all(.scopeMetrics[0].metrics[].gauge.dataPoints[].attributes; .name == "shop" and .team == "red" and .run == $run)' sent
}

@test "a loopback address is reached directly, and any other through the proxy" {
    a_run
    mock 204
    export no_proxy='' NO_PROXY='' http_proxy=$URL SOAK_TOKEN=hunter2hunter2
    exits 0 soak upload --to "http=$URL/direct"
    exits 0 soak upload --to "http=http://dashboard.invalid/far"
    asked 'map(.path) == ["/direct", "http://dashboard.invalid/far"]' # a proxy is given the whole URL
}

@test "an older run that is sent late does not replace a Pushgateway's later one, unless it is named" {
    a_run && a_run
    mock 401,200
    exits 4 soak upload 1 --to "pushgateway=$URL/metrics/job/soak"
    exits 0 soak upload 2 --to "pushgateway=$URL/metrics/job/soak"
    exits 0 soak upload 2 --pending
    says out "Others are pending"
    exits 2 soak upload 2 --forget "pushgateway=$URL/metrics/job/soak"
    says err "all of a destination's runs"
    exits 0 soak upload --pending
    asked 'length == 2'
    exits 0 soak upload 1 --to "pushgateway=$URL/metrics/job/other"
    asked 'length == 3'
}
