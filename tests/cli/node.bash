# shellcheck shell=bash
# What the tests of the Node.js probe share.
SCRIPTS=$ROOT/tests/programs/node
export NODE_PATH=$SCRIPTS

# start NAME ARGUMENTS...: watches in the background, into NAME.json. `wait` for it. With such
# patience, the long pauses of a busy machine neither thin the readings nor end them.
start() {
    SOAK_PATIENCE=${SOAK_PATIENCE:-50} background "$SOAK" watch --db "$1.db" --json --duration 60s --max-memory 1GiB --interval 0.1s \
        "${@:2}" >"$1.json" 2>"$1.err"
}
