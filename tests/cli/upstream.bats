#!/usr/bin/env bats
# The upstream scenarios download packages, so these tests stop short of that.
load common

NAMES=$(basename -s .lua "$ROOT"/scenarios/upstream/*.lua | LC_ALL=C sort)

# Puts package managers first on the PATH that install nothing, record their arguments, and exit so.
fake_managers() {
    mkdir -p bin
    cat >bin/npm <<END
#!/bin/sh
echo "\${0##*/} \$*" >>"$WORK/asked"
for word; do [ "\$last" != --prefix ] || mkdir -p "\$word"; last=\$word; done
echo "it ended with $1" >&2
exit $1
END
    chmod +x bin/npm
    cp bin/npm bin/micromamba
    export PATH=$WORK/bin:$PATH SOAK_CACHE=$WORK/cache
}

@test "each upstream scenario cites a report, has limits, expects both verdicts, and is in the manual" {
    fake_managers 0
    exits 0 soak list --json upstream
    [ "$(jq -r '[.scenarios[].name] | sort[]' out)" = "$NAMES" ]
    holds '.scenarios | length >= 8 and all(.source | test("^[\\w-]+/[\\w-]+(#\\d+| GHSA-[\\w-]+)$"))'
    holds 'all(.scenarios[]; .max_memory and .duration and .quick.duration)'
    holds 'all(.scenarios[]; [.variants[].expect] | unique == ["growth", "stable"])'
    jq -r '.scenarios[] | "`\(.name)`", .source' out >cited
    while read -r text; do says "$ROOT/docs/scenarios.md" "$text"; done <cited
    [ ! -e asked ]
    [ ! -e cache ]
}

@test "--all leaves the upstream scenarios out" {
    fake_managers 0
    soak run --all --quick --variant fixed --duration 1s --jobs 4 --json >out || true
    holds 'any(.runs[]; .name == "handle-wrap")'
    for name in $NAMES; do holds "all(.runs[]; .name != \"$name\")"; done
    [ ! -e asked ]
}

@test "every upstream variant is skipped when its programs are missing" {
    mkdir empty
    PATH=$WORK/empty SOAK_CACHE=$WORK/cache "$SOAK" run upstream --json >out || true
    [ "$(jq -r '[.runs[].name] | unique[]' out)" = "$NAMES" ]
    holds 'all(.runs[]; .ended == "skipped" and .as_expected == false)'
    [ ! -e cache ]
}

@test "a release is installed once for each variant, and again when it is changed" {
    fake_managers 0
    # With no Python in the empty installation, each run ends right after its preparation.
    attempt() { soak run pathlib-intern "$@" >out 2>err || true; }
    attempt
    attempt
    [ "$(awk '{ print $NF }' asked | xargs)" = "python==3.12.3 python==3.12.7" ]
    attempt --variant fixed --set release=3.13.0
    [ "$(awk '{ print $NF }' asked | xargs)" = "python==3.12.3 python==3.12.7 python==3.13.0" ]
}

@test "an installation that fails is a failed run, and is tried again" {
    fake_managers 1
    for _ in 1 2; do soak run pathlib-intern --variant leaky --json >out || true; done
    holds 'all(.runs[]; .ended == "failed" and .as_expected == false)'
    [ "$(wc -l <asked)" = 2 ]
}

@test "an npm release is installed once, again when it is changed or failed, and its name stays text" {
    command -v node >/dev/null || skip "needs Node.js"
    attempt() { soak run tfjs-tidy --variant reported --json "$@" >out 2>err || true; }
    fake_managers 1
    attempt
    holds '.runs[0] | .ended == "failed" and (.output | contains("it ended with 1"))'
    fake_managers 0
    attempt
    attempt
    [ "$(wc -l <asked)" = 2 ]
    attempt --set 'release=>=4 <5'
    [ "$(wc -l <asked)" = 3 ]
    jq -e '.dependencies == {"@tensorflow/tfjs": ">=4 <5"}' cache/*/packages/package.json
}
