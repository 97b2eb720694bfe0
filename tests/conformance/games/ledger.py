"""A durable room with a view, which shows exactly what was applied, how often and in what order."""

import json
from typing import Any

import attrs

from reynard import RoomExtension, User, command


@attrs.define
class Entries:
    entries: list[str] = attrs.Factory(list)
    document: str = "null"


class Ledger(RoomExtension[Entries]):
    durable = True

    @command
    def enter(self, user: User, entry: str) -> int:
        self.state.entries.append(entry)
        self.api.broadcast("entered", entry)
        return len(self.state.entries)

    @command
    def show(self, user: User, document: str) -> None:
        self.state.document = document

    def view(self, user: User) -> dict[str, Any]:
        return {"you": user.name, "entries": self.state.entries, "document": json.loads(self.state.document)}
