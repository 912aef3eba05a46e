/* What is known of this process's Python, and whether it is running. */
#include "harness/runtimes/python/probe/layouts.h"
#include "harness/runtimes/python/probe/python.h"

Python python;
const Layout *layout;
const HeapLayout *heap_layout;
Interpreter interpreter;

void python_stand_aside(const char *trouble)
{
    interpreter.is_understood = false;
    if (python_is_probed())
        process_trouble(trouble);
}

/* A second start-up may drop the probe's hooks, and leave it with arenas that are gone. */
bool python_is_running(void)
{
    if (!interpreter.is_understood || (interpreter.has_ended && interpreter.opened_library) ||
        !python.Py_IsInitialized())
        return false;
    if (interpreter.has_ended)
        python_stand_aside(SECOND_START);
    return !interpreter.has_ended;
}
