"""Packed messages, by the layouts that each room has announced."""

from collections.abc import Iterable

from reynard.client.room import Room
from reynard.client.transport import PACKED, Message


def pack(room: Room, joined: Iterable[Room], cmd: str, data: object) -> bytes | None:
    """None if it must go in the ordinary form, where the server will say what is wrong with it."""
    layout = room._layouts.get(cmd)
    if layout is None or [each for each in joined if _tagOf(each) == _tagOf(room)] != [room]:
        return None
    try:
        return PACKED + bytes((layout.type,)) + _tagOf(room) + layout.pack(data)
    except (TypeError, ValueError):
        return None


def unpack(frame: bytes, joined: Iterable[Room]) -> Message:
    [room] = [each for each in joined if _tagOf(each) == frame[2:4]]
    [(name, layout)] = [each for each in room._layouts.items() if each[1].type == frame[1]]
    return {"msg": name, "room": room.id, "data": layout.unpack(frame[4:])}


def _tagOf(room: Room) -> bytes:
    return (room.id % 65536).to_bytes(2)
