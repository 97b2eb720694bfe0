"""Replays what clients heard through their server's own decoder."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

import attrs

from reynard.client.compact import CompactView

from ..benchmark import BenchmarkError
from .programs import PEERS, findNode


@attrs.frozen
class Replay:
    view: dict[str, dict[str, dict]]
    """As the last update left it."""
    sizes: list[int]
    """The entities in the view after each update, from the one that acknowledged the first input."""


def replayHeard(server: str, folder: Path) -> dict[str, Replay]:
    """By the names under which generator/files.c has recorded the messages."""
    heard = defaultdict(list)
    with (folder / "heard").open("rb") as file:
        while header := file.readline():
            name, size = header.decode().split()
            heard[name].append(file.read(int(size)))
    clients = list(heard.values())
    replays = map(_replayReynard, clients) if server == "reynard" else _replayColyseus(clients)
    return dict(zip(heard, replays, strict=True))


def _replayReynard(messages: list[bytes]) -> Replay:
    # Updates are JSON until the server has had the request for compact ones, which start with a whole view.
    start = next((index for index, message in enumerate(messages) if not message.startswith(b"{")), None)
    if start is None:
        raise BenchmarkError("A client got no compact updates.")
    decoder, sizes = CompactView(), []
    for message in messages[start:]:
        if message.startswith(b"{"):
            raise BenchmarkError(f"A client got {message[:200]!r} among its compact updates.")
        decoder.apply(message)
        if decoder.input:
            sizes.append(sum(map(len, decoder.view.values())))
    return Replay(decoder.view, sizes)


def _replayColyseus(clients: list[list[bytes]]) -> list[Replay]:
    frames = json.dumps([[message.hex() for message in messages] for messages in clients])
    result = subprocess.run([findNode(), PEERS / "decode.js"], input=frames, capture_output=True, text=True)
    if result.returncode or result.stderr:
        raise BenchmarkError(f"Colyseus's decoder failed:\n{result.stderr[-4000:]}")
    return [Replay(**replay) for replay in json.loads(result.stdout)]
