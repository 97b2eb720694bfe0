"""Turns a method's arguments into a request, and its answer into a shape."""

from abc import ABC, abstractmethod
from typing import Any, TypeVar

import msgspec

from reynard.client.room import Room
from reynard.client.shapes import RoomInfo
from reynard.client.transport import Message

RoomRef = Room | RoomInfo | int | str
Shape = TypeVar("Shape")


class Requester(ABC):
    @abstractmethod
    async def request(self, op: str, data: object = None) -> Any: ...

    @abstractmethod
    def _roomFor(self, info: Message) -> Room:
        """The `Room` for the answer to a request that joins one."""

    async def _ask(self, op: str, *, room: RoomRef | None = None, **keys: object) -> Any:
        return await self.request(op, given(room=idOrName(room), **keys))

    async def _askFor(self, shape: type[Shape], op: str, **keys: Any) -> Shape:
        return msgspec.convert(await self._ask(op, **keys), shape)


def given(**values: object) -> Message:
    return {key: value for key, value in values.items() if value is not None}


def idOrName(room: RoomRef | None) -> int | str | None:
    return room.id if isinstance(room, Room | RoomInfo) else room
