"""Names and docstrings that C# could take for something else."""

from typing import TypedDict

import attrs

from reynard import RoomExtension, User, command

Keys = TypedDict("Keys", {"a-b": int, "aB": int, "": int, '"\\\n': int, "2": list[int]})


@attrs.define
class Value:
    """</summary> & <b> \u0085 class Escaped { \u2028 \\u000a
    #error A docstring has become code.
    */"""

    value: int
    json: str
    toString: bool
    create: float | None = None


@attrs.define
class System:
    task: Value


@attrs.define
class Json:
    children: "list[Json]"


@attrs.define
class Mid·dot𠀀:
    data: bytes
    𠀀: int = 0
    a·b: int = 0


class Room(RoomExtension):
    Messages = TypedDict("Messages", {"state": int, 'say "hi"': System | None})

    @command("class")
    def keywords(
        self, user: User, int: int, event: str, cancellation: bool, json: Keys, result: int | None = 7
    ) -> tuple[int, str, bool, Keys, int | None]:
        return int, event, cancellation, json, result

    @command("get-tree")
    def tree(self, user: User) -> list[Json]:
        return [Json([Json([])])]

    @command
    def getTree(self, user: User, room: System, data: Mid·dot𠀀) -> bytes:
        self.api.broadcast('say "hi"', room)
        return data.data[::-1]

    def view(self, user: User) -> System:
        return System(Value(1, "two", True))
