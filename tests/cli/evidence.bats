#!/usr/bin/env bats
# The opening of report.md, the proof of a fix, and the versions in both.
# shellcheck disable=SC2016 # quoted for inner programs
load common
load python

# opening: writes a report with no gnuplot in reach, and its unfolded part to ./opening.
opening() {
    exits 0 env PATH=/nonexistent "$SOAK" report --out report
    sed '/^<details>/,$d' report/report.md >opening
    [ "$(wc -l <opening)" -le 25 ]
    [ "$(grep -c '^```' opening)" = 2 ]
    [ "$(tail -n 1 report/report.md)" = '</details>' ]
    lacks opening '!['
}

# pair LEAKING OTHER [SECONDS]: two traces become the variants old and $AWKWARD of one scenario.
pair() {
    trace old.csv "$1"
    trace new.csv "$2" "${3:-120}"
    exits 1 soak import old.csv new.csv --name shop
    sqlite3 soak.db "UPDATE runs SET variant = CASE id WHEN 1 THEN 'old' ELSE '${AWKWARD//\'/\'\'}' END"
}

@test "one run's opening has its verdict, rate, cause, command and plot" {
    trace leak.csv '100 + t / 2'
    exits 1 soak import leak.csv
    opening
    says opening '### leak: growth, but stable was expected'
    says opening 'by 512 KiB/s'
    says opening '**Cause:**'
    says opening '$ soak import leak.csv'
    grep -E '^ +160 MiB \| {50,}\*+$' opening
    grep -E '^ +<=106 MiB \|\*{5,15}$' opening
}

@test "a fix is proven in the terminal and both reports, and names stay text" {
    pair '100 + t / 2' 100
    exits 0 soak show --json
    bound=$(jq '.runs[1].series.private.rules_out_per_second' out)
    exits 0 soak show
    says out "shop: In variant old, private memory grows by 512 KiB/s. Variant $AWKWARD rules out any growth above"
    times=$(sed -n 's/.*which is \([0-9]*\) times less.*/\1/p' <(unwrapped out) | tail -n 1)
    echo "$times" >times.json
    holds "near(512 * 1024 / $bound; 0.1)" times.json
    opening
    for file in opening report/index.html; do
        says $file "which is $times times less"
        lacks $file 'Variant a "b" '\''c'\'',d=e/f `touch ran` $(touch ran) </title>'
    done
    grep -E '\|[*.]+\.{30}$' opening
}

@test "a stable run that could not have seen the leak proves nothing" {
    pair '100 + t / 50' 100 5
    exits 0 soak show
    says out 'was too short or too noisy to rule that out'
    lacks out 'times less'
}

@test "a suite of fifty opens with what needs attention" {
    trace flat.csv 100 20
    trace leak.csv '100 + t' 20
    for i in $(seq 40); do cp flat.csv "good-$i.csv"; done
    for i in $(seq 10); do cp leak.csv "bad-$i.csv"; done
    exits 1 soak import good-*.csv bad-*.csv
    opening
    [ "$(head -n 1 opening)" = '## 10 of 50 runs need attention' ]
    [ "$(grep -c 'bad-.*growth, but stable was expected' opening)" = 4 ]
    lacks opening good-
    says report/report.md '## good-40: stable'
}

@test "a command of several lines takes one, which a shell reads back the same" {
    exits 125 soak watch --warmup 1h -- sh -c $'echo "a\nb" >made\necho \'c\n\' >>made'
    mv made first
    opening
    (eval "$(sed -n 's/^\$ //p' opening)") >/dev/null 2>&1 || true
    cmp first made
}

@test "a run records the versions of Python, the C library and the package in its site" {
    needs_python
    mkdir -p site-packages/hoard site-packages/{Hoard-1.2,idle-3.4}.dist-info
    printf 'kept = []\ndef keep() -> None:\n    kept.append(b"x" * 50000 + bytes(1))\n' >site-packages/hoard/__init__.py
    echo 'hoard/__init__.py,,' >site-packages/Hoard-1.2.dist-info/RECORD
    printf 'Name: Hoard\nVersion: 1.2\n' >site-packages/Hoard-1.2.dist-info/METADATA
    printf 'Name: idle\nVersion: 3.4\n' >site-packages/idle-3.4.dist-info/METADATA
    printf 'import hoard, time\nwhile True:\n    hoard.keep()\n    time.sleep(0.01)\n' >main.py
    exits 1 env PYTHONPATH="$PWD/site-packages" "$SOAK" watch --sites --json --duration 5s --extend 20s \
        --max-memory 500M -- "$PYTHON" main.py
    version=$("$PYTHON" -c 'import platform; print(platform.python_version())')
    holds ".runs[0].environment | .python == \"$version\" and \"glibc \" + .glibc == \"$(getconf GNU_LIBC_VERSION)\""
    holds '.runs[0].environment | with_entries(select(.key | startswith("library:"))) == {"library:Hoard": "1.2"}'
    opening
    says opening "**Versions:** Hoard 1.2; Python $version; glibc"
    says opening "Linux $(uname -r | cut -d_ -f1)"
    says opening 'main.py:3'
    says report/index.html '<dt>library:Hoard</dt><dd>1.2</dd>'
}

# versions_of COMMAND...: attaches once the program has made ./up, so its runtime is loaded.
versions_of() {
    background "$@"
    WAIT_SECONDS=60 eventually test -e up
    soak watch --pid "$PID" --duration 500ms --json >out || true
}

@test "a run records the version of Node.js" {
    command -v node || skip "needs Node.js"
    versions_of node -e 'require("fs").writeFileSync("up", ""); setTimeout(() => {}, 100000)'
    holds "\"v\" + .runs[0].environment.node == \"$(node --version)\""
}

@test "a run records the version of Java" {
    command -v javac || skip "needs a JDK"
    echo 'class Up { public static void main(String[] words) throws Exception {
        System.out.print(System.getProperty("java.runtime.version"));
        new java.io.File("up").createNewFile(); Thread.sleep(100000); } }' >Up.java
    versions_of sh -c 'exec java Up.java >version'
    holds ".runs[0].environment.java == \"$(cat version)\""
}
