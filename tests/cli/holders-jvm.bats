#!/usr/bin/env bats
# Slow: a reading of the live heap takes a collection, and those are spaced out.
# shellcheck disable=SC2016 # quoted for jq
load common
load holders

@test "ten kinds of holder are named beside a large cache, and those of classes after an exit" {
    needs javac
    [ -f "$(dirname "$SOAK")/soak-jvm.so" ] || skip "the JVM's probe is not built"
    javac -d classes "$LEAKS/Many.java"
    java=(java -Xmx400m -XX:TieredStopAtLevel=1 -cp classes)
    start_until_enough running -- "${java[@]}" -Dhooks=true Many 10000000
    start ending --ready '^ready' -- "${java[@]}" -XX:+UseSerialGC Many 3500
    finish
    sort >expected <<'END'
class java.lang.ApplicationShutdownHooks > hooks: shutdown-hooks
class Many > audit
class Many > plugins: class-loaders
class Many > seen: thread-local
class Many > shop > carts > [*] > history
class Many > shop > newest
class Many > shop > sessions
class Many > shop > sorted
class Many > timers > e > workQueue: timers
locals of Many.main > [*]
END
    paths running | diff expected -
    diff <(paths ending | grep -v seen) <(grep -v 'Hooks\|seen\|locals' expected)
    holds '.runs[0] | (.holders[] | select(.path[-1] == "sessions")) as $map | $map.type == "ConcurrentHashMap" and
        ($map.per_second / $map.items_per_second | . > 1000 and . < 4000) and (.sites[$map.sites[0]] | .frames[.lead].function == "Many.work")' ending.json
    keeps_secret running
}
