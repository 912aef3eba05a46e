# shellcheck shell=bash
million=$("$BUILD/judging" 1000000)
goal "seconds to judge a million samples" "$million" "<" 0.2
goal "ten million / one million" "$(calc "$("$BUILD/judging" 10000000) / $million")" "<" 14
