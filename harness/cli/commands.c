#include "harness/cli/commands.h"

#include <stdint.h>

#define ANY SIZE_MAX

/* clang-format off */
const Command COMMANDS[] = {
    {"list", "[SCENARIO]", command_list, 0, 1,
     "List scenarios, with their variants and options",
     "soak list\tThe bundled scenarios\n"
     "soak list handle-wrap\tOne scenario's variants and options\n"},
    {"run", "SCENARIO...", command_run, FLAGS_SCENARIO | FLAGS_LIVE | FLAGS_JUDGE | FLAGS_TAG | FLAGS_NETWORK, ANY,
     "Run each variant of a scenario in a fresh process, and judge it",
     "soak run handle-wrap --quick\tA five-hour leak, in seconds\n"
     "soak run handle-wrap --variant fixed --epochs 50M\tThe upstream report's own run\n"
     "soak run --all --quick --jobs 2 --report out\tEvery bundled scenario, with plots\n"},
    {"watch", "-- COMMAND... | --pid PID | --match PATTERN | --cgroup PATH", command_watch, FLAGS_WATCH | FLAGS_LIVE | FLAGS_JUDGE | FLAGS_TAG | FLAGS_NETWORK, ANY,
     "Soak any program, with its descendants, and judge it",
     "soak watch --duration 10m -- python3 train.py\tYour own program\n"
     "soak watch --step-regex 'epoch (\\d+)' -- python3 train.py\tWith rates per epoch\n"
     "soak watch --load './load.sh' -- node server.js\tA server, for as long as its load runs\n"
     "soak watch --pid 1234 --duration 1h\tA process that is already running\n"},
    {"call", "FILE:FUNCTION", command_call, FLAGS_CALL | FLAGS_TAG, ANY,
     "Call a Python or JavaScript function until it is sure whether that leaks",
     "soak call shop.py:checkout\tA function that takes no arguments\n"
     "soak call test/cases.mjs:render --report out\tAn export, plain or async\n"},
    {"import", "FILE...", command_import, FLAGS_IMPORT | FLAGS_RUNTIME | FLAGS_JUDGE | FLAGS_TAG, ANY,
     "Judge other tools' logs, as one run for each process in them",
     "soak import memory.log\tA log that you already have\n"
     "soak import --column took --unit KiB odd.log\tOne that needs a hint\n"
     "soak export 1 | soak import -\tFrom standard input\n"},
    {"runs", "", command_runs, FLAGS_FILTER, 0,
     "List the stored runs",
     "soak runs --db nightly.db\tOne line for each run\n"
     "soak runs --verdict growth --newer-than 7d\tThis week's leaks\n"},
    {"show", "[RUN...]", command_show, FLAGS_SHOW, ANY,
     "Show a run's verdict, figures and plot, even while it runs",
     "soak show\tThe latest runs\n"
     "soak show handle-wrap/leaky\tThe latest run of that variant\n"
     "soak show --frames --own keras\tWhole stacks, with a package as your own code\n"},
    {"check", "[RUN...]", command_check, FLAGS_RUNTIME | FLAGS_JUDGE, ANY,
     "Judge stored runs again, with other settings",
     "soak check --tolerance 1MiB/h\tDoes the latest run rule this out?\n"
     "soak check 2 --warmup 1s --ignore maps\tThe stored verdict is left as it is\n"},
    {"export", "[RUN]", command_export, FLAGS_EXPORT, 1,
     "Print a run's samples as CSV or JSON, or its sites as folded stacks",
     "soak export 1 > samples.csv\tFor a spreadsheet, or for soak import\n"
     "soak export --format folded > growth.txt\tFor flamegraph.pl, speedscope or inferno\n"},
    {"report", "[RUN...] --out DIR", command_report, FLAGS_REPORT, ANY,
     "Write index.html, report.md, report.json, junit.xml and the plots",
     "soak report --out out\tOf every scenario's latest run\n"},
    {"serve", "", command_serve, FLAGS_SERVE, 0,
     "Serve the report as a live page, and /metrics for Prometheus",
     "soak serve --db nightly.db\tAt http://127.0.0.1:7625/, until Ctrl-C\n"
     "soak serve --listen 0.0.0.0:7625 --token-file token\tTo other machines too\n"},
    {"compare", "[[BASE] RUN]", command_compare, FLAGS_COMPARE, 2,
     "Say whether a run is better, worse or the same",
     "soak compare\tEvery scenario's latest run, against its history\n"
     "soak compare 2 1\tExits 1 if run 1 is worse than run 2\n"
     "soak compare handle-wrap/fixed\tIts latest run, against its own history\n"},
    {"accept", "[RUN...]", command_accept, 0, ANY,
     "Start history again from these runs",
     "soak accept handle-wrap/fixed\tWhat it uses now is the new baseline\n"},
    {"retire", "NAME...", command_retire, 0, ANY,
     "Stop reporting a scenario that no longer runs",
     "soak retire handle-wrap/leaky\tIts runs stay, and a new one brings it back\n"},
    {"upload", "[RUN...] --to KIND=URL", command_upload, FLAGS_UPLOAD | FLAGS_NETWORK, ANY,
     "Send runs to a dashboard",
     "soak upload --to 'influx=http://localhost:8086/write?db=soak'\tSamples and findings\n"
     "soak upload --pending\tWhat a server that was down still lacks\n"},
    {"merge", "DB...", command_merge, 0, ANY,
     "Copy other databases' runs into this one",
     "soak merge shard-1.db shard-2.db\tMerging twice adds nothing\n"},
    {"prune", "--older-than TIME", command_prune, FLAGS_PRUNE, 0,
     "Delete old runs, and give their disk space back",
     "soak prune --older-than 90d\tKeeps three months\n"},
    {"doctor", "", command_doctor, 0, 0,
     "Tell what this machine can measure, and how to get the rest",
     "soak doctor\tTries each thing that soak relies on\n"},
    {0},
};
/* clang-format on */
