# shellcheck shell=bash
# A suite of 50 scenarios, of which five leak from night 80 on.
import_night() {
    awk -v night="$1" 'BEGIN { srand(night)
        for (s = 1; s <= 50; s++) {
            file = sprintf("service-%02d.csv", s); rate = s % 10 == 0 && night >= 80 ? 0.5 : 0
            print "t,rss,private,fds" >file
            for (t = 0; t < 300; t++) {
                private = (40 + s + rate * t + rand()) * 1048576
                printf "%d,%d,%d,9\n", t, private + 3e7, private >file
            }
            close(file)
        } }'
    "$BUILD/soak" import service-*.csv --db "$2" --tag "commit=$(echo "$1" | sha1sum | cut -c1-40)" >/dev/null || true
}
for night in $(seq 90); do import_night "$night" nights.db; done
sqlite3 nights.db 'UPDATE runs SET started = started - (90 - batch) * 86400'
import_night 90 night.db

report_seconds() {
    for _ in 1 2 3; do
        rm -rf "$1"
        timed "$BUILD/soak" report --db "$1.db" --out "$1" | cut -d' ' -f1
    done | median
}
one=$(report_seconds night)
many=$(report_seconds nights)
figure "seconds to report 50 scenarios of one night" "$one"
goal "the same over 90 nights / one night" "$(calc "$many / $one")" "<=" 3
goal "its first page, MB" "$(calc "$(stat -c %s nights/index.html) / 1e6")" "<=" 3
figure "its runs' own pages, MB" "$(calc "$(du -sb nights/runs | cut -f1) / 1e6")"
