#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted for awk
load ../cli/common

# Each folder, and the folders whose headers it may include. A folder comes after all that it uses,
# so there can be no circle.
LAYERS='
base
base/record          base
os                   base base/record
os/linux             base base/record os
os/linux/guard       base os os/linux
os/windows           base base/record os
engine               base os
engine/cpu           base os engine
engine/cuda          base engine
reports/text         base base/record
reports/plot         base base/record os reports/text
reports/documents    base base/record os reports/text reports/plot
reports/metrics      base base/record reports/text reports/documents
harness/runtimes/probe
harness/runtimes/launcher/probe  harness/runtimes/probe
harness/runtimes/launcher/probe/absent  harness/runtimes/launcher/probe
harness/runtimes/native/probe  base harness/runtimes/probe harness/runtimes/launcher/probe
harness/runtimes/jvm/probe   base harness/runtimes/probe
harness/runtimes/python/probe  harness/runtimes/probe harness/runtimes/native/probe
harness/runtimes/cuda/probe  harness/runtimes/native/probe
harness/analysis/trend  base base/record
harness/analysis     base base/record harness/analysis/trend
harness/regex        base os
harness/import       base base/record os harness/regex
harness/tree         base os
harness/holders      base base/record harness/runtimes/probe
harness/runtimes     base base/record os harness/holders harness/tree harness/runtimes/probe harness/runtimes/launcher/probe
harness/runtimes/absent  harness/runtimes
harness/runtimes/python  base os harness/runtimes harness/runtimes/probe
harness/runtimes/node    base os harness/runtimes
harness/runtimes/native  base base/record os harness/runtimes harness/runtimes/python harness/runtimes/node
harness/runtimes/native/absent  base harness/runtimes/native
harness/runtimes/jvm base os harness/runtimes harness/tree
harness/runtimes/go  base os harness/runtimes harness/runtimes/probe harness/runtimes/native
harness/attach       base base/record os harness/runtimes harness/runtimes/probe harness/tree
harness/attach/absent  harness/attach
harness/sample       base base/record os harness/runtimes/probe harness/runtimes harness/tree
harness/store        base base/record os harness/analysis
harness/history      base base/record os harness/store harness/analysis/trend
harness/scenario     base base/record os harness/regex
harness/sites        base base/record os harness/runtimes harness/runtimes/probe harness/sample harness/analysis/trend harness/tree
harness/snapshots    base os harness/holders harness/runtimes harness/sites
harness/upload       base base/record os harness/history harness/store reports/documents reports/metrics
harness/serve        base base/record os harness/history harness/store reports/documents reports/metrics
harness/supervise    base base/record os harness/analysis harness/history harness/regex harness/sample harness/scenario harness/sites harness/snapshots harness/attach harness/store harness/analysis/trend reports/text harness/tree harness/runtimes
harness/worker       base os engine harness/runtimes/probe
harness/cli          base base/record os harness/analysis harness/attach harness/history harness/import harness/runtimes/native harness/sample harness/scenario harness/serve harness/sites harness/store harness/supervise harness/analysis/trend harness/upload reports/documents reports/plot reports/text harness/tree harness/runtimes
harness/cli/absent   os harness/cli
'
# Standard C, the processor, and the libraries that soak is built on.
PORTABLE='(assert|ctype|errno|float|inttypes|limits|math|std[a-z]+|string|time|[a-z]+intrin)\.h|c[a-z]+|algorithm|vector'
LIBRARIES='(cblas|cooperative_groups|csv|cublas_v2|cuda[a-z_]*|curl/curl|dwarf|elfutils/libdw(fl)?|iconv|jansson|lauxlib|lua|lualib|microhttpd|pcre2|sqlite3|utf8proc)\.h|initializer_list'

# includes TREE: a line of FILE, FOLDER and HEADER for each #include, with its quotes or brackets.
includes() {
    (cd "$1" && grep -rE --include='*.[ch]' --include='*.c[cu]' '^ *# *include' base os engine reports harness) |
        sed -E 's/^(([^:]*)\/[^:\/]*):.*include *([<"][^>"]*[>"]).*/\1 \2 \3/'
}

