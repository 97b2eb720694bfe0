"""Finds Node and the peers' packages, and compiles the C programs."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from support.processes import ROOT

from ..benchmark import BenchmarkError

PEERS = Path(__file__).with_name("peers")
_SOURCES = {"generator": sorted(Path(__file__).with_name("generator").glob("*.c")), "relay": [PEERS / "relay.c"]}


@cache
def findNode() -> str:
    """Node 22 or newer, for which `make bench-peers` has installed the packages."""
    if (PEERS / "node_modules/installed").exists():
        for node in (shutil.which("node"), shutil.which("node", path=ROOT / ".venv-node/bin")):
            if node and int(_versionOf(node).partition(".")[0]) >= 22:
                return node
    raise BenchmarkError("Colyseus and Socket.IO need Node 22 or newer and their packages: run `make bench-peers`.")


def compiled(name: str, folder: Path) -> Path:
    if not shutil.which("gcc"):
        raise BenchmarkError("The load generator needs gcc.")
    program = folder / name
    if not program.exists():
        command = ["gcc", "-O2", "-Wall", "-Wextra", "-o", program, *_SOURCES[name], "-lssl", "-lm"]
        if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise BenchmarkError(f"The {name} does not compile:\n{result.stderr}")
    return program


def certificate(folder: Path) -> Path:
    """A PEM file with a key and its self-signed certificate."""
    if not (file := folder / "certificate.pem").exists():
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout - -out -"
        file.write_bytes(subprocess.run(["openssl", *options.split()], capture_output=True, check=True).stdout)
    return file


def describePeers(withNode: bool) -> str:
    versions = [f"gcc {_versionOf('gcc')}"]
    if withNode:
        versions.append(f"Node {_versionOf(findNode())}")
        for package in [*_manifest(PEERS)["dependencies"], "ws"]:
            versions.append(f"{package} {_manifest(PEERS / 'node_modules' / package)['version']}")
    return ", ".join(versions)


def _manifest(folder: Path) -> dict:
    return json.loads((folder / "package.json").read_text("utf-8"))


def _versionOf(program: str) -> str:
    return re.search(r"\d+\.\d+\.\d+", subprocess.check_output([program, "--version"], text=True))[0]
