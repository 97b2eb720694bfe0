"""The store has each party, and every node keeps a copy for those of its users who are in it or invited."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import msgspec

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.work import currentPayer
from ...core.model import User
from ...core.refusal import Refusal
from ...store.keyvalue import Transaction
from ..feature import FeatureZone, Options, keyPart, tell
from ..matchmaking.groups import Search
from ..matchmaking.queues import QueueParties, Queues
from ..nodes import remote
from .party import Invited, Party

_SWEEP_SECONDS = 5
# What a crash leaves behind goes by itself. Each change begins the time anew.
_RECORD_SECONDS = 7 * 24 * 3600
_READS_AT_ONCE = 500


def _memberKey(user: User) -> str:
    """Of the record that holds the id of the user's last party, and the user's own id."""
    return f"member/{keyPart(user.key)}"


class PartyCopies(QueueParties[Options]):
    """Keeps the copies in step with the store, and tells users and the queue of each change."""

    def __init__(self, zone: FeatureZone, options: Options) -> None:
        super().__init__(zone, options)
        self._parties: dict[str, Party] = {}
        """By the key of a member on this node."""
        self._joining: dict[str, str] = {}
        """The id of the party that each of these users is about to be in."""
        self._invitations: dict[str, dict[str, Invited]] = {}
        """What this node's users have been told, by their key and the party's id."""
        self._timer: Cancellable | None = None

    async def load(self) -> None:
        """Those whom a durable room has brought through a restart or a failover are still in their party."""
        users = [user for user in self.zone.public.users if user.isAway and user.key not in self._parties]
        for start in range(0, len(users), _READS_AT_ONCE):
            await asyncio.gather(*map(self._rejoin, users[start : start + _READS_AT_ONCE]))

    async def _rejoin(self, user: User) -> None:
        id, userId = await self.records("parties").get(_memberKey(user), ("", 0), type=tuple[str, int])
        # With another id, it is a later login.
        if userId != user.id:
            return
        party = await self._read(id)
        if user.key in party.members and user.key not in self._parties and user.isLoggedIn:
            self._setCopy(user.key, msgspec.structs.replace(party, search=None))
            self._planSweep()
            if party.search is not None:
                # The place in the queue has not come back.
                self._attempt(self._change(id, lambda party: setattr(party, "search", None)))

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if not self.zone.runtime.isStopping:
            for key in list(self._parties):
                self._setCopy(key, None)

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self._invitations.pop(key := event.user.key, None)
            if (party := self._parties.pop(key, None)) and not self.zone.remoteUsers.isMovingAway(event.user):
                self._attempt(self._dropStrays(party.id, [key]))

    def holdsPlace(self, user: User) -> bool:
        return user.key in self._parties

    def remind(self, user: User) -> None:
        if user.key in self._parties:
            tell(user, "partyChanged", {"party": self._parties[user.key].describe()})
        for id, invited in self._invitations.get(user.key, {}).items():
            self._tellInvited(user, id, invited)

    def packUser(self, user: User) -> Any:
        held = self._parties.get(user.key), self._invitations.get(user.key, {})
        return msgspec.to_builtins(list(held)) if any(held) else None

    def unpackUser(self, user: User, data: Any) -> None:
        party, invitations = msgspec.convert(data, tuple[Party | None, dict[str, Invited]])
        self._invitations.setdefault(user.key, {}).update(invitations)
        if party is not None:
            self._parties[user.key] = party
            # It may have changed while the user was on no node.
            self._attempt(self._refresh(party.id, [user.key]))
        self._planSweep()

    async def catchUp(self) -> None:
        for party in {each.id: each for each in self._parties.values()}.values():
            self._attempt(self._refresh(party.id, list(party.members)))

    def _attempt(self, work: Coroutine[Any, Any, Any]) -> None:
        """For work that no request waits for. It is given up if the store or Redis is down."""

        async def attempt() -> None:
            currentPayer.set(None)
            with suppress(Refusal):
                await work

        if self.zone.runtime.isStopping:
            work.close()
        else:
            self.zone.runtime.startTask(attempt())

    async def _read(self, id: str) -> Party:
        """A party that has ended is one without members."""
        return await self.records("parties").get(id, type=Party) or Party(id)

    async def _change(self, id: str, edit: Callable[[Party], object], joiner: User | None = None) -> Party:
        async def change(transaction: Transaction) -> tuple[Party, list[str] | None]:
            party = await transaction.get(id, type=Party) or Party(id)
            before, keys = msgspec.to_builtins(party), [*party.members, *party.invited]
            edit(party)
            if msgspec.to_builtins(party) == before:
                return party, None
            party.version += 1
            if joiner is not None and joiner.key in party.members:
                transaction.put(_memberKey(joiner), (id, joiner.id), expiresAfter=_RECORD_SECONDS)
            if party.members:
                transaction.put(id, party, expiresAfter=_RECORD_SECONDS)
            else:
                transaction.delete(id)
            return party, list(dict.fromkeys([*keys, *party.members, *party.invited]))

        party, keys = await self.records("parties").transaction(change)
        if keys is not None:
            self.zone.otherNodes.broadcast(self._changed, party, keys)
            self._changed(party, keys)
        return party

    async def _join(self, user: User, id: str, edit: Callable[[Party], object]) -> Party:
        """For an `edit` that may make the user a member."""
        self._joining[user.key] = id
        try:
            return await self._change(id, edit, user)
        finally:
            self._joining.pop(user.key, None)

    async def _refresh(self, id: str, keys: list[str]) -> None:
        self._changed(await self._read(id), keys)

    @remote("Parties.changed")
    def _changed(self, party: Party, keys: list[str]) -> None:
        strays = []
        for user in filter(None, map(self.localUser, keys)):
            copy = self._parties.get(key := user.key)
            if copy is not None and copy.id == party.id:
                if party.version > copy.version or not party.members:
                    self._setCopy(key, party if key in party.members else None)
                continue
            self._followInvitation(user, party)
            if key in party.members and self._joining.get(key) == party.id:
                self._setCopy(key, party)
                if copy is not None:
                    self._attempt(self._dropStrays(copy.id, [key]))
            elif key in party.members and self.zone.public.userByKey(key) is user:
                # They have logged in anew since their node was lost.
                strays.append(key)
        if strays:
            self._attempt(self._dropStrays(party.id, strays))
        self._planSweep()

    def _isMemberHere(self, key: str, id: str) -> bool:
        isJoining = self._joining.get(key) == id or key in self.zone.remoteUsers.inTransit
        return isJoining or (key in self._parties and self._parties[key].id == id)

    async def _dropStrays(self, id: str, keys: list[str]) -> None:
        await self._change(id, lambda party: party.remove([key for key in keys if not self._isMemberHere(key, id)]))

    def _setCopy(self, key: str, party: Party | None) -> None:
        before, user = self._parties.pop(key, None), self.zone.public.userByKey(key)
        if user is None:
            return
        if party is not None:
            self._parties[key] = party
        if (description := party and party.describe()) != (before and before.describe()):
            tell(user, "partyChanged", {"party": description})
        if (queues := self.zone.features.get(Queues)) is None:
            return
        search, earlier = party.search if party else None, before.search if before else None
        if list(party.members if party else [key]) != list(before.members if before else [key]):
            queues.leave(user, "partyChanged", tellParty=False)
        elif earlier and not search:
            queues.leave(user, "left", tellParty=False)
        if search and search != earlier:
            queues.begin(user, search.game, search.ratings[key], Search(search.id, len(search.ratings)))

    def _followInvitation(self, user: User, party: Party) -> None:
        """One from somebody who is blocked expires unseen, so that the sender cannot tell."""
        invited, known = party.invited.get(user.key), self._invitations.get(user.key, {})
        if invited is None:
            self._endInvitation(user.key, party.id)
        elif (
            known.get(party.id) != invited
            and invited.expiresAt > self.world.clock.now()
            and len(known) < self.world.limits.maxInvitations
            and not self.zone.features.hasBlocked(user.key, invited.sender["key"])
        ):
            self._invitations.setdefault(user.key, {})[party.id] = invited
            self._tellInvited(user, party.id, invited)

    def _tellInvited(self, user: User, id: str, invited: Invited) -> None:
        seconds = max(0, invited.expiresAt - self.world.clock.now())
        tell(user, "partyInvitation", {"id": id, "user": invited.sender, "seconds": seconds})

    def _endInvitation(self, key: str, id: str) -> None:
        if self._invitations.get(key, {}).pop(id, None) is not None:
            tell(self.localUser(key), "partyInvitationEnded", {"id": id})

    def _planSweep(self) -> None:
        if self._timer is None and (self._parties or self._invitations):
            self._timer = self.world.clock.callLater(_SWEEP_SECONDS, lambda: self._attempt(self._sweep()))

    async def _sweep(self) -> None:
        """Ends invitations that have expired, and takes out members who have gone without a word."""
        now = self.world.clock.now()

        def dropExpired(party: Party) -> None:
            party.invited = {key: each for key, each in party.invited.items() if each.expiresAt > now}

        try:
            for key, known in list(self._invitations.items()):
                for id in [id for id, each in known.items() if each.expiresAt <= now]:
                    self._endInvitation(key, id)
                if not known:
                    del self._invitations[key]
            parties = {each.id: each for each in self._parties.values()}.values()
            absent = {
                party.id: [key for key in party.members if not self._isMemberHere(key, party.id)] for party in parties
            }
            keys = [key for each in absent.values() for key in each]
            elsewhere = await self.zone.remoteUsers.elsewhere(keys) if keys else {}
            for party in parties:
                if gone := [key for key in absent[party.id] if key not in elsewhere]:
                    await self._dropStrays(party.id, gone)
                if any(each.expiresAt <= now for each in party.invited.values()):
                    await self._change(party.id, dropExpired)
        finally:
            self._timer = None
            self._planSweep()
