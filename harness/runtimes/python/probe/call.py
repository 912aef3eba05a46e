"""Calls one function again and again for `soak call`, and reports the heap after each round.

Usage: call.py FILE_OR_MODULE FUNCTION. A test framework may load this file, and call `drive`.
node/probe/call.cjs keeps the same pace, and harness/analysis/calls.c judges the readings.
"""

import _imp
import gc
import importlib.machinery
import importlib.util
import os
import sys
import time
from typing import Any, Callable, NoReturn

# Each round adds an eighth to the calls, up to a bound. It takes a least time, so that a leak in a
# fast function is still small when its snapshot is taken.
GROWTH, LONGEST_ROUND, SHORTEST_SECONDS = 0.125, 250, 0.02


def find_heap_reader() -> Callable[[], float]:
    """The tracker, which is already in this process, is also an extension module."""
    path = os.path.join(os.path.dirname(os.environ.get("SOAK_PROBES", "")), "soak-sites.so")
    if "SOAK_PROBES" not in os.environ or not os.path.exists(path):
        sys.exit("soak call reads Python's heap through its tracker, which could not be loaded.")
    tracker: Any = _imp.create_dynamic(importlib.machinery.ModuleSpec("soak", None, origin=path))
    return tracker.heap


class Caller:
    """Awaits what the function returns, if that can be awaited, always in the same event loop."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.loop: Any = None
        first = function()
        if hasattr(first, "__await__"):
            import asyncio

            self.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.loop)
            self.loop.run_until_complete(first)
        elif hasattr(first, "gi_frame") or hasattr(first, "ag_frame"):
            sys.exit("soak call: that is a generator, which does nothing when it is only called.")

    def call(self, count: int) -> None:
        if self.loop:
            self.loop.run_until_complete(self.await_calls(count))
            return
        for _ in range(count):
            self.function()

    async def await_calls(self, count: int) -> None:
        import asyncio

        for _ in range(count):
            await self.function()
        for _ in range(3):  # for the callbacks of what has just ended
            await asyncio.sleep(0)


def drive(function: Callable[[], Any]) -> NoReturn:
    read_heap = find_heap_reader()
    clock, sleep = time.monotonic, time.sleep  # before the function can replace them
    clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache
    progress = os.open(os.environ["SOAK_PROGRESS"], os.O_WRONLY)
    acknowledgements = os.open(os.environ["SOAK_ACK"], os.O_RDONLY)
    caller, calls = Caller(function), 1
    while True:
        began, count = clock(), min(max(int(GROWTH * calls), 1 + calls // 2 * (calls < 64)), LONGEST_ROUND)
        caller.call(count)
        calls += count
        sleep(max(began + SHORTEST_SECONDS - clock(), 0.001))  # threads that are ending may need it
        clear_caches()
        for _ in range(3):  # a finalizer may let go of more
            if not gc.collect():
                break
        live = read_heap()
        if not live > 0:
            sys.exit("soak call needs Python 3.9 to 3.14, with its own allocator and glibc's.")
        os.write(progress, b"step=%d live_heap_bytes=%d phase=round\n" % (calls, live))
        os.read(acknowledgements, 1)


def load(place: str, name: str) -> Any:
    """A file finds its neighbours, as a script does. A module is looked for in the current folder."""
    sys.path[0] = os.getcwd()
    if os.path.isfile(place):
        folder, file = os.path.split(os.path.abspath(place))
        module_name = os.path.splitext(file)[0]
        sys.path.insert(0, folder)
        loader = importlib.machinery.SourceFileLoader(module_name, os.path.join(folder, file))
        spec: Any = importlib.util.spec_from_loader(module_name, loader)
        found: Any = importlib.util.module_from_spec(spec)
        sys.modules[module_name + "_" * (module_name in sys.modules)] = found
        try:
            loader.exec_module(found)
        except ImportError as error:
            if "relative import" in str(error):
                sys.exit(f"soak call: {place} is part of a package. Name it as one: package.module:{name}")
            raise
    else:
        found = importlib.import_module(place)
    for part in name.split("."):
        found = getattr(found, part, None)
    if not callable(found):
        sys.exit(f"soak call: {place} has no function named {name}.")
    return found


if __name__ == "__main__":
    target, sys.argv[:] = sys.argv[1:3], sys.argv[1:2]
    try:
        drive(load(*target))
    except SystemExit as ending:
        sys.exit(ending.code or "soak call: the function ended its process. It must return.")
