# shellcheck shell=bash
# `soak call` on each function in tests/calls, three at a time, so the machine is busy.
cases=$BENCH/../calls
{
    sed -nE 's/^(async )?def ([a-z_]+)\(\).*/\2/p' "$cases/cases.py" | grep -vx busy | sed "s|^|$cases/cases.py:|"
    sed -nE 's/^export (async )?(const|function) ([a-zA-Z_]+).*/\3/p' "$cases/cases.mjs" | sed "s|^|$cases/cases.mjs:|"
} | grep -E "${FUNCTIONS:-.}" >targets
# shellcheck disable=SC2016 # for the inner shell
xargs -P 3 -n 1 sh -c '"$BUILD/soak" call --json --db "$$.db" "$0" 2>/dev/null' <targets |
    jq -r '.runs[0] | [(.name | sub(".*/"; "")), .verdict, .ended, .steps, (.seconds * 10 | round / 10),
        (.sites[0] | .frames[.lead // 0].function), (.holders[0].path // [] | join(">"))] | @tsv' >results || true
awk '/:leak_/ || $2 != "stable" || $5 > 10' results
must "clean functions" "$(grep -vc :leak_ results)" "==" 100
must "  that are growth, or failed" "$(grep -v :leak_ results | grep -c 'growth\|failed')" "==" 0
must "  that are inconclusive" "$(grep -v :leak_ results | grep -c inconclusive)" "<=" 5
must "leaks that are found, of 20" "$(grep -c ':leak_.*growth' results)" "==" 20
[ -n "${FUNCTIONS-}" ] || for file in cases.py cases.mjs; do
    for name in millisecond leak_slow_object; do
        goal "$file:$name, seconds" "$(timed "$BUILD/soak" call --db timed.db "$cases/$file:$name" | cut -d ' ' -f 1)" "<=" 10
    done
done
