"""Presence across nodes. Nobody knows where an account's watchers are, so every node is told when it logs in or out."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...cluster.directory.users import nodeOf
from ...cluster.errors import DirectoryDown
from ...cluster.zone import SharedZone
from ...core.model import User
from ...core.refusal import Refusal
from ..nodes import UserSummary, remote
from . import requests
from .feature import Contacts, Friends, Person


class ClusterFriends(Friends):
    zone: SharedZone
    _shownElsewhere: dict[str, str]
    """The names of those on other nodes who have been shown here as online, by key."""

    def __init__(self, zone: SharedZone, options: Any) -> None:
        super().__init__(zone, options)
        self.node, self.messenger = zone.node, zone.node.messenger
        self._shownElsewhere = {}

    async def _onlineAmong(self, keys: Sequence[str]) -> dict[str, str]:
        elsewhere: dict[str, UserSummary] = {}
        if self.node.isConnected:
            with suppress(DirectoryDown):
                elsewhere = await self.zone.people.elsewhere(keys)
        names = {key: summary.name for key, summary in elsewhere.items()}
        self._shownElsewhere |= names
        return names | await super()._onlineAmong(keys)

    def _departed(self, user: User, contacts: Contacts) -> None:
        if self.zone.otherNodes.isMovingAway(user):
            self._shownElsewhere[user.key] = user.name
        else:
            super()._departed(user, contacts)

    async def neverArrived(self, user: User) -> None:
        if user.role != "guest":
            with suppress(Refusal):
                self._tellWatchers(Person(user.key, user.name), await self.read(user.key), isOnline=False)

    def _tellWatchers(self, person: Person, contacts: Contacts, isOnline: bool, isPresence: bool = True) -> None:
        self._shownElsewhere.pop(person.key, None)
        super()._tellWatchers(person, contacts, isOnline, isPresence)
        shown = Contacts(blocked=contacts.blocked, variables=contacts.variables)
        self.zone.otherNodes.broadcast(self.changedElsewhere, person, shown, isOnline, isPresence)

    @remote("SharedFriends.changedElsewhere")
    def changedElsewhere(self, person: Person, contacts: Contacts, isOnline: bool, isPresence: bool) -> None:
        if isOnline and person.key in self._watchers:
            self._shownElsewhere[person.key] = person.name
        else:
            self._shownElsewhere.pop(person.key, None)
        if isOnline or self.zone.public.userByKey(person.key) is None:
            super()._tellWatchers(person, contacts, isOnline, isPresence)

    def _edited(
        self, one: Person, other: Person, before: list[Contacts], after: list[Contacts], online: dict[str, str]
    ) -> None:
        super()._edited(one, other, before, after, online)
        self.zone.otherNodes.broadcast(self.editedElsewhere, one, other, before, after, online)

    @remote("SharedFriends.editedElsewhere")
    def editedElsewhere(
        self, one: Person, other: Person, before: list[Contacts], after: list[Contacts], online: dict[str, str]
    ) -> None:
        super()._edited(one, other, before, after, online)
        self._shownElsewhere |= {key: name for key, name in online.items() if key in self._watchers}

    async def _locateFriend(self, user: User, request: requests.LocateFriend) -> list[int]:
        friend = await self.zone.locateUser(request.name) if user.role != "guest" else None
        if friend is None or (node := nodeOf(friend)) is None:
            return await super()._locateFriend(user, request)
        if friend.key not in self._online.get(user.key, Contacts()).friends:
            return []
        return await self.messenger.ask(node, self.roomsOf, friend.id, UserSummary.of(user, self.node.id))

    @remote("SharedFriends.roomsOf")
    def roomsOf(self, friendId: int, asker: UserSummary) -> list[int]:
        friend = self.zone.public.findUser(friendId)
        if friend is None or self.hasBlocked(friend, self.zone.people.proxyFor(asker)):
            return []
        return [room.id for room in friend.rooms]

    async def catchUp(self) -> None:
        for key in list(self._online):
            contacts = await self.read(key)
            if key in self._online:
                self.remember(key, contacts)
        if not (suspected := await self._corrections()):
            return
        # The directory is written a little after the broadcast, so a difference counts only if it lasts.
        await asyncio.sleep(self.node.options.heartbeat)
        for key, name, isOnline in suspected & await self._corrections():
            if key not in self._watchers or self.zone.public.userByKey(key) is not None:
                self._shownElsewhere.pop(key, None)
                continue
            contacts = await self.read(key)
            # A broadcast that has come meanwhile is more recent.
            if isOnline != (key in self._shownElsewhere):
                self.changedElsewhere(Person(key, name), contacts, isOnline, True)

    async def _corrections(self) -> set[tuple[str, str, bool]]:
        """Where the directory differs from what has been shown: a key, a name, and whether it is online there."""
        shown, watched = self._shownElsewhere.copy(), list(self._watchers)
        found = {key: summary.name for key, summary in (await self.zone.people.elsewhere(watched)).items()}
        names = shown | found
        return {(key, names[key], key in found) for key in shown.keys() ^ found.keys()}
