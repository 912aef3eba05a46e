#!/usr/bin/env bats
# What soak makes of stored sites. Run 1 of the fixture is from before frames were folded.
load common

@test "export gives a line of folded frames for each site, and says when there are none" {
    cp "$ROOT/tests/fixtures/format-2.db" soak.db
    for id in 1 8; do
        exits 0 soak export $id --format folded
        awk '{ print $NF, split($0, frames, ";") }' out >got
        soak show $id --json | jq -r '.runs[0].sites[] | "\(.per_second * 3600 | round) \(.frames | length)"' | diff - got
        says out "tensor_view (engine/tensor.c:"
    done
    exits 2 soak export 2 --format folded
    says err "run 2 has no sites"
    [ ! -s out ]
    cmp <(soak export 1) <(soak export 1 --format csv)
    cmp <(soak export 1 --json) <(soak export 1 --format json)
    exits 2 soak export 1 --json --format folded
    exits 2 soak export 1 --format fold
    says err "Did you mean 'folded'?"
}

@test "the report has a flame graph of each run with sites" {
    cp "$ROOT/tests/fixtures/format-2.db" soak.db
    exits 0 env PATH=/nonexistent "$SOAK" report 1 2 8 --out report
    [ "$(grep -c '<figure class="flame">' report/index.html)" = 2 ]
    grep 'class="lead" style' report/index.html >leads
    says leads "tidy-churn.lua:"
}

@test "doctor has a check for each probe, with a remedy for one that is missing" {
    exits 0 soak doctor --json
    holds '.checks[] | select(.name == "sites") | .ok and .remedy == null'
    cp "$SOAK" alone
    exits 0 ./alone doctor --json
    holds '.checks[] | select(.name == "sites") | .ok == false and (.found | contains("soak-sites.so")) and (.remedy | contains("again"))'
    holds '[.checks[] | select(.name == "jvm") | .remedy | contains("jvmti.h") | not] | any | not'
}

@test "two leaking lines of a package are two sites, the rest is a third, and --own leads with them" {
    command -v python3 >/dev/null || skip "needs Python"
    mkdir -p site-packages/trainer
    cat >site-packages/trainer/__init__.py <<'END'
kept = []
def build(): kept.append(b"x" * (60000 + len(kept)))
def record(): kept.append(b"x" * (40000 + len(kept)))
def step(): build(); record(); odds_and_ends()
def fit(): step()
def filter_errors(): fit()
def odds_and_ends():
END
    for _ in $(seq 10); do echo '    kept.append(bytearray(2500))'; done >>site-packages/trainer/__init__.py
    printf '%s\n' 'import time, trainer' 'for i in range(260): trainer.filter_errors(); time.sleep(0.01)' >app.py
    export PYTHONPATH=$PWD/site-packages
    exits 1 soak watch --sites --max-memory 300M -- python3 app.py
    grep 'down to' out >inner
    says inner "__init__.py:2"
    says inner "__init__.py:3"
    lacks out "__init__.py:5"
    shows '.runs[0].sites[2] | .frames[0].function == "filter_errors" and (.share | near(0.2; 0.3))'
    exits 0 soak show --frames
    says out "__init__.py:5"
    says out "> <module>"
    leads='[.runs[0].sites[0:2][] | .frames[.lead].function] == ["build", "record"]'
    exits 0 soak show --own trainer --json
    holds "$leads"
    exits 0 soak report --own site-packages/trainer --out report
    holds "$leads" report/report.json
    shows '.runs[0].sites | all(.frames[.lead].function == "<module>")'
    exits 1 soak watch --sites --own other --own trainer --max-memory 300M --json -- python3 app.py
    holds "$leads"
}

@test "a site's bytes leave with their process, and do not hide a leak that stays" {
    cat >workers.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
void work(void) { for (int i = 0; i < 90; i++, usleep(10000)) memset(malloc(100000), 1, 100000); }
void leak(void) { memset(malloc(200000), 1, 200000); }
int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) {
        if (!fork()) work(), _exit(0);
        while (!waitpid(-1, 0, WNOHANG)) argc > 1 ? leak() : (void)0, usleep(5000);
    }
}
END
    cc -O0 -g -o workers workers.c
    soak watch --sites --max-memory 300M --json -- ./workers >out || true
    holds '.runs[0].sites | all(.live_bytes | below(1.5e7)) and all(.per_second | below(1.5e7))'
    exits 1 soak watch --sites --max-memory 500M --json -- ./workers leak
    holds '[.runs[0].sites[].frames[0].function] == ["leak"]'
}

@test "blocks that are freed behind the tracker's back are no site" {
    cat >unseen.c <<'END'
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void __libc_free(void *);
int main(void) {
    static void *blocks[30000];
    for (int n = 0; n < 30000 + 260 * 200; n++) {
        const int i = n < 30000 ? n : rand() % 30000, size = 2000 + rand() % 1000;
        __libc_free(blocks[i]);
        blocks[i] = memset(malloc(size), 1, size);
        if (n > 30000 && n % 200 == 0) usleep(10000);
    }
}
END
    cc -O0 -g -o unseen unseen.c
    soak watch --sites --max-memory 400M --json -- ./unseen >out || true
    holds '.runs[0] | .series.live_heap_bytes.peak > 7e7 and .sites == []'
}

@test "a Rust leak leads with the user's inlined line, past the standard library and a vendored crate" {
    PATH=$PATH:$HOME/.cargo/bin
    command -v rustc >/dev/null || skip "needs rustc"
    mkdir -p third/cache/src && touch third/cache/.cargo-checksum.json
    echo 'pub fn keep() { std::mem::forget(std::hint::black_box(vec![1u8; 80000])); }' >third/cache/src/lib.rs
    cat >shop.rs <<'END'
#[inline(always)]
fn order() { cache::keep(); }
fn main() { for _ in 0..260 { order(); std::thread::sleep(std::time::Duration::from_millis(10)); } }
END
    flags=(-g -C symbol-mangling-version=v0)
    (cd third/cache && rustc "${flags[@]}" --crate-type lib --crate-name cache --out-dir ../.. "$PWD/src/lib.rs")
    rustc "${flags[@]}" --extern cache=libcache.rlib shop.rs
    exits 1 soak watch --sites --max-memory 300M --json -- ./shop
    holds '.runs[0].sites[0] | .frames[.lead] | .function == "shop::order" and .file == "shop.rs" and .line == 2'
    holds '.runs[0].sites[0].frames | all(.function // "" | startswith("_R") | not)'
    exits 0 soak show --own cache --json
    holds '.runs[0].sites[0] | .frames[.lead].function == "cache::keep"'
}
