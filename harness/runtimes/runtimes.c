#include "harness/runtimes/runtimes.h"

const RuntimeSupport RUNTIME_SUPPORT[RUNTIME_COUNT] = {
    [RUNTIME_NATIVE] = {{"sites", "native code and Python", TRACKER_FILE}},
    [RUNTIME_PYTHON] = {.attacher = &PYTHON_ATTACHER},
    [RUNTIME_NODE] = {{"node", "Node.js and Bun", "node/preload.cjs", .is_script = true},
                      .attacher = &NODE_ATTACHER},
    [RUNTIME_JVM] = {{"jvm", "the JVM", JVM_AGENT_FILE}, &JVM_POLLER, &JVM_ATTACHER},
    [RUNTIME_GO] = {.poller = &GO_POLLER, .attacher = &GO_ATTACHER},
};
