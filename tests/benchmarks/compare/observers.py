"""Replays what one client of each room heard through its server's own decoder, and checks where that ends."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

from reynard.client.patches import applyPatch

from ..benchmark import BenchmarkError
from .programs import PEERS, findNode


def checkStates(server: str, folder: Path) -> None:
    """`folder` holds the files that generator/moves.c writes."""
    heard, expected = defaultdict(list), defaultdict(dict)
    with (folder / "heard").open("rb") as file:
        while header := file.readline():
            room, size = header.decode().split()
            heard[room].append(file.read(int(size)))
    for room, key, x, y in map(str.split, (folder / "positions").read_text().splitlines()):
        expected[room][key] = {"x": int(x), "y": int(y)}
    decode = {"reynard": _reynardStates, "colyseus": _colyseusStates}[server]
    for (room, players), state in zip(expected.items(), decode([heard[room] for room in expected]), strict=True):
        if state != {"players": players}:
            raise BenchmarkError(f"The patches of room {room} end in the wrong state: {state}, not {players}.")


def _reynardStates(rooms: list[list[bytes]]) -> list[object]:
    states = []
    for frames in rooms:
        state = None
        for message in map(json.loads, frames):
            match message:
                case {"event": "state", "data": view}:
                    state = view
                case {"event": "patch", "data": operations}:
                    state = applyPatch(state, operations)
                case _:
                    raise BenchmarkError(f"A client got {message} among its patches.")
        states.append(state)
    return states


def _colyseusStates(rooms: list[list[bytes]]) -> list[object]:
    frames = json.dumps([[frame.hex() for frame in room] for room in rooms])
    result = subprocess.run([findNode(), PEERS / "decode.js"], input=frames, capture_output=True, text=True)
    if result.returncode or result.stderr:
        raise BenchmarkError(f"Colyseus's decoder failed:\n{result.stderr[-4000:]}")
    return json.loads(result.stdout)
