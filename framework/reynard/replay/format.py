"""The file format of a recording: a signature, then MessagePack entries, each behind a 4-byte big-endian length.

The first entry is a `Header`, the others are turns. Every later release must read it: add fields with defaults.
"""

import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..core.data.codec import DAMAGE, encode
from ..core.roles import Role
from ..core.roomoptions import Claim, RoomOptions, Seat
from ..matches.state import MatchState
from ..runtime.timers import Timer

SIGNATURE = b"Reynard recording 1\n"
SUFFIX = ".replay"


class RecordingError(Exception):
    """A file is not a recording that this release can read."""


class Person(msgspec.Struct, array_like=True):
    id: int
    name: str
    key: str
    isBot: bool
    role: Role = "guest"


class Presence(msgspec.Struct, array_like=True):
    """A user's seat and status from this point on. Without a seat, they are not in the room."""

    person: Person
    seat: Seat | None
    isAway: bool
    isLoggedIn: bool = True
    variables: dict[str, Any] = {}


class RoomProperties(msgspec.Struct, array_like=True):
    """A room's options and variables from this point on."""

    options: RoomOptions
    isLocked: bool
    variables: dict[str, Any]
    claims: dict[str, Claim]
    waitingSince: float | None = None
    name: str | None = None


class Header(msgspec.Struct):
    config: str | None
    zone: str
    roomId: int
    roomName: str
    options: RoomOptions
    extension: str
    settings: Any
    codeVersion: str | None
    shape: str
    state: bytes
    randomKey: bytes
    randomDrawn: int
    timers: tuple[Timer, ...]
    lastTimerId: int
    present: list[Presence]
    startsWrites: bool = False
    roomCode: str | None = None
    match: MatchState | None = None


class Outcome(msgspec.Struct, omit_defaults=True):
    """The result of a turn's request to the store, `api.io` or `api.call`. `question` identifies the request."""

    question: Any
    kind: Literal["pending", "value", "refusal", "error", "opaque"] = "pending"
    value: Any = None
    after: float = 0
    """Seconds into the turn."""


class Turn(msgspec.Struct, omit_defaults=True):
    time: float
    kind: Literal["command", "event", "timer", "call", "spawned", "hook", "tick"]
    name: str
    person: Person | None = None
    arguments: Any = None
    moves: list[Presence] = []
    """Changes of presence since the last turn."""
    laterMoves: list[tuple[float, Presence]] = []
    """Changes of presence during the turn, each with its seconds since the turn began."""
    facts: RoomProperties | None = None
    isRoomGone: bool = False
    clock: list[float] = []
    """Each time that the handler read."""
    outcomes: list[Outcome] = []
    bots: list[Person] = []
    refusal: str | None = None
    result: Any = None
    actions: list[Any] = []
    edit: tuple[int, int, bytes] | None = None
    """The new state: how many bytes to keep from the old one's start and from its end, and what goes between."""


def frame(entry: Header | Turn) -> bytes:
    packed = encode(entry)
    return len(packed).to_bytes(4) + packed


def editBetween(old: bytes, new: bytes) -> tuple[int, int, bytes] | None:
    if old == new:
        return None
    lengths = range(1, min(len(old), len(new)) + 1)
    head = bisect.bisect_left(lengths, True, key=lambda length: old[:length] != new[:length])
    tail = bisect.bisect_left(lengths[: len(lengths) - head], True, key=lambda length: old[-length:] != new[-length:])
    return head, tail, new[head : len(new) - tail]


def applyEdit(old: bytes, edit: tuple[int, int, bytes] | None) -> bytes:
    return old if edit is None else old[: edit[0]] + edit[2] + old[len(old) - edit[1] :]


def readRecording(file: Path) -> tuple[Header, list[Turn]]:
    """A last entry that a crash has cut short is left out."""
    try:
        with file.open("rb") as stream:
            if (start := stream.read(len(SIGNATURE))) != SIGNATURE:
                isNewer = start.startswith(SIGNATURE[:-2])
                raise RecordingError(f"{file} is {'from a newer release' if isNewer else 'not a recording'} of Reynard")
            entries = _entries(stream.read())
        header = msgspec.msgpack.decode(next(entries, b""), type=Header)
        return header, [msgspec.msgpack.decode(entry, type=Turn) for entry in entries]
    except OSError as error:
        raise RecordingError(f"Cannot read {file}: {error.strerror}") from None
    except DAMAGE as error:
        raise RecordingError(f"{file} is damaged: {error}") from None


def _entries(data: bytes) -> Iterator[bytes]:
    start = 0
    while (end := start + 4 + int.from_bytes(data[start : start + 4])) <= len(data):
        yield data[start + 4 : end]
        start = end
    if start + 4 < len(data) and _isWhole(data[start + 4 :]):
        raise msgspec.DecodeError(f"the length at byte {len(SIGNATURE) + start} is wrong")


def _isWhole(tail: bytes) -> bool:
    """Whether it begins with a complete entry, which one that a crash has cut short does not."""
    try:
        msgspec.msgpack.decode(tail)
    except msgspec.DecodeError as error:
        return "truncated" not in str(error)
    return True
