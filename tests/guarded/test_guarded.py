"""Guarded tests for tests/cli/test-helpers.bats. Some of them fail on purpose."""

import asyncio
import itertools
import logging
import sys
import types
import unittest
import warnings

import pytest

pytestmark = pytest.mark.no_leak
kept = []
calls = itertools.count(1)
settings = types.SimpleNamespace(colour="red", size=1)


@pytest.mark.parametrize("leaks", [False, True], ids=["a clean one", "a leaky one"])
def test_parameters(leaks):
    (kept if leaks else []).append(bytearray(100))


@pytest.fixture
def journalled(request, monkeypatch):
    monkeypatch.setattr(settings, "size", 2)
    with open(request.config.getoption("journal"), "a", buffering=1) as journal:
        print("setup", file=journal)
        yield "ready"
        print("teardown", file=journal)


def test_fixtures(journalled, tmp_path, monkeypatch):
    assert (journalled, settings.size, settings.colour) == ("ready", 2, "red")
    monkeypatch.setattr(settings, "colour", "blue")
    (tmp_path / "file").write_text(journalled)


def make_noise():
    print("out" * 50)
    print("err" * 50, file=sys.stderr)
    logging.getLogger("shop").error("no stock of %s", [1, 2, 3])
    warnings.warn("going soon", DeprecationWarning)


def test_noisy():
    make_noise()


def test_noisy_and_listening(capsys, caplog, recwarn, record_property):
    make_noise()
    record_property("noise", [1])
    assert len(caplog.records) == len(recwarn) == 1


@pytest.mark.parametrize("leaks", [False, True])
async def test_async(leaks):
    await asyncio.sleep(0)
    (kept if leaks else []).append(bytearray(100))


class TestOldStyle(unittest.TestCase):
    def setUp(self):
        self.items = []

    def test_clean(self):
        self.items.append(bytearray(100))

    def test_leaky(self):
        kept.append(bytearray(100))


def test_fails():
    if next(calls) == 3:
        raise ValueError("the third call " + "went wrong")


def test_skips():
    pytest.skip("no printer today")
