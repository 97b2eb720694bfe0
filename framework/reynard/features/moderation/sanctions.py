"""A zone's bans and mutes: all in memory, and those that can outlast a visit also in the store."""

from typing import Any, Literal

import msgspec

from ...core.refusal import Refusal
from ...core.user import isAccountKey
from ...core.world import World
from ...store.keyvalue import KeyValueStore

Kind = Literal["ban", "mute"]


class Sanction(msgspec.Struct):
    id: str
    kind: Kind
    name: str | None
    key: str | None
    network: str | None
    reason: str
    by: str | None
    since: float
    until: float | None

    @property
    def isLasting(self) -> bool:
        return self.network is not None or isAccountKey(self.key or "")

    def describe(self) -> dict[str, Any]:
        """Without the address, which no client may see."""
        fields = {name: getattr(self, name) for name in ("id", "kind", "name", "reason", "by", "since", "until")}
        return {**fields, "byAddress": self.network is not None}


class Sanctions:
    def __init__(self, world: World, records: KeyValueStore) -> None:
        self._world = world
        self._records = records
        self.byId: dict[str, Sanction] = {}
        # By kind, and key or network.
        self._against: dict[tuple[Kind, str], dict[str, Sanction]] = {}

    async def load(self) -> None:
        after, lifted = None, {id: each for id, each in self.byId.items() if each.isLasting}
        while page := await self._records.list(after=after, limit=1000, type=Sanction):
            for entry in page:
                self.remember(lifted.pop(entry.key, entry.value))
            after = page[-1].key
        for sanction in lifted.values():
            self.forget(sanction)

    def find(self, kind: Kind, *targets: str | None) -> Sanction | None:
        """Of those in force, the one that lasts longest."""
        found = [each for target in targets if target for each in self._against.get((kind, target), {}).values()]
        return max(filter(self.isInForce, found), key=lambda each: each.until or float("inf"), default=None)

    def isInForce(self, sanction: Sanction) -> bool:
        return sanction.until is None or sanction.until > self._world.clock.now()

    async def add(self, sanction: Sanction) -> None:
        if len(self.byId) >= self._world.limits.maxSanctions:
            for expired in [each for each in self.byId.values() if not self.isInForce(each)][:100]:
                await self.remove(expired)
        if len(self.byId) >= self._world.limits.maxSanctions:
            raise Refusal("listFull", "This zone cannot hold more bans and mutes.")
        if sanction.isLasting:
            await self._records.put(sanction.id, sanction)
        self.remember(sanction)

    async def remove(self, sanction: Sanction) -> None:
        if sanction.isLasting:
            await self._records.delete(sanction.id)
        self.forget(sanction)

    def guestLeft(self, key: str) -> list[Sanction]:
        """Gives those that have ended with that."""
        ended = [each for each in self._against.get(("mute", key), {}).values() if not each.isLasting]
        for sanction in ended:
            self.forget(sanction)
        return ended

    def remember(self, sanction: Sanction) -> None:
        self.byId[sanction.id] = sanction
        for target in filter(None, (sanction.key, sanction.network)):
            self._against.setdefault((sanction.kind, target), {})[sanction.id] = sanction

    def forget(self, sanction: Sanction) -> None:
        if self.byId.pop(sanction.id, None) is not None:
            for target in filter(None, (sanction.key, sanction.network)):
                del self._against[sanction.kind, target][sanction.id]
                if not self._against[sanction.kind, target]:
                    del self._against[sanction.kind, target]
