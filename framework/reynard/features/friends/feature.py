"""Keeps each account's lists, and tells users when their friends come and go.

Nobody knows on which nodes an account's watchers are, so every node is told when it logs in or out.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import msgspec

from ...core import events
from ...core.data.values import isSame, merged, sizeOf
from ...core.messages.notices import CoreEvent
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ...interfaces import OptionalSection
from ...store.keyvalue import Transaction
from ..accounts.feature import Accounts, locateUnlessAccount
from ..feature import Feature, FeatureZone, answers, keyPart, present, requireRole, tell
from ..nodes import UserSummary, remote
from . import requests


@attrs.frozen(kw_only=True)
class FriendOptions(OptionalSection):
    """Lists of friends and of blocked users, and who of them is online. Needs `accounts`."""

    needsPermission: bool = False
    """Whether adding somebody asks them, which makes friendship mutual. Otherwise anybody can list anybody, one way."""


class Contacts(msgspec.Struct):
    """One account's record. Each dict gives names by key."""

    friends: dict[str, str] = {}
    requests: dict[str, str] = {}
    blocked: dict[str, str] = {}
    variables: dict[str, Any] = {}


@attrs.frozen
class Person:
    key: str
    name: str


class Friends(Feature[FriendOptions]):
    name = "friends"

    def __init__(self, zone: FeatureZone, options: FriendOptions) -> None:
        super().__init__(zone, options)
        self._online: dict[str, Contacts] = {}
        # For each key, those who are online and have it on their list.
        self._watchers: dict[str, dict[str, None]] = {}
        # A block by or of a guest cannot outlast the guest, so it is not stored.
        self.guestBlocks: dict[str, dict[str, str]] = {}
        # The names of those on other nodes who have been shown here as online, by key.
        self._shownElsewhere: dict[str, str] = {}

    async def load(self) -> None:
        for user in self.zone.public.users:
            if user.role != "guest" and user.key not in self._online:
                contacts = await self.read(user.key)
                if user.isLoggedIn:
                    self.remember(user.key, contacts)

    async def read(self, key: str) -> Contacts:
        contacts: Contacts = await self.records("friends").get(keyPart(key), Contacts(), type=Contacts)
        return contacts

    async def prepareLogin(self, key: str) -> Callable[[User], None]:
        return partial(self._loggedIn, await self.read(key))

    def _loggedIn(self, contacts: Contacts, user: User) -> None:
        self.remember(user.key, contacts)
        self._announce(user, contacts, isOnline=True)

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            user, contacts = event.user, self._online.get(event.user.key)
            self.forget(user.key)
            if contacts is not None:
                if self.zone.remoteUsers.isMovingAway(user):
                    self._shownElsewhere[user.key] = user.name
                else:
                    self._announce(user, contacts, isOnline=False)

    async def neverArrived(self, user: User) -> None:
        if user.role != "guest":
            with suppress(Refusal):
                self._announce(user, await self.read(user.key), isOnline=False)

    async def catchUp(self) -> None:
        for key in list(self._online):
            contacts = await self.read(key)
            if key in self._online:
                self.remember(key, contacts)
        if not (suspected := await self._corrections()):
            return
        # The directory is written a little after the broadcast, so a difference counts only if it lasts.
        await asyncio.sleep(self.zone.otherNodes.heartbeat)
        for key, name, isOnline in suspected & await self._corrections():
            if key not in self._watchers or self.zone.public.userByKey(key) is not None:
                self._shownElsewhere.pop(key, None)
                continue
            contacts = await self.read(key)
            # A broadcast that has come meanwhile is more recent.
            if isOnline != (key in self._shownElsewhere):
                self._changedElsewhere(Person(key, name), contacts, isOnline, True)

    async def _corrections(self) -> set[tuple[str, str, bool]]:
        """Where the directory differs from what has been shown: a key, a name, and whether it is online there."""
        shown, watched = self._shownElsewhere.copy(), list(self._watchers)
        found = {key: summary.name for key, summary in (await self.zone.remoteUsers.elsewhere(watched)).items()}
        names = shown | found
        return {(key, names[key], key in found) for key in shown.keys() ^ found.keys()}

    async def _onlineAmong(self, keys: Sequence[str]) -> dict[str, str]:
        """Their present names, by key. While Redis is down, only of those on this node."""
        names = {}
        with suppress(Refusal):
            names = {key: summary.name for key, summary in (await self.zone.remoteUsers.elsewhere(keys)).items()}
        self._shownElsewhere |= names
        return names | {user.key: user.name for user in map(self.zone.public.userByKey, keys) if user is not None}

    def hasBlocked(self, key: str, otherKey: str) -> bool:
        contacts = self._online.get(key)
        return otherKey in self.guestBlocks.get(key, ()) or bool(contacts and otherKey in contacts.blocked)

    def blockedBy(self, user: User) -> list[str]:
        return [*self.guestBlocks.get(user.key, ()), *self._online.get(user.key, Contacts()).blocked]

    def contactsOf(self, key: str) -> Contacts | None:
        return self._online.get(key)

    def forget(self, key: str) -> None:
        self.remember(key, None)
        self.guestBlocks.pop(key, None)

    def remember(self, key: str, contacts: Contacts | None) -> None:
        for friend in self._online.pop(key, Contacts()).friends:
            del self._watchers[friend][key]
            if not self._watchers[friend]:
                del self._watchers[friend]
        if contacts is not None:
            self._online[key] = contacts
            for friend in contacts.friends:
                self._watchers.setdefault(friend, {})[key] = None

    def _entry(
        self, friend: Person, theirs: Contacts, viewer: str, own: Contacts, onlineAs: str | None
    ) -> dict[str, Any]:
        """To somebody whom they have blocked, a friend is never online. A block either way hides the variables."""
        isHidden = viewer in theirs.blocked
        name = None if isHidden else onlineAs
        variables = {} if isHidden or friend.key in own.blocked else theirs.variables
        return {"key": friend.key, "name": name or friend.name, "isOnline": name is not None, "variables": variables}

    def _announce(self, user: User, contacts: Contacts, isOnline: bool, isPresence: bool = True) -> None:
        """Tells the user's watchers on every node. Without `isPresence`, only the user's variables have changed."""
        person, shown = Person(user.key, user.name), Contacts(blocked=contacts.blocked, variables=contacts.variables)
        self._shownElsewhere.pop(user.key, None)
        self._tellWatchers(person, shown, isOnline, isPresence)
        self.zone.otherNodes.broadcast(self._changedElsewhere, person, shown, isOnline, isPresence)

    @remote("SharedFriends.changedElsewhere")
    def _changedElsewhere(self, person: Person, contacts: Contacts, isOnline: bool, isPresence: bool) -> None:
        if isOnline and person.key in self._watchers:
            self._shownElsewhere[person.key] = person.name
        else:
            self._shownElsewhere.pop(person.key, None)
        if isOnline or self.zone.public.userByKey(person.key) is None:
            self._tellWatchers(person, contacts, isOnline, isPresence)

    def _tellWatchers(self, person: Person, contacts: Contacts, isOnline: bool, isPresence: bool) -> None:
        notices: dict[bool, CoreEvent] = {}
        for key in self._watchers.get(person.key, ()):
            own, watcher = self._online[key], self.localUser(key)
            hasBlocked = person.key in own.blocked
            if watcher is not None and key not in contacts.blocked and (isPresence or not hasBlocked):
                if hasBlocked not in notices:
                    entry = self._entry(person, contacts, key, own, person.name if isOnline else None)
                    notices[hasBlocked] = CoreEvent("friendChanged", None, entry)
                deliver(notices[hasBlocked], (watcher,))

    async def describe(self, key: str) -> dict[str, Any]:
        own = await self.read(key)
        theirs = await asyncio.gather(*[self.read(friend) for friend in own.friends])
        online = await self._onlineAmong(list(own.friends))
        blocked = own.blocked | self.guestBlocks.get(key, {})
        return {
            "friends": [
                self._entry(Person(*friend), contacts, key, own, online.get(friend[0]))
                for friend, contacts in zip(own.friends.items(), theirs, strict=True)
            ],
            "requests": [{"key": key, "name": name} for key, name in own.requests.items()],
            "blocked": [{"key": key, "name": name} for key, name in blocked.items()],
            "variables": own.variables,
        }

    async def _edit(self, one: Person, other: Person, edit: Callable[[Contacts, Contacts], None]) -> None:
        """Changes two records together, and tells each of the two what is new for them."""
        if one.key == other.key:
            raise Refusal("badRequest", "That is you.")

        async def rewrite(transaction: Transaction) -> tuple[list[Contacts], list[Contacts]]:
            # Each `get` decodes a copy of its own.
            before, after = [
                [await transaction.get(person.key, Contacts(), Contacts) for person in (one, other)] for _ in range(2)
            ]
            edit(*after)
            for person, old, new in zip((one, other), before, after, strict=True):
                self._checkSizes(old, new)
                if new != old:
                    transaction.put(person.key, new)
            return before, after

        before, after = await self.records("friends").transaction(rewrite)
        online = await self._onlineAmong((one.key, other.key))
        self._edited(one, other, before, after, online)
        self.zone.otherNodes.broadcast(self._edited, one, other, before, after, online)

    @remote("SharedFriends.editedElsewhere")
    def _edited(
        self, one: Person, other: Person, before: list[Contacts], after: list[Contacts], online: dict[str, str]
    ) -> None:
        for person, contacts in zip((one, other), after, strict=True):
            if person.key in self._online:
                self.remember(person.key, contacts)
        self._report(one, other, before, after, online.get(other.key))
        self._report(other, one, before[::-1], after[::-1], online.get(one.key))
        for key in online.keys() & self._watchers.keys():
            if self.zone.public.userByKey(key) is None:
                self._shownElsewhere[key] = online[key]

    def _checkSizes(self, old: Contacts, new: Contacts) -> None:
        limit = self.world.limits.maxFriends
        for name in ("friends", "requests", "blocked"):
            if len(getattr(new, name)) > max(limit, len(getattr(old, name))):
                raise Refusal("listFull", f"A list can hold at most {limit} people.")

    def _report(
        self, viewer: Person, other: Person, before: list[Contacts], after: list[Contacts], onlineAs: str | None
    ) -> None:
        user = self.localUser(viewer.key)
        old, new = (
            self._entry(other, theirs, viewer.key, own, onlineAs) if other.key in own.friends else None
            for own, theirs in (before, after)
        )
        if new != old:
            tell(user, "friendRemoved" if new is None else "friendChanged", new or attrs.asdict(other))
        if other.key in after[0].requests and other.key not in before[0].requests:
            tell(user, "friendRequest", attrs.asdict(other))
        elif other.key in before[0].requests and other.key not in after[0].requests:
            tell(user, "friendRequestEnded", attrs.asdict(other))

    async def befriend(self, one: Person, other: Person) -> None:
        await self._edit(one, other, lambda own, theirs: _join(one, other, own, theirs))

    async def unfriend(self, one: Person, other: Person, bothWays: bool) -> None:
        def edit(own: Contacts, theirs: Contacts) -> None:
            own.friends.pop(other.key, None)
            theirs.requests.pop(one.key, None)
            if bothWays:
                theirs.friends.pop(one.key, None)

        await self._edit(one, other, edit)

    async def _bothPeople(self, user: User, name: str) -> tuple[Person, Person]:
        requireRole(user, "user")
        account = await self.zone.features.need(Accounts).require(name)
        return Person(user.key, user.name), Person(account.key, account.name)

    @answers(requests.GetFriends)
    async def _getFriends(self, user: User, request: requests.GetFriends) -> dict[str, Any]:
        return await self.describe(user.key)

    @answers(requests.AddFriend)
    async def _addFriend(self, user: User, request: requests.AddFriend) -> None:
        self.zone.features.checkSpeech(user)
        me, other = await self._bothPeople(user, request.name)

        def edit(own: Contacts, theirs: Contacts) -> None:
            if not self.options.needsPermission:
                own.friends[other.key] = other.name
            elif other.key in own.requests:
                _join(me, other, own, theirs)
            elif other.key not in own.friends and me.key not in theirs.blocked:
                theirs.requests[me.key] = me.name

        await self._edit(me, other, edit)

    @answers(requests.AnswerFriendRequest)
    async def _answerFriendRequest(self, user: User, request: requests.AnswerFriendRequest) -> None:
        me, other = await self._bothPeople(user, request.name)

        def edit(own: Contacts, theirs: Contacts) -> None:
            if own.requests.pop(other.key, None) is None:
                raise Refusal("noSuchRequest", f"{other.name} is not asking to be your friend.")
            if request.accept:
                _join(me, other, own, theirs)

        await self._edit(me, other, edit)

    @answers(requests.RemoveFriend)
    async def _removeFriend(self, user: User, request: requests.RemoveFriend) -> None:
        await self.unfriend(*await self._bothPeople(user, request.name), bothWays=self.options.needsPermission)

    @answers(requests.LocateFriend)
    async def _locateFriend(self, user: User, request: requests.LocateFriend) -> list[int]:
        """Anybody who does not show as an online friend is nowhere."""
        requireRole(user, "user")
        friend, nodes = await self.zone.locateUser(request.name), self.zone.otherNodes
        if friend is None or friend.key not in self._online.get(user.key, Contacts()).friends:
            return []
        ids: list[int] = await nodes.ask(nodes.nodeOf(friend), self._roomsOf, friend.id, UserSummary.of(user, nodes.id))
        return ids

    @remote("SharedFriends.roomsOf")
    def _roomsOf(self, friendId: int, asker: UserSummary) -> list[int]:
        friend = self.zone.public.findUser(friendId)
        if friend is None or self.hasBlocked(friend.key, asker.key):
            return []
        return [room.id for room in friend.rooms if room.isListed]

    @answers(requests.SetBlocked)
    async def _setBlocked(self, user: User, request: requests.SetBlocked) -> None:
        locate = self.zone.locateUser if user.role == "guest" else partial(locateUnlessAccount, self.zone)
        found = await locate(request.name)
        self.zone.rooms.checkPresent(user)
        blocks = self.guestBlocks.setdefault(user.key, {})
        departed = next((key for key, name in blocks.items() if name == request.name), None)
        if not request.isBlocked and departed is not None:
            del blocks[departed]
        elif user.role == "guest" or (found is not None and found.role == "guest"):
            other = present(found)
            if other is user:
                raise Refusal("badRequest", "That is you.")
            blocks.pop(other.key, None)
            if request.isBlocked:
                if len(blocks) >= self.world.limits.maxFriends:
                    del blocks[next(iter(blocks))]
                blocks[other.key] = other.name
        else:
            me, account = await self._bothPeople(user, request.name)

            def edit(own: Contacts, theirs: Contacts) -> None:
                if request.isBlocked:
                    own.blocked[account.key] = account.name
                    own.requests.pop(account.key, None)
                    theirs.requests.pop(me.key, None)
                else:
                    own.blocked.pop(account.key, None)

            await self._edit(me, account, edit)

    @answers(requests.SetFriendVariables)
    async def _setFriendVariables(self, user: User, request: requests.SetFriendVariables) -> None:
        requireRole(user, "user")

        user.session.checkCredit(self.world)

        async def rewrite(transaction: Transaction) -> Contacts | None:
            own: Contacts = await transaction.get(user.key, Contacts(), Contacts)
            changes = self.zone.features.screenedChanges(user, request.variables, own.variables)
            before, own.variables = own.variables, merged(own.variables, changes, self.world.limits)
            if isSame(before, own.variables):
                return None
            transaction.put(user.key, own)
            return own

        if (contacts := await self.records("friends").transaction(rewrite)) is not None:
            # Friends are sent the whole set.
            user.session.charge(self.world, sizeOf(contacts.variables))
            if user.key in self._online:
                self.remember(user.key, contacts)
            self._announce(user, contacts, isOnline=user.isLoggedIn, isPresence=False)


def _join(one: Person, other: Person, own: Contacts, theirs: Contacts) -> None:
    for person, contacts in ((other, own), (one, theirs)):
        contacts.friends[person.key] = person.name
        contacts.requests.pop(person.key, None)
