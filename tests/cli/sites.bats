#!/usr/bin/env bats
# Slow: which sites are listed, and their names.
# shellcheck disable=SC2016 # quoted for an inner shell
load common

ALLOCATIONS=$PROGRAMS/allocations
line_of() { grep -n -m 1 -- "$2" "$ROOT/$1" | cut -d: -f1; }

@test "beside a stable cache and heavy churn, the 1% leak is the site, whether freed at exit or killed" {
    line=$(line_of tests/programs/allocations.c "the 1% leak")
    for mode in tidy killed; do
        exits 1 soak watch --sites --max-memory 1GiB --json -- "$ALLOCATIONS" $mode 700
        holds '.runs[0].sites | length == 1 and .[0].share > 0.5'
        holds ".runs[0].sites[0].frames | (.[0] | .function == \"remember\" and .line == $line) and .[1].function == \"churn\""
        mv out $mode.json
    done
    # The leak gets 1% of the samples, or 175 a run, so each rate has a standard error of 9%.
    jq -s 'map(.runs[0].sites[0].per_second) | add / 2' tidy.json killed.json >rate.json
    holds 'near(1e7; 0.3)' rate.json
    exits 0 soak report --out report
    for file in index.html report.md junit.xml; do says report/$file "tests/programs/allocations.c:$line"; done
}

@test "the scenarios' first sites are their real allocations, and their fixes list none" {
    while read -r scenario variant function more; do
        # shellcheck disable=SC2086 # a list of words
        exits 0 soak run "$scenario" --quick --sites --variant "$variant" --variant fixed --jobs 2 --json $more
        holds "(.runs[0].sites[0].frames[0:6] | any(.function == \"$function\")) and .runs[1].sites == []"
    done <<END
handle-wrap leaky tensor_new --set first_id=$((2147483648 - 484 * 9000)) --epochs 16000 --max-memory 500MiB
lstm-graph cycle tensor_new
tidy-churn leaky tensor_view
commit-creep leaky map_workspace
END
}

@test "what a program loads before --ready is no site" {
    load=("$PROGRAMS/hog" leak 20 2 say up sleep 0.05)
    watch=("$SOAK" watch --sites --interval 25ms --max-memory 500M --json)
    SOAK_PATIENCE=20 background "${watch[@]}" --db plain.db -- "${load[@]}" >plain.json
    SOAK_PATIENCE=20 background "${watch[@]}" --db ready.db --ready up -- "${load[@]}" >ready.json
    wait
    holds '.runs[0].sites | length == 1' plain.json
    holds '.runs[0] | .exit_code == 0 and .sites == []' ready.json
}

@test "a site's rate leaves out a --warmup in steps" {
    cat >fill.lua <<END
local kept = {}
return soak.scenario { epochs = 1000, max_memory = "256MiB", epoch = function(_, epoch)
  kept[epoch] = nn.uniform(epoch <= 600 and 10000 or 15000)
  soak.sleep(0.004)
end }
END
    SOAK_PATIENCE=20 exits 1 soak run fill.lua --sites --warmup 600steps --json
    holds '.runs[0].sites[0].per_step | near(15000 * 4; 0.12)'
}

@test "a scenario's leak is not blamed on the line that last had its memory" {
    cat >reuse.lua <<END
return soak.scenario { epochs = 1500, max_memory = "256MiB", epoch = function()
  nn.zeros(4000)
  nn.zeros(4000):dispose()
  soak.sleep(0.002)
end }
END
    soak run reuse.lua --sites --json >out || true
    holds '[.runs[0].sites[0].frames[] | select(.file // "" | endswith("reuse.lua")) | .line] == [2]'
}

@test "a threaded C++ leak has demangled names, and a stripped one has module and offset" {
    exits 1 soak watch --sites --json -- "$PROGRAMS/threads" 2600
    holds ".runs[0].sites[0].frames[0] | .function == \"shop::take_order(int)\" and .line == $(line_of tests/programs/threads.cc "the C++ leak")"
    strip -o bare "$PROGRAMS/threads"
    exits 1 soak watch --sites -- ./bare 2600
    rm bare
    exits 0 soak show --json
    holds '.runs[0].sites[0].frames[0] | .function == null and .module == "bare" and .offset > 0'
}

@test "a leak in short-lived threads is named, and so is a line that is reached by many paths" {
    cat >leaks.c <<'END'
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void *leak(void *unused) { return memset(malloc(8000), 1, 8000); }
void left(int), right(int);
void walk(int path) { if (path == 1) leak(0); else (path & 1 ? left : right)(path / 2); }
void left(int path) { walk(path); }
void right(int path) { walk(path); }
int main(int argc, char **argv) {
    for (pthread_t i = 0, thread; i < 3000; i++, usleep(900))
        if (argc > 1) walk(4096 + i); else pthread_create(&thread, 0, leak, 0), pthread_join(thread, 0);
}
END
    cc -O0 -g -pthread -o leaks leaks.c
    for mode in "" paths; do
        exits 1 soak watch --sites --json -- ./leaks $mode
        holds '.runs[0].sites[0] | .frames[0].function == "leak" and .share > 0.7'
    done
}

@test "threads that are never joined are named by where they started, and detached ones are not" {
    cat >start.c <<'END'
#include <pthread.h>
#include <unistd.h>
void *brief(void *unused) { return unused; }
int main(void) {
    for (pthread_t i = 0, thread; i < 150; i++, usleep(20000)) {
        pthread_create(&thread, 0, brief, 0);
        pthread_create(&thread, 0, brief, 0), pthread_detach(thread);
        pthread_create(&thread, 0, brief, 0), pthread_join(thread, 0);
    }
}
END
    cc -O0 -g -pthread -o start start.c
    exits 1 soak watch --sites --json -- ./start
    holds '.runs[0].sites | map(select(.kind == "threads")) | length == 1 and (.[0] | .frames[.lead].line == 6 and .threads > 100 and .threads <= 150)'
}

@test "a scenario's site leads with its line of Lua" {
    printf '%s\n' 'local kept = {}' 'return soak.scenario { epoch = function()' '  nn.zeros(100, 100):dispose()' \
        '  kept[#kept + 1] = nn.zeros(100, 100)' '  soak.sleep(0.001)' 'end }' >keep.lua
    exits 1 soak run keep.lua --epochs 2000 --sites --json
    holds '.runs[0].sites[0] | .frames[.lead] | .language == "lua" and .file == "keep.lua" and .line == 4'
}

@test "a program that is rebuilt during the run does not get the new build's lines" {
    cp "$PROGRAMS/hog" program
    cc -D_GNU_SOURCE -g -pthread -o rebuilt "$ROOT/tests/programs/allocations.c"
    exits 1 soak watch --sites --json -- sh -c './program leak 20 3; mv rebuilt program'
    holds '.runs[0].sites[0].frames[0] | .module == "program" and .function == null and .file == null'
}

@test "a site that grows before the first step still has a rate per step" {
    cat >late.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    int progress = open(getenv("SOAK_PROGRESS"), O_WRONLY);
    for (int step = -50; step <= 150; step++, usleep(10000)) {
        memset(malloc(200000), 1, 200000);
        if (step > 0) dprintf(progress, "step=%d\n", step);
    }
}
END
    cc -O0 -o late late.c
    exits 1 soak watch --sites --json -- ./late
    holds '.runs[0].sites[0].per_step | near(200000; 0.2)'
}
