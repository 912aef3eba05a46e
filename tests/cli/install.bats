#!/usr/bin/env bats
load common

BUILD=$(cd "$ROOT" && realpath -s --relative-to=. "${BUILD:-build}")
in_tree() { make -s -C "$ROOT" BUILD="$BUILD" "$@"; }

# What gets installed is the tree's build, which has to be the program under test.
is_the_build() { cmp "$SOAK" "$ROOT/$BUILD/soak"; }

@test "an installation in a path with spaces runs from any folder, and uninstalls without a trace" {
    is_the_build
    in_tree install DESTDIR="$PWD/some where" PREFIX=/opt/s
    mkdir "a folder"
    cd "a folder"
    exits 0 "../some where/opt/s/bin/soak" run tidy-churn --quick --variant leaky --sites --report "the report"
    says out "tidy-churn.lua:"
    says "the report/index.html" "<svg"
    in_tree uninstall DESTDIR="$WORK/some where" PREFIX=/opt/s
    left=$(find "../some where" -type f)
    [ -z "$left" ]
}

@test "the Debian package depends on what soak loads, and not on CUDA" {
    command -v dpkg-shlibdeps >/dev/null || skip "not a Debian system"
    is_the_build
    DPKG_DEB_COMPRESSOR_TYPE=none in_tree deb
    dpkg-deb -f "$ROOT/$BUILD"/soak_*.deb Depends >depends
    for package in libopenblas libsqlite3 liblua5.4 libcurl libdw libmicrohttpd libcsv libutf8proc gnuplot-nox; do says depends $package; done
    lacks depends cublas
    dpkg-deb -x "$ROOT/$BUILD"/soak_*.deb root
    exits 0 root/usr/bin/soak list handle-wrap
    says out "ids_per_epoch"
    diff -r "$ROOT/docs" root/usr/share/doc/soak/docs
    soak doctor --json | jq -c '.checks[] | select(.found | startswith("--heap"))' >built
    root/usr/bin/soak doctor --json | jq -c '.checks[] | select(.found | startswith("--heap"))' | diff built -
    says built '"sites"'
}

@test "the man page and the completion have every flag of the help" {
    soak --manual man | tr -d '\134' >page
    # shellcheck source=/dev/null
    . <(soak --manual bash)
    complete_words() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) && _soak "$SOAK" && printf '%s\n' "${COMPREPLY[@]}" >offered; }
    for command in run watch import upload prune; do
        complete_words soak $command --
        flags=$(soak $command --help | awk '$1 ~ /^--/ { print $1 }')
        [ -n "$flags" ]
        for flag in $flags; do
            says page "$flag"
            says offered "$flag"
        done
    done
    complete_words soak run han
    [ "$(cat offered)" = handle-wrap ]
    complete_words soak check --expect g
    [ "$(cat offered)" = growth ]
    complete_words soak doc
    [ "$(cat offered)" = doctor ]
}

@test "an installed soak has the upstream scenarios with their programs" {
    in_tree install DESTDIR="$WORK/root" PREFIX=
    soak list upstream >built
    says built "curl/curl#10709"
    root/bin/soak list upstream | diff built -
    diff -r -x tsconfig.json -x packages.d.ts "$ROOT/scenarios/upstream" root/lib/soak/scenarios/upstream
    [ -x root/lib/soak/scenarios/upstream/install ]
    [ -x root/lib/soak/scenarios/upstream/compile ]
}

@test "only a scenario that makes tensors loads OpenBLAS" {
    loads() { rm -f loaded.* && LD_DEBUG=libs LD_DEBUG_OUTPUT=$WORK/loaded "$SOAK" "$@" >out 2>err || true; cat loaded.* >libraries; }
    cat >sleeper.lua <<'END'
return soak.scenario { command = { "sleep", "0.3" }, duration = "5s", variants = { { name = "only" } } }
END
    trace leak.csv '100 + t / 2'
    for command in "watch -- sleep 0.3" "import leak.csv" "run sleeper.lua"; do
        # shellcheck disable=SC2086 # a list of words
        loads $command
        says out "(run "
        says libraries libjansson
        lacks libraries libopenblas
    done
    loads run handle-wrap --quick --variant fixed --duration 1s
    says libraries libopenblas
}
