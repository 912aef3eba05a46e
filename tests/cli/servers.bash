# shellcheck shell=bash
# Dashboards on 127.0.0.1, real and mock.
export no_proxy=127.0.0.1
get() { curl -sSf -G "$@" >answer; }

# mock ANSWERS [CERTIFICATE]: starts mock.py, and sets $URL.
mock() {
    background python3 "$ROOT/tests/cli/mock.py" "$@" 2>/dev/null
    eventually test -s port
    # shellcheck disable=SC2034 # for the tests
    URL=http://127.0.0.1:$(cat port)
}
asked() { jq -s . requests >asked.json && holds "$1" asked.json; }

# start_influx PORT
start_influx() {
    printf '%s\n' 'reporting-enabled = false' "bind-address = \"127.0.0.1:$(free_port)\"" '[meta]' "dir = \"$PWD/meta\"" \
        '[data]' "dir = \"$PWD/data\"" "wal-dir = \"$PWD/wal\"" '[http]' "bind-address = \"127.0.0.1:$1\"" >influx.conf
    background influxd run -config influx.conf >/dev/null 2>&1
    eventually get "http://127.0.0.1:$1/ping"
}
