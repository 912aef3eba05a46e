#!/usr/bin/env bats
# Slow: each test starts Chromium. The checks are in tests/browser.
load common

# browse URL CHECKS...
browse() { HOME=$WORK node "$ROOT/tests/browser/run.cjs" "$@" 3>&-; }

needs_browser() { needs chromium && needs node; }

# Five nights of three services. The shop leaks from c4 on, with two sites and a holder on its last night.
five_nights() {
    local night long=a-service-with-a-name-that-is-far-too-long-for-any-column-in-the
    trace flat.csv 100
    trace leak.csv '100 + t'
    cp flat.csv shop.csv
    cp flat.csv $long-east.csv
    awk 'BEGIN { print "time,private_mb"; for (t = 0; t < 600; t++) if (t < 200 || t > 300) print 1709287200 + t ",100" }' >$long-west.csv
    for night in 1 2 3 4 5; do
        ((night < 4)) || cp leak.csv shop.csv
        soak import shop.csv $long-*.csv --tag "commit=c$night" --json >night.json || true
        holds '.runs[0].id > 0' night.json
    done
    sqlite3 soak.db "UPDATE runs SET started = started - (6 - batch) * 86400;
        INSERT INTO sites (run, position, per_second, live_bytes, lead) VALUES (13, 0, 3e5, 1e7, 0), (13, 1, 1e5, 1e7, 0);
        INSERT INTO frames (run, site, depth, function, file, line) VALUES (13, 0, 0, 'remember', 'shop.c', 5),
            (13, 0, 1, 'main', 'shop.c', 9), (13, 1, 0, 'log', 'shop.c', 2), (13, 1, 1, 'main', 'shop.c', 9);
        INSERT INTO holders (run, position, per_second, share) VALUES (13, 0, 3e5, 0.75);
        INSERT INTO holder_steps VALUES (13, 0, 0, 'sessions')"
}

# serve FLAGS...: sets $URL.
serve() {
    unset SOAK_SERVE_TOKEN
    background "$SOAK" serve --listen 0 --json "$@" >served.json
    eventually holds '.listening.port > 0' served.json
    URL=$(jq -r .listening.url served.json)
}

@test "in a browser, every night of a report opens, by mouse, keys or touch, and links last" {
    needs_browser
    five_nights
    exits 0 env PATH=/nonexistent "$SOAK" report --out report
    browse "file://$WORK/report/index.html" static reading
}

@test "in a browser, the same holds of the live page" {
    needs_browser
    five_nights
    serve
    browse "$URL" reading
}

@test "in a browser, the live page keeps still, and says when it is not current" {
    needs_browser
    trace leak.csv '100 + t'
    sqlite3 other.db 'CREATE TABLE theirs (x)'
    ln -s soak.db served.db
    serve --db served.db
    background "$SOAK" watch --name first --duration 300s -- sleep 300 >/dev/null 2>&1
    export FIRST=$PID
    eventually shows '.runs[0].seconds > 0' first
    background "$SOAK" watch --name second --duration 300s -- sleep 300 >/dev/null 2>&1
    eventually shows '.runs[0].seconds > 0' second
    browse "$URL" live
}
