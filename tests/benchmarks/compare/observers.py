"""Checks the views in which the clients' updates end."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import attrs

from ..benchmark import BenchmarkError
from .arena import PRECISION, RADIUS
from .decoders import replayHeard

_FIELDS = {"blobs": {"x", "y", "size"}, "pellets": {"x", "y"}}
_ROUNDING = PRECISION / 2 + 1e-6


@attrs.frozen
class ArenaOutcome:
    meanViewSize: float
    moves: int
    pelletsEaten: int


def checkStates(server: str, folder: Path) -> None:
    """`folder` holds the files that generator/moves.c writes."""
    replays, expected = replayHeard(server, folder), defaultdict(dict)
    for room, key, x, y in map(str.split, (folder / "positions").read_text().splitlines()):
        expected[room][key] = {"x": int(x), "y": int(y)}
    for room, players in expected.items():
        if (state := replays[room].view) != {"players": players}:
            raise BenchmarkError(f"The patches of room {room} end in the wrong state: {state}, not {players}.")


def checkArena(server: str, folder: Path) -> ArenaOutcome:
    """`folder` holds the files that generator/arena.c writes."""
    replays, truth = replayHeard(server, folder), json.loads((folder / "truth").read_bytes())
    for player, replay in replays.items():
        for name, fields in _FIELDS.items():
            if fault := _firstFault(replay.view.get(name, {}), truth[name], fields, truth["blobs"][player]):
                raise BenchmarkError(f"The updates of {player} end in the wrong state: in {name}, {fault}.")
    return ArenaOutcome(
        fmean(size for replay in replays.values() for size in replay.sizes),
        sum(blob["moves"] for blob in truth["blobs"].values()),
        sum(blob["size"] for blob in truth["blobs"].values()),
    )


def _firstFault(seen: dict[str, dict], truth: dict[str, dict], fields: set[str], viewer: dict) -> str | None:
    if gone := seen.keys() - truth.keys():
        return f"{min(gone)} does not exist"
    for key, entity in truth.items():
        distance = max(abs(entity[axis] - viewer[axis]) for axis in "xy")
        if key not in seen:
            if distance <= RADIUS:
                return f"{key} is missing, though only {distance:.1f} away"
        elif distance > 2 * RADIUS:
            return f"{key} is shown, though {distance:.1f} away"
        elif seen[key].keys() != fields or any(abs(seen[key][field] - entity[field]) > _ROUNDING for field in fields):
            return f"{key} is {seen[key]}, not {entity}"
    return None
