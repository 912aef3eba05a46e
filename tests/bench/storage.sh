# shellcheck shell=bash
rows() {
    awk -v rows="$1" 'BEGIN { print "t,rss,private,commit,fds,threads,maps"; srand(1)
        for (i = 0; i < rows; i++) { m = 2e8 + 4096 * int(rand() * 999); printf "%.1f,%d,%d,%d,9,4,200\n", i / 10, m + 3e7, m, m + 1e8 } }'
}
rows 1000000 >million.csv
rows 10000000 >ten.csv
million=$(timed "$BUILD/soak" import million.csv --db million.db | cut -d' ' -f1)
goal "seconds to import a million rows" "$million" "<" 5
"$BUILD/soak" watch --json -- "$BUILD/soak" import million.csv --db again.db >peak.json 2>/dev/null || true
must "its peak memory, MiB" "$(calc "$(jq '.runs[0].series.rss.peak' peak.json) / 1048576")" "<" 300
goal "ten million rows / one million" "$(calc "$(timed "$BUILD/soak" import ten.csv --db ten.db | cut -d' ' -f1) / $million")" "<" 14
goal "seconds to show a million samples" "$(timed "$BUILD/soak" show --db million.db | cut -d' ' -f1)" "<" 2
awk 'BEGIN { for (i = 0; i < 9000000; i++) { if (i % 50000 == 0) print "epoch " i / 50000 ": RSS " 100 + i / 50000 " MB"
    print "INFO request served path=/api/v1/items/" i " status=200 took 12 ms by worker thread pool main for client example" } }' >large.log
"$BUILD/soak" watch --json -- "$BUILD/soak" import large.log --db large.db >peak.json 2>/dev/null || true
must "peak memory to import a 1 GB log with 180 readings, MiB" "$(calc "$(jq '.runs[0].series.rss.peak' peak.json) / 1048576")" "<" 50
goal "its seconds" "$(jq '.runs[0].seconds' peak.json)" "<" 20