# Prints each include that goes against the layers, and each folder that has no place in them.
against_layers() {
    includes "$1" | awk -v layers="$LAYERS" '
        BEGIN {
            for (row = 1; row <= split(layers, rows, "\n"); row++) {
                count = split(rows[row], words, " ")
                for (i = 2; i <= count; i++)
                    if (words[i] in known) allowed[words[1], words[i]]; else print "too early: " words[i]
                known[words[1]]
            }
        }
        !($2 in known) { print $2 " is in no layer" }
        $3 ~ /^"/ {
            used = $3; gsub(/"/, "", used); sub(/\/[^\/]*$/, "", used)
            if (used != $2 && !(($2, used) in allowed)) print $1 " includes " $3
        }'
}

system_headers() {
    includes "$1" | awk -v fine="^<(${PORTABLE//\\/}|${LIBRARIES//\\/})>$" \
        '$3 ~ /^</ && $3 !~ fine && $2 !~ /^os\/|\/probe$/ { print $1 " includes " $3 }'
}

copy_source() { mkdir tree && cp -r "$ROOT"/{base,os,engine,reports,harness} tree; }

@test "includes point one way, in every folder" {
    against_layers "$ROOT" >found
    diff /dev/null found
    copy_source
    echo '#include "harness/store/store.h"' >>tree/harness/analysis/trend/fit.c
    mkdir tree/harness/new && echo '#include <math.h>' >tree/harness/new/new.c
    against_layers tree >found
    says found 'harness/analysis/trend/fit.c includes "harness/store/store.h"'
    says found 'harness/new is in no layer'
}

@test "only os/ and the probes include the system's headers" {
    system_headers "$ROOT" >found
    diff /dev/null found
    copy_source
    echo '#include <unistd.h>' >>tree/harness/store/open.c
    system_headers tree >found
    says found 'harness/store/open.c includes <unistd.h>'
}

# calls_among SOURCE...: a line for each file that uses another. A probe may stand in for libc's functions.
calls_among() {
    (cd "$(dirname "$SOAK")/obj" && for source in "${@#"$ROOT"/}"; do nm -A -g "${source%.c}.o"; done) |
        awk '{ file = $1; sub(/:.*/, "", file) }
            $(NF - 1) == "U" && $NF !~ /^(syscall|mmap|munmap|malloc|free|dlclose)$/ { needs[file, $NF] }
            $(NF - 1) != "U" { home[$NF] = file }
            END { for (pair in needs) { split(pair, part, SUBSEP); if (part[2] in home) print part[1], home[part[2]] } }'
}

@test "no files of the harness or of a probe call each other in a circle" {
    calls_among "$ROOT"/{base,base/record,os/linux,reports/*,harness/{analysis,analysis/trend,attach,history,holders,import,runtimes,runtimes/{go,jvm,native,node,python},sample,tree,scenario,serve,sites,snapshots,store,supervise,upload}}/*.c >calls
    says calls 'harness/supervise/watch.o harness/supervise/lifecycle.o'
    tsort calls >order
    calls_among "$ROOT"/harness/runtimes/{.,launcher,native,python,cuda}/probe/*.c | tsort >order
    [ ! -f "$(dirname "$SOAK")/soak-jvm.so" ] || calls_among "$ROOT"/harness/runtimes/{.,jvm}/probe/*.c | tsort >order
}

@test "a new built-in series takes a row and a read" {
    cp -r "$ROOT"/{Makefile,base,os,engine,reports,harness,packaging,scripts,tests} .
    sed -i 's|^    X(SERIES_CPU,|X(SERIES_ROOM, "room", UNIT_COUNT, OWNER_TREE, ROLE_DECIDES, LIMIT_NONE, NULL, "") \\\n&|' base/record/series.h
    sed -i 's|^static const Source SOURCES.*|&{COST_SLIGHT, SERIES_ROOM, os_process_descriptor_limit},|' harness/sample/sampler.c
    make -s BUILD=build CFLAGS=-O0 build/soak build/soak-guard >/dev/null
    ulimit -n 500
    exits 0 build/soak watch --json --duration 1s -- "$PROGRAMS/hog" fork 2 sleep 9
    holds '.runs[0].series.room | .last == 1500 and .verdict == "stable" and .unit == "count"'
}
