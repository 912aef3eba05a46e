/* The controls: what steers a live run. Each is a flag of `run` and `watch`, and a field of a
 * scenario. The columns are the field, the flag, its argument, its kind and its help. */
#pragma once

/* clang-format off */
#define EACH_CONTROL(X) \
    X(duration, "duration", "TIME", TIME, "Stop after this long") \
    X(extend, "extend", "TIME", TIME, "While it is inconclusive, go on for at most this much longer") \
    X(max_memory, "max-memory", "SIZE", SIZE, "Stop when private plus shared memory reaches this") \
    X(fail_fast, "fail-fast", NULL, SWITCH, "Stop as soon as growth is beyond doubt") \
    X(interval, "interval", "TIME", TIME, "Time between samples (default: 20ms, growing with the run)") \
    X(load, "load", "COMMAND", LINE, "Run this shell command beside the program, unmeasured") \
    X(ready, "ready", "PORT|URL|PATTERN", SIGN, "Start the load, and the judging, once this answers or is printed") \
    X(ready_timeout, "ready-timeout", "TIME", TIME, "Fail if it is not ready by then (default: 2m)") \
    X(step_regex, "step-regex", "PATTERN", REGEX, "Read steps from the output: the pattern's first group") \
    X(pattern, "pattern", "PATTERN", GROUPS, "Make a series of each named group in the output; may be repeated") \
    X(log, "log", "FILE", LINE, "Follow this file as the program's output, through rotation") \
    X(sites, "sites", NULL, SWITCH, "Name the lines whose memory grows; implies --heap") \
    X(heap, "heap", NULL, SWITCH, "Read the live heap of any program, and more often")
/* clang-format on */
