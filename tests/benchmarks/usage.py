"""CPU time and memory, as the kernel counts them."""

import os
import re
import time
from pathlib import Path

import attrs

from .benchmark import Figure


@attrs.frozen
class CpuUse:
    """Seconds: on the clock, then of CPU time, user and system together."""

    elapsed: float
    server: float
    generator: float
    idle: float

    @classmethod
    def soFar(cls, serverPid: int) -> "CpuUse":
        tick = 1 / os.sysconf("SC_CLK_TCK")
        idle, waiting = Path("/proc/stat").read_text().split()[4:6]
        return cls(
            time.perf_counter(),
            cpuSeconds(serverPid),
            time.process_time(),
            (int(idle) + int(waiting)) * tick,
        )

    def __sub__(self, earlier: "CpuUse") -> "CpuUse":
        return CpuUse(*(now - then for now, then in zip(attrs.astuple(self), attrs.astuple(earlier), strict=True)))

    def shares(self, isFlatOut: bool = False) -> list[Figure]:
        """These show a run that says more about a full core or a busy machine than about the server."""
        others = max(0.0, self.elapsed * os.cpu_count() - self.idle - self.server - self.generator)
        return [
            Figure("Server CPU", 100 * self.server / self.elapsed, "% of a core", warnAbove=None if isFlatOut else 90),
            Figure("Generator CPU", 100 * self.generator / self.elapsed, "% of a core", warnAbove=80),
            Figure("Other CPU", 100 * others / self.elapsed, "% of a core", warnAbove=15),
        ]


def cpuSeconds(pid: int) -> float:
    # The id that clock_getcpuclockid would give. /proc counts only in whole ticks.
    return time.clock_gettime(~pid << 3 | 2)


def residentBytes(pid: int) -> int:
    return 1024 * int(re.search(r"VmRSS:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1])
