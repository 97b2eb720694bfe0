"""A party as the store holds it. Members on any node change it there, in a transaction."""

from collections.abc import Collection
from typing import Any

import msgspec

from ...core.refusal import Refusal


class Invited(msgspec.Struct):
    name: str
    sender: dict[str, Any]
    expiresAt: float


class QueueEntry(msgspec.Struct):
    id: str
    game: str
    ratings: dict[str, float]


class Party(msgspec.Struct):
    id: str
    members: dict[str, str] = {}
    """Names by user key, in the order in which they came. The first leads."""
    invited: dict[str, Invited] = {}
    search: QueueEntry | None = None
    version: int = 0

    @property
    def leaderKey(self) -> str | None:
        return next(iter(self.members), None)

    def add(self, key: str, name: str) -> None:
        self.members[key], self.search = name, None

    def remove(self, keys: Collection[str]) -> None:
        for key in self.members.keys() & keys:
            del self.members[key]
            self.search = None
        if not self.members:
            self.invited = {}

    def checkLeader(self, key: str) -> None:
        if key != self.leaderKey:
            raise Refusal("notLeader", "Only the leader of your party can do that.")

    def describe(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "leaderKey": self.leaderKey,
            "members": [{"key": key, "name": name} for key, name in self.members.items()],
            "invited": [{"key": key, "name": each.name} for key, each in self.invited.items()],
        }
