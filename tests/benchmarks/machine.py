"""The hardware and versions that a figure belongs to, and the choice of cores."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

_PACKAGES = ("reynard", "Twisted", "uvloop", "websockets", "msgspec")
# It ends with its parent, even one that is killed.
_IDLE_LOOP = """
import os, sys
while os.getppid() == int(sys.argv[1]):
    for _ in range(10**7):
        pass
"""


def describeMachine() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    versions = [f"{platform.python_implementation()} {platform.python_version()}"]
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    serverCore, generatorCore = _chooseCores()
    return (
        f"Hardware: {model[1] if model else platform.machine()}, {os.cpu_count()} cores, {gigabytes:.0f} GB\n"
        f"Versions: Linux {platform.release()}, {', '.join(versions)}\n"
        f"Cores:    server on {serverCore}, generator on {generatorCore}; load average {os.getloadavg()[0]:.2f}"
    )


@contextmanager
def pinnedApart(serverPid: int) -> Iterator[None]:
    """Gives the server one core and this process another, if there are two."""
    allowed = os.sched_getaffinity(0)
    serverCore, generatorCore = _chooseCores()
    # Affinity belongs to a thread, and the store has one of its own.
    for thread in os.listdir(f"/proc/{serverPid}/task"):
        os.sched_setaffinity(int(thread), {serverCore})
    os.sched_setaffinity(0, {generatorCore})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextmanager
def serverCoreAwake() -> Iterator[int]:
    """Fills the server's core with a loop that gives way to anything else. Gives its pid.

    A core that has slept may run at half speed for some milliseconds, and a virtual machine cannot turn that off.
    """
    with subprocess.Popen([sys.executable, "-c", _IDLE_LOOP, str(os.getpid())]) as loop:
        try:
            os.sched_setaffinity(loop.pid, {_chooseCores()[0]})
            os.sched_setscheduler(loop.pid, os.SCHED_IDLE, os.sched_param(0))
            yield loop.pid
        finally:
            loop.kill()


def _chooseCores() -> tuple[int, int]:
    *others, server = sorted(os.sched_getaffinity(0))
    # Two hardware threads of one core would slow each other.
    apart = [core for core in others if _siblingsOf(core) != _siblingsOf(server)]
    return server, (apart or others or [server])[-1]


def _siblingsOf(core: int) -> str:
    path = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    return path.read_text() if path.exists() else str(core)
