/* Where soak cannot reach into another process. */
#include "harness/runtimes/runtimes.h"

const RuntimeSupport RUNTIME_SUPPORT[RUNTIME_COUNT] = {
    [RUNTIME_NATIVE] = {{"sites", "native code and Python", "soak-sites.so"}},
    [RUNTIME_NODE] = {{"node", "Node.js", "node/preload.cjs", .is_script = true}},
    [RUNTIME_JVM] = {{"jvm", "the JVM", "soak-jvm.so"}, &JVM_POLLER},
};
