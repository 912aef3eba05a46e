"""The `soak` command. The program replaces this process, and so gets its signals and exit code."""

from __future__ import annotations

import os
import signal
import sys
from typing import NoReturn

from soak import PROGRAM


def original_environment() -> dict[bytes, bytes]:
    """In the C locale Python sets LC_CTYPE for itself, which a workload should not inherit."""
    try:
        with open("/proc/self/environ", "rb") as file:
            pairs = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in pairs if name and equals}


def main() -> NoReturn:
    environment = original_environment()
    environment.setdefault(b"SOAK_PYTHON", os.fsencode(sys.executable))
    # Python ignores these, and a signal stays ignored across exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(PROGRAM, ["soak", *sys.argv[1:]], environment)
    except OSError as error:
        # Not 1, which means growth.
        print(f"soak: cannot start {PROGRAM}: {error.strerror}. Install it again.", file=sys.stderr)
        sys.exit(126)


if __name__ == "__main__":
    main()
