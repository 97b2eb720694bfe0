"""A fresh `reynard serve` for one run."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.processes import REYNARD, ServerProcess

from .benchmark import BenchmarkError
from .machine import pinnedApart

PROGRAM: str | None = REYNARD
"""The smoke tests use None, for a forked server, which starts sooner but whose memory says nothing."""


@contextmanager
def runningServer(config: dict, planned: str | None = None) -> Iterator[ServerProcess]:
    """A traceback in the log voids the run, unless its line matches `planned`. In a JSON log, each is one line."""
    with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder:
        path = Path(folder, "server.yaml")
        # JSON is YAML too.
        path.write_text(json.dumps(config))
        server = ServerProcess(path, cwd=folder, program=PROGRAM)
        try:
            with pinnedApart(server.process.pid):
                yield server
        except BenchmarkError as error:
            raise BenchmarkError(f"{error}\nThe server's log ends:\n{_unplanned(server, planned)[-4000:]}") from None
        finally:
            server.stop()
    if "Traceback" in (log := _unplanned(server, planned)):
        raise BenchmarkError(f"The server logged an exception:\n{log[-4000:]}")


def _unplanned(server: ServerProcess, planned: str | None) -> str:
    return "\n".join(line for line in server.output.splitlines() if not (planned and re.search(planned, line)))
