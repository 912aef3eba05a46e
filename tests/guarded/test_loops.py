"""Guarded tests whose event loop is a plugin's, for tests/cli/test-helpers.bats."""

import asyncio

import pytest
import pytest_asyncio

pytestmark = pytest.mark.no_leak


@pytest_asyncio.fixture
async def asyncio_loop():
    return asyncio.get_running_loop()


@pytest.mark.asyncio
async def test_asyncio(asyncio_loop):
    assert asyncio.get_running_loop() is asyncio_loop


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def anyio_loop(anyio_backend):
    yield asyncio.get_running_loop()


@pytest.mark.anyio
async def test_anyio(anyio_loop):
    assert asyncio.get_running_loop() is anyio_loop
