"""The pytest plugin. Installing Reynard registers it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import pytest

from .server import MemoryServer
from .subjects import Subject


@pytest.fixture
def reynardServer() -> Iterator[Callable[..., MemoryServer]]:
    """Starts a `MemoryServer` from the same arguments, and closes it after the test.

    An unexpected error in a handler fails the test.
    """
    with ExitStack() as servers:

        def start(subject: Subject, **options: Any) -> MemoryServer:
            return servers.enter_context(MemoryServer(subject, **options))

        yield start
