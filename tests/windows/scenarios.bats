#!/usr/bin/env bats
load common

# One run of the whole quick suite serves the first tests of this file.
setup_file() {
    export SUITE=$BATS_FILE_TMPDIR/suite.json SUITE_CODE=0
    cd "$BATS_FILE_TMPDIR" || return
    "$SOAK" run --all --quick --jobs 2 --json >"$SUITE" 2>/dev/null || SUITE_CODE=$?
}

# of NAME/VARIANT FILTER
of() { holds "[.runs[] | select(.name + \"/\" + .variant == \"$1\")] | all($2)" "$SUITE"; }

# scenario FILE FIELDS
scenario() { printf 'return soak.scenario {\n%s\n}\n' "$2" >"$1"; }

@test "every variant of the twelve scenarios is as expected, on OpenBLAS" {
    holds '([.runs[].name] | unique | length) == 12' "$SUITE"
    all_as_expected "$SUITE"
    holds 'all(.runs[]; .notes.kernel | startswith("OpenBLAS"))' "$SUITE"
    [ "$SUITE_CODE" = 0 ]
}

@test "in commit-creep, commit grows by 64 KiB an epoch and rss does not" {
    of commit-creep/leaky '.series | .rss.verdict == "stable" and .commit.verdict == "growth"'
    of commit-creep/leaky '.series.commit.per_step | near(65536; 0.05)'
}

@test "lstm-graph leaks one whole graph an epoch, and learns when it is fixed" {
    # 10 time steps of 21 matrices of 32 x 32 floats, and a gradient for each.
    of lstm-graph/cycle '.series.private.per_step | near(10 * 21 * 32 * 32 * 4 * 2; 0.15)'
    of lstm-graph/fixed '.series.loss.last | below(0.001)'
}

@test "session-close retains its 600 x 10,000 floats, unless a second worker had them" {
    of session-close/process-pool '.series.private | (.retained | near(24e6; 0.2)) and .retained_in_use == 0'
    of session-close/child-process '.series.processes.peak == 2 and [.phases[].name] == ["baseline", "released"]'
}

@test "an isolated variant has the same seed and options, reports once, and passes its exit code on" {
    { echo 'local early = math.random(1e9); soak.phase("loaded")' && scenario /dev/stdout '
        epochs = 1, options = { text = { "", "any" }, code = { 0, "to exit with" } },
        variants = { { name = "here" }, { name = "apart", isolate = true } },
        epoch = function(o)
          soak.note("seen", table.concat({ early, math.random(1e9), nn.uniform(1):values()[1], o.text }, " "))
          if o.code ~= 0 then os.exit(o.code) end
        end'; } | cat >both.lua
    soak run both.lua --set 'text=a "b" c\ 内存' --json >out || true
    holds '.runs | length == 2 and all(.ended == "completed" and [.phases[].name] == ["loaded"])'
    holds '.runs | .[0].notes.seen == .[1].notes.seen and (.[1].notes.seen | endswith(" a \"b\" c\\ 内存"))'
    soak run both.lua --variant apart --set code=7 --json >out || true
    holds '.runs[0] | .ended == "failed" and .exit_code == 7'
}

@test "scenarios are found by Unicode paths with backslashes, and may have CRLF and a byte order mark" {
    mkdir 'süite 内存'
    scenario plain.txt 'about = [[one
two]], epochs = 1, epoch = function() soak.note("ran", "yes") end'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.txt; } >'süite 内存/größe.lua'
    for reference in ".\\süite 内存\\" 'süite 内存\größe.lua' "$(windows_path 'süite 内存' | tr / \\\\)"; do
        exits 0 soak list --json "$reference"
        holds '.scenarios | length == 1 and .[0].name == "größe" and .[0].about == "one\ntwo"'
    done
    soak run 'süite 内存\größe.lua' --json >out || true
    holds '.runs[0].notes.ran == "yes"'
    exits 2 soak list '.\handle-wrap'
    says err 'there is no file .\handle-wrap'
}

@test "a scenario in UTF-16 is told so, and a mistake has its line" {
    scenario wrong.lua 'epoch = print,
epocs = 1'
    iconv -t UTF-16 wrong.lua >wide.lua
    exits 2 soak list wide.lua
    says err 'wide.lua is in UTF-16. Save it as UTF-8.'
    exits 2 soak list wrong.lua
    says err "wrong.lua:3: there is no scenario field 'epocs'"
}

@test "--save writes a scenario that repeats a Windows command, in its folder" {
    mkdir bin
    echo 'import sys; open("words", "w", encoding="utf-8").write(repr(sys.argv[1:]))' >bin/p.py
    soak watch --json --save 'süite\again.lua' -- "${PYTHON//\//\\}" 'bin\p.py' "C:\\a b\\" 'x"y' '%PATH%' 内存 '' >out || true
    says words "['C:\\\\a b\\\\', 'x\"y', '%PATH%', '内存', '']"
    mv words first
    soak run 'süite\again.lua' --json >out || true
    holds '.runs[0].exit_code == 0'
    cmp first words
}

@test "CUDA is refused in one sentence, and the upstream scenarios are those for Node.js" {
    exits 2 soak run handle-wrap --device cuda
    says err 'soak: The CUDA back end is left out on Windows, so use --device cpu.'
    exits 0 soak list --json upstream
    holds '[.scenarios[].name] == ["canvas-path", "debug-instances", "promise-race", "tfjs-tidy"]'
    holds '[.scenarios[-1].variants[].name] == ["reported", "untidy"]'
}
