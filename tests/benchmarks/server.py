"""A fresh `reynard serve` for one run."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.processes import REYNARD, ServerProcess

from .benchmark import BenchmarkError
from .machine import pinnedApart


@contextmanager
def runningServer(config: dict) -> Iterator[ServerProcess]:
    with tempfile.TemporaryDirectory(prefix="reynard-bench-") as folder:
        path = Path(folder, "server.yaml")
        # JSON is YAML too.
        path.write_text(json.dumps(config))
        server = ServerProcess(path, cwd=folder, program=REYNARD)
        try:
            with pinnedApart(server.process.pid):
                yield server
        except BenchmarkError as error:
            raise BenchmarkError(f"{error}\nThe server's log ends:\n{server.output[-4000:]}") from None
        finally:
            server.stop()
    if "Traceback" in server.output:
        raise BenchmarkError(f"The server logged an exception:\n{server.output[-4000:]}")
