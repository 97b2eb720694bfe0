"""News of other nodes' rooms, for those here who watch the room list."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

import msgspec

from .cards import RoomCard
from .errors import DirectoryDown
from .waiting import waitAtMost

if TYPE_CHECKING:
    from .zone import SharedZone

_decode = msgspec.msgpack.Decoder(list[tuple[int, RoomCard]]).decode
_ADDED, _REMOVED = 0, 2
_PAGE = 200


class RoomNews:
    """Redis keeps no message for a subscriber who is away, so after a break the watched groups are read again."""

    def __init__(self, zone: "SharedZone", channel: str, tell: Callable[[RoomCard, bool, bool], None]) -> None:
        """`tell` takes a room, whether it is new, and whether it is gone."""
        self._zone, self._node, self._channel, self._tell = zone, zone.node, channel, tell
        self._isWanted = self._isStale = False
        # The group of each room that a watcher may have, by its id.
        self._shown: dict[int, str] = {}
        # What is heard during a catch-up is more recent than what that reads.
        self._heardMeanwhile: set[int] | None = None

    def subscribe(self) -> None:
        self._isWanted = True
        self._node.channels.subscribe(self._channel, self._heard)

    def unsubscribe(self) -> None:
        self._isWanted = self._isStale = False
        self._shown.clear()
        self._node.channels.unsubscribe(self._channel)

    async def untilSubscribed(self) -> None:
        """So that no change falls between a page and the watch that begins with it."""
        if self._node.isConnected:
            subscribed = self._node.channels.subscribe(self._channel, self._heard)
            await waitAtMost(self._node.options.requestTimeout, subscribed.wait())

    def showing(self, cards: Iterable[RoomCard]) -> None:
        if self._isWanted:
            self._shown.update((card.id, card.group) for card in cards)

    def cameHere(self, id: int) -> None:
        self._shown.pop(id, None)
        if self._heardMeanwhile is not None:
            self._heardMeanwhile.add(id)

    def mayHaveMissedSome(self) -> None:
        self._isStale = self._isWanted

    async def catchUp(self, groups: Collection[str | None]) -> None:
        if not self._isStale:
            return
        self._isStale = False
        missing, heard = self._shown.copy(), set[int]()
        self._heardMeanwhile = heard
        try:
            await self.untilSubscribed()
            for group in groups:
                after: int | None = 0
                while after is not None:
                    cards, after = await self._zone.listing.cardsElsewhere({}, group, False, after, _PAGE)
                    for card in cards:
                        missing.pop(card.id, None)
                        if card.id not in heard:
                            self._pass(_ADDED, card)
        except DirectoryDown:
            self.mayHaveMissedSome()
            raise
        finally:
            self._heardMeanwhile = None
        for id in missing.keys() - heard:
            if missing[id] in groups or None in groups:
                # Of a room that is gone, watchers get only the id.
                self._pass(_REMOVED, RoomCard("", id, "", missing[id], maxUsers=1, lifetime="kept"))

    def _heard(self, news: bytes) -> None:
        for kind, card in _decode(news):
            if self._heardMeanwhile is not None:
                self._heardMeanwhile.add(card.id)
            if self._zone.listing.isForeign(card):
                self._pass(kind, card)

    def _pass(self, kind: int, card: RoomCard) -> None:
        if kind == _REMOVED:
            self._shown.pop(card.id, None)
        else:
            self.showing([card])
        self._tell(card, kind == _ADDED, kind == _REMOVED)
