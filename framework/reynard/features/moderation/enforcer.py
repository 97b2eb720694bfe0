"""Imposes and applies bans and mutes. Every zone has this, since the admin console works in every zone."""

import asyncio
import heapq
import logging
import math
import time
from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

import attrs

from ...core import events
from ...core.clock import Cancellable
from ...core.limits.addresses import networkOf
from ...core.messages.chat import checkText
from ...core.model import User
from ...core.names import cleanName
from ...core.refusal import Refusal
from ...core.roles import ACCOUNT_PREFIX, Role
from ..accounts.feature import Accounts, locateUnlessAccount
from ..feature import Feature, FeatureZone, present, tell
from ..nodes import remote
from .sanctions import Kind, Sanction, Sanctions, guestsAt
from .texts import holdsText

log = logging.getLogger("reynard.moderation")

_PAGE = 100
# The same sanction from the same moderator within so many seconds is a double click.
_REPEAT_SECONDS = 5
_LONGEST_TIMER = 86400


@attrs.frozen
class Target:
    name: str | None = None
    key: str | None = None
    role: Role = "guest"
    address: str | None = None
    """Everybody there is covered too."""
    guestAddress: str = ""
    """Where a guest is, or was."""

    def at(self, address: str | None) -> "Target":
        return attrs.evolve(self, address=address)


