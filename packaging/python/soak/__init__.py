"""The `soak` command, and the pytest marker `no_leak`."""

import os

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "soak")
