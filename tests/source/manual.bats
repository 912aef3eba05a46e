#!/usr/bin/env bats
load ../cli/common

# inconclusive_rules: prints the name and the reason of each rule that gives that verdict.
inconclusive_rules() {
    cat >rules.c <<'END'
#include <stdio.h>

#include "base/record/finding.h"

int main(void)
{
    for (VerdictRule rule = 0; rule < VERDICT_RULES; rule++) {
        Finding finding;
        finding_decide(&finding, rule);
        if (finding.verdict == VERDICT_INCONCLUSIVE)
            printf("%s %s\n", VERDICT_RULE_NAMES[rule], REASON_NAMES[finding.reason]);
    }
}
END
    "${CC:-cc}" -I"$ROOT" rules.c "$(dirname "$SOAK")"/obj/base/{,record/}*.o -lutf8proc -lm -o rules && ./rules
}

@test "the troubleshooting page has a row for each inconclusive rule, with its reason" {
    inconclusive_rules >listed
    says listed "too-short too-short"
    cut -s -d '|' -f 2 "$ROOT/docs/troubleshooting.md" >first-cells
    while read -r rule reason; do
        grep -F "\`$rule\`" first-cells >row || { echo "no row for $rule" && false; }
        says row "\`$reason\`"
    done <listed
}
