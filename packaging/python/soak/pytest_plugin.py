"""The marker `no_leak`.

In place of a marked test, pytest runs `soak call` on a second pytest, the child. The child has the
same command line, sets the one test up, and hands it to soak's driver, which calls it repeatedly.
"""

from __future__ import annotations

import functools
import inspect
import logging
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any, Awaitable, Callable

import pytest

from soak import PROGRAM

STABLE, GROWTH, INCONCLUSIVE = 0, 1, 125

# What the child is told: the test's file, its name there, and a file for the reason of a skip.
FILE_VARIABLE = "SOAK_PYTEST_FILE"
TEST_VARIABLE = "SOAK_PYTEST_TEST"
SKIP_VARIABLE = "SOAK_PYTEST_SKIP"

# For each plugin that is loaded, the flags that keep the child to one process and its own folder.
CHILD_FLAGS = {
    "cacheprovider": ["-o", "cache_dir={folder}/cache", "--lfnf=all"],
    "capture": ["--capture=fd"],
    "junitxml": ["--junitxml="],
    "logging": ["--log-file=" + os.devnull],
    "skipping": ["--runxfail"],
    "tmpdir": ["--basetemp={folder}/tmp"],
    "pytest_cov": ["--no-cov"],
    "xdist": ["-n0"],
}


def name_in_file(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def child_command(config: pytest.Config, folder: str) -> list[str]:
    flags = [
        flag.format(folder=folder)
        for plugin, its_flags in CHILD_FLAGS.items()
        if config.pluginmanager.has_plugin(plugin)
        for flag in its_flags
    ]
    arguments = [str(argument) for argument in config.invocation_params.args]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [sys.executable, "-m", "pytest", *arguments[:end], *flags, *arguments[end:]]


def judge(item: pytest.Function) -> None:
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        skip_reason = Path(folder, "skip")
        # pytest-cov would trace the child through its variables.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("COV_CORE_")}
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        environment[FILE_VARIABLE] = str(item.path)
        environment[TEST_VARIABLE] = name_in_file(item)
        environment[SKIP_VARIABLE] = str(skip_reason)
        command = [PROGRAM, "call", item.nodeid, "--db", f"{folder}/soak.db"]
        result = subprocess.run(
            [*command, "--", *child_command(item.config, folder)],
            cwd=item.config.invocation_params.dir,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if skip_reason.exists():
            pytest.skip(skip_reason.read_text("utf-8"))
    if result.returncode == INCONCLUSIVE:
        pytest.skip(result.stdout.strip())
    if result.returncode == GROWTH:
        pytest.fail(result.stdout.strip(), pytrace=False)
    if result.returncode != STABLE:
        # The child's own report, with the traceback, is on stderr.
        summary = (result.stdout + result.stderr).strip()
        pytest.fail(summary or f"soak ended with status {result.returncode}.", pytrace=False)


class Parent:
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and item.get_closest_marker("no_leak"):
            # The fixtures are left to the child, since they may hold a port or a lock.
            vars(item).update(setup=lambda: None, runtest=lambda: judge(item), teardown=lambda: None)


def plugin_owns_loop(item: pytest.Function) -> bool:
    """Such a test has to run on the event loop that its fixtures were made on."""
    has_asyncio = item.config.pluginmanager.has_plugin("asyncio")
    return "anyio_backend" in item.funcargs or bool(has_asyncio and item.get_closest_marker("asyncio"))


def bound_test(item: pytest.Function, run_by_pytest: Callable[[], None]) -> Callable[[], Any]:
    if isinstance(item.instance, unittest.TestCase):
        return item.instance.debug
    if inspect.iscoroutinefunction(item.obj) and plugin_owns_loop(item):
        return run_by_pytest
    arguments = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}
    return functools.partial(item.obj, **arguments)


def record_clearers(item: pytest.Function) -> list[Callable[[], object]]:
    """A function for each record that pytest keeps of a test, and that grows with each call."""
    fixtures: dict[str, Any] = item.funcargs
    clearers: list[Callable[[], object]] = []
    for handler in logging.getLogger().handlers:
        if type(handler).__name__ == "LogCaptureHandler":
            clearers.append(getattr(handler, "clear", None) or getattr(handler, "reset"))
    for name in ("capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"):
        if name in fixtures:
            clearers.append(fixtures[name].readouterr)
    capture: Any = item.config.pluginmanager.get_plugin("capturemanager")
    if capture:
        clearers.append(capture.read_global_capture)
    if "recwarn" in fixtures:
        clearers.append(fixtures["recwarn"].clear)
        # Setting the fixture's filter again makes Python forget which warnings it has given.
        clearers.append(lambda: warnings.simplefilter("default"))
    if "record_property" in fixtures:
        clearers.append(item.user_properties.clear)
    return clearers


def followed_by(test: Callable[[], Any], clearers: list[Callable[[], object]]) -> Callable[[], Any]:
    def clear() -> None:
        for clearer in clearers:
            clearer()

    async def finish(result: Awaitable[object]) -> None:
        await result
        clear()

    def call() -> Any:
        result = test()
        if inspect.isawaitable(result):
            return finish(result)
        clear()
        return None

    return call


def end_session(number: int, frame: object) -> None:
    """soak ends the child with a signal, which would otherwise skip the fixtures' teardown."""
    pytest.exit("soak has judged the test", returncode=0)


class Child:
    def __init__(self, config: pytest.Config) -> None:
        # Taken out, so that a pytest which the test itself starts is not mistaken for the child.
        self.name = os.environ.pop(TEST_VARIABLE)
        self.skip_reason = Path(os.environ.pop(SKIP_VARIABLE))
        self.drive = runpy.run_path(os.environ["SOAK_CALL_DRIVER"])["drive"]
        config.args = [os.environ.pop(FILE_VARIABLE)]
        config.option.usepdb = config.option.trace = config.option.pyargs = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if name_in_file(item) == self.name][:1]

    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        vars(item).update(runtest=functools.partial(self.repeat, item, item.runtest))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.skip_reason.write_text(report.longrepr[2].replace("Skipped: ", "", 1), "utf-8")

    def repeat(self, item: pytest.Function, run_by_pytest: Callable[[], None]) -> None:
        signal.signal(signal.SIGTERM, end_session)
        clearers = record_clearers(item)
        with pytest.MonkeyPatch.context() as patches, warnings.catch_warnings():
            if "monkeypatch" in item.funcargs:
                # The test gets its own, to be undone after each call while the fixtures' stay.
                item.funcargs["monkeypatch"] = patches
                clearers.append(patches.undo)
            if "recwarn" not in item.funcargs:
                warnings.showwarning = lambda *arguments, **keywords: None
            self.drive(followed_by(bound_test(item, run_by_pytest), clearers))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "no_leak: call the test repeatedly, and fail if it leaks.")
    is_child = TEST_VARIABLE in os.environ and "SOAK_CALL_DRIVER" in os.environ
    config.pluginmanager.register(Child(config) if is_child else Parent())
