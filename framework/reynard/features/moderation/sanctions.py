"""A zone's bans and mutes: all in memory, and those that can outlast a session also in the store."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from ...core.names import foldName
from ...core.refusal import Refusal
from ...core.roles import ACCOUNT_PREFIX
from ...core.world import World
from ...store.keyvalue import MAX_EXPIRES_AFTER, KeyValueStore

Kind = Literal["ban", "mute"]


def guestsAt(network: str) -> str:
    return f"guests@{network}"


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
    guestsOnly: bool = False
    """Whether it spares the accounts at `network`."""
    isOnAccount: bool = False

    def __post_init__(self) -> None:
        # Earlier releases did not store this.
        self.isOnAccount |= (self.key or "").startswith(ACCOUNT_PREFIX)

    @property
    def targets(self) -> list[str]:
        network = guestsAt(self.network) if self.network and self.guestsOnly else self.network
        return [each for each in (self.key, network) if each]

    @property
    def end(self) -> float:
        return self.until or math.inf

    def isOnSamePerson(self, other: "Sanction") -> bool:
        """A guest who has come back may have a new key, and is then known by name and address."""
        if self.isOnAccount or other.isOnAccount:
            return self.key == other.key
        isSameName = foldName(self.name or "") == foldName(other.name or "")
        return bool(self.key and self.key == other.key) or (isSameName and self.network == other.network)

    def hasTermsOf(self, other: "Sanction") -> bool:
        """Whether the two differ only in when they were given."""
        isAsLong = math.isclose(self.end - self.since, other.end - other.since, abs_tol=0.001)
        return isAsLong and (self.targets, self.reason, self.by) == (other.targets, other.reason, other.by)

    def reachesAsFarAs(self, other: "Sanction") -> bool:
        return other.network is None or (self.network == other.network and self.guestsOnly <= other.guestsOnly)

    @property
    def isLasting(self) -> bool:
        return self.network is not None or self.isOnAccount

    def describe(self) -> dict[str, Any]:
        """Without the address, which no client may see."""
        fields = {name: getattr(self, name) for name in ("id", "kind", "name", "reason", "by", "since", "until")}
        return {**fields, "byAddress": self.network is not None, "guestsOnly": self.guestsOnly}


class Sanctions:
    def __init__(self, world: World, records: KeyValueStore) -> None:
        self._world = world
        self._records = records
        self.byId: dict[str, Sanction] = {}
        # By kind and target.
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
        return max(filter(self.isInForce, self._on(kind, targets)), key=lambda each: each.end, default=None)

    def _on(self, kind: Kind, targets: Iterable[str | None]) -> Iterator[Sanction]:
        return (each for target in targets if target for each in self._against.get((kind, target), {}).values())

    def overlapping(self, sanction: Sanction) -> list[Sanction]:
        """The others of its kind on its user or its address, in force or not."""
        targets = sanction.key, sanction.network, sanction.network and guestsAt(sanction.network)
        return list({each.id: each for each in self._on(sanction.kind, targets) if each.id != sanction.id}.values())

    def isInForce(self, sanction: Sanction) -> bool:
        return sanction.until is None or sanction.until > self._world.clock.now()

    async def add(self, sanction: Sanction) -> None:
        if len(self.byId) >= self._world.limits.maxSanctions:
            for expired in [each for each in self.byId.values() if not self.isInForce(each)][:100]:
                await self.remove(expired)
        if len(self.byId) >= self._world.limits.maxSanctions:
            raise Refusal("listFull", "This zone cannot hold more bans and mutes.")
        if sanction.isLasting:
            # A little late, so that its end is still announced from memory.
            life = None if sanction.until is None else min(sanction.until - sanction.since + 60, MAX_EXPIRES_AFTER)
            await self._records.put(sanction.id, sanction, expiresAfter=life)
        self.remember(sanction)

    async def remove(self, sanction: Sanction) -> None:
        if sanction.isLasting:
            await self._records.delete(sanction.id)
        self.forget(sanction)

    def guestLeft(self, key: str) -> list[Sanction]:
        """Ends the mutes that were only for that guest's session, and gives them."""
        ended = [each for each in self._against.get(("mute", key), {}).values() if not each.isLasting]
        for sanction in ended:
            self.forget(sanction)
        return ended

    def remember(self, sanction: Sanction) -> None:
        self.byId[sanction.id] = sanction
        for target in sanction.targets:
            self._against.setdefault((sanction.kind, target), {})[sanction.id] = sanction

    def forget(self, sanction: Sanction) -> None:
        if self.byId.pop(sanction.id, None) is not None:
            for target in sanction.targets:
                del self._against[sanction.kind, target][sanction.id]
                if not self._against[sanction.kind, target]:
                    del self._against[sanction.kind, target]