class Enforcer(Feature[None]):
    name = "enforcer"

    def __init__(self, zone: FeatureZone, options: None) -> None:
        super().__init__(zone, options)
        self.sanctions = Sanctions(self.world, self.records("sanctions"))
        self._isLoaded = False
        self._imposing: WeakValueDictionary[Target, asyncio.Lock] = WeakValueDictionary()
        self._expiry: Cancellable | None = None
        self._expiredUpTo = self.world.clock.now()

    async def load(self) -> None:
        if not self._isLoaded:
            await self.sanctions.load()
            self._isLoaded = True
            self._expelBanned()
            self._watchExpiry()

    def close(self) -> None:
        if self._expiry is not None:
            self._expiry.cancel()

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut) and not self.zone.remoteUsers.isMovingAway(event.user):
            self._forgetGuest(event.user.key)

    async def neverArrived(self, user: User) -> None:
        self._forgetGuest(user.key)

    def _forgetGuest(self, key: str) -> None:
        for sanction in self.sanctions.guestLeft(key):
            self.zone.otherNodes.broadcast(self._liftedElsewhere, sanction.id)

    async def catchUp(self) -> None:
        before = list(self.inForce())
        await self.sanctions.load()
        self._expelBanned()
        self._watchExpiry(lifted=[each for each in before if each.id not in self.sanctions.byId])

    def _against(self, kind: Kind, key: str | None, role: Role, address: str) -> Sanction | None:
        if not self.sanctions.byId:
            return None
        return self.sanctions.find(kind, *_targetsOf(key, role, address))

    def checkEntry(self, key: str | None, role: Role, address: str) -> None:
        if not self._isLoaded:
            raise Refusal("storeUnavailable", "The zone cannot check its bans yet. Try again in a moment.")
        if (ban := self._against("ban", key, role, address)) is not None:
            raise Refusal("banned", _explain(ban))

    def muteOf(self, user: User) -> Sanction | None:
        return self._against("mute", user.key, user.role, user.session.address)

    def checkSpeech(self, user: User) -> None:
        if (mute := self.muteOf(user)) is not None:
            raise Refusal("muted", _explain(mute))

    def checkShown(self, user: User, value: Any) -> None:
        if self.muteOf(user) is not None and holdsText(value):
            self.checkSpeech(user)

    async def targetNamed(self, name: str, byAddress: bool) -> Target:
        accounts = self.zone.features.get(Accounts)
        found = await (self.zone.locateUser(name) if byAddress else locateUnlessAccount(self.zone, name))
        if found is not None or byAddress or accounts is None:
            user = present(found)
            address = user.session.address
            guestAddress = address if user.role == "guest" else ""
            return Target(user.name, user.key, user.role, address if byAddress else None, guestAddress)
        account = await accounts.require(name)
        return Target(account.name, account.key, account.role)

    async def targetListed(self, key: str, name: str, guestAddress: str) -> Target:
        """The user whom a list has shown, who may have left since, and whose name another may have taken."""
        accounts = self.zone.features.get(Accounts)
        if accounts is not None and (account := await accounts.repository.byKey(key)) is not None:
            return Target(account.name, account.key, account.role)
        if key.startswith(ACCOUNT_PREFIX):
            raise Refusal("noSuchUser", "There is no such account.")
        # Without an address, nothing is left of a guest who has gone.
        if not networkOf(guestAddress) and ((user := await self.zone.locateUser(name)) is None or user.key != key):
            raise Refusal("noSuchUser", "That guest has left.")
        return Target(cleanName(name, self.world.limits.maxNameLength), key, guestAddress=guestAddress)

    async def impose(
        self, kind: Kind, target: Target, reason: str, seconds: float | None, by: str | None
    ) -> dict[str, Any]:
        # One at a time for a target, so that a repeat finds the first.
        async with self._imposing.setdefault(target, asyncio.Lock()):
            return await self._impose(kind, target, reason, seconds, by)

    async def _impose(
        self, kind: Kind, target: Target, reason: str, seconds: float | None, by: str | None
    ) -> dict[str, Any]:
        self._checkReason(reason)
        if seconds is not None and not 0 < seconds <= 10**10:
            raise Refusal("badRequest", "seconds must be above zero, and at most 10000000000.")
        network = None if target.address is None else networkOf(target.address)
        if network == "":
            raise Refusal("badRequest", "That is not an IP address, or that user has none.")
        if kind == "ban" and network is None and target.role == "guest":
            raise Refusal("notRegistered", f"{target.name} has no account, so only a ban by address would hold.")
        # Otherwise a guest would only have to log in again.
        guestsOnly = network is None and bool(networkOf(target.guestAddress))
        network = networkOf(target.guestAddress) if guestsOnly else network
        now = self.world.clock.now()
        id, until = self.world.entropy(8).hex(), None if seconds is None else now + seconds
        sanction = Sanction(id, kind, target.name, target.key, network, reason, by, now, until, guestsOnly)
        sanction.isOnAccount = target.role != "guest"
        for earlier in self._onSamePerson(sanction):
            if by is None:
                # An extension's rule must not cut short what is in force.
                if earlier.end > sanction.end and earlier.reachesAsFarAs(sanction):
                    return earlier.describe()
            elif now - earlier.since < min(_REPEAT_SECONDS, seconds or math.inf) and earlier.hasTermsOf(sanction):
                return earlier.describe()
        await self.sanctions.add(sanction)
        log.info("Zone %r: %s %s of %r by %r: %r", self.zone.name, kind, id, target.name, by, reason)
        self._imposed(sanction)
        self.zone.otherNodes.broadcast(self._imposedElsewhere, sanction)
        # Found before any wait, so that two that are imposed at once cannot replace each other.
        for earlier in self._onSamePerson(sanction):
            if sanction.reachesAsFarAs(earlier) and (by is not None or earlier.end <= sanction.end):
                await self._remove(earlier)
        return sanction.describe()

    def _onSamePerson(self, sanction: Sanction) -> list[Sanction]:
        return [each for each in self.sanctions.overlapping(sanction) if each.isOnSamePerson(sanction)]

    @remote("SharedEnforcer.imposedElsewhere")
    def _imposedElsewhere(self, sanction: Sanction) -> None:
        self.sanctions.remember(sanction)
        self._imposed(sanction)

    def _imposed(self, sanction: Sanction) -> None:
        if sanction.kind == "ban":
            self._expelBanned()
        else:
            news = {"reason": sanction.reason, "until": sanction.until}
            tell(self.localUser(sanction.key or ""), "muted", news)
            self._watchExpiry()

    def _watchExpiry(self, lifted: Iterable[Sanction] = ()) -> None:
        """Tells those whose last mute has been lifted or has run out, and waits for the next to run out."""
        since, now = self._expiredUpTo, self.world.clock.now()
        self._expiredUpTo = now
        mutes = [each for each in self.sanctions.byId.values() if each.kind == "mute"]
        ended = [each for each in lifted if each.kind == "mute" and each.end > since]
        targets = {target for each in (*ended, *(m for m in mutes if since < m.end <= now)) for target in each.targets}
        for user in self.localUsers() if targets else ():
            if targets.intersection(_targetsOf(user.key, user.role, user.session.address)) and not self.muteOf(user):
                tell(user, "unmuted", {})
        self.close()
        if (end := min((each.end for each in mutes if each.end > now), default=math.inf)) < math.inf:
            self._expiry = self.world.clock.callLater(min(end - now, _LONGEST_TIMER), self._watchExpiry)

    def _expelBanned(self) -> None:
        for user in self.localUsers() if self.sanctions.byId else ():
            if (ban := self._against("ban", user.key, user.role, user.session.address)) is not None:
                self.zone.logins.disconnect(user, "banned", _explain(ban))

    async def lift(self, id: str) -> list[Sanction]:
        """Lifts all of its kind on that person. Gives those of others that still cover its address."""
        if (sanction := self.sanctions.byId.get(id)) is None:
            raise Refusal("noSuchSanction", "There is no such ban or mute.")
        # This one goes last, so that it can be lifted again if the store fails halfway.
        lifted = [*self._onSamePerson(sanction), sanction]
        for each in lifted:
            await self._remove(each)
            log.info("Zone %r: %s is lifted", self.zone.name, each.id)
        remaining = {other.id: other for each in lifted for other in self.sanctions.overlapping(each)}
        return [
            each
            for each in remaining.values()
            if self.sanctions.isInForce(each) and not (sanction.isOnAccount and each.guestsOnly)
        ]

    async def _remove(self, sanction: Sanction) -> None:
        await self.sanctions.remove(sanction)
        self._watchExpiry(lifted=[sanction])
        self.zone.otherNodes.broadcast(self._liftedElsewhere, sanction.id)

    @remote("SharedEnforcer.liftedElsewhere")
    def _liftedElsewhere(self, id: str) -> None:
        if (sanction := self.sanctions.byId.get(id)) is not None:
            self.sanctions.forget(sanction)
            self._watchExpiry(lifted=[sanction])

    def inForce(self) -> Iterable[Sanction]:
        return filter(self.sanctions.isInForce, self.sanctions.byId.values())

    def page(self, after: str | None) -> dict[str, Any]:
        found, following = pageAfter(self.inForce(), after)
        return {"sanctions": [each.describe() for each in found], "next": following}

    def _checkReason(self, reason: str) -> None:
        if reason:
            checkText(reason, self.world.limits)

    def kick(self, user: User, reason: str, by: str) -> None:
        self._checkReason(reason)
        log.info("Zone %r: kick of %r by %r: %r", self.zone.name, user.name, by, reason)
        self.zone.logins.disconnect(user, "kicked", f"A moderator has disconnected you. {reason}".strip())


def _targetsOf(key: str | None, role: Role, address: str) -> tuple[str | None, ...]:
    # Staff may share an address with an offender, as everybody does behind a proxy.
    network = None if role in ("moderator", "admin") else networkOf(address)
    return key, network, guestsAt(network) if network and role == "guest" else None


def pageAfter(sanctions: Iterable[Sanction], after: str | None) -> tuple[list[Sanction], str | None]:
    """A page in the order of ids, and the `after` of the next."""
    later = (each for each in sanctions if each.id > (after or ""))
    found = heapq.nsmallest(_PAGE + 1, later, key=lambda each: each.id)
    return found[:_PAGE], found[_PAGE - 1].id if len(found) > _PAGE else None


def _explain(sanction: Sanction) -> str:
    state = "banned" if sanction.kind == "ban" else "muted"
    until = "" if sanction.until is None else time.strftime(" until %Y-%m-%d %H:%M UTC", time.gmtime(sanction.until))
    return f"You are {state}{until}. {sanction.reason}".strip()
