"""Imposes and applies bans and mutes. Every zone has this, since the admin console works in every zone."""

import heapq
import logging
import time
from typing import Any

import attrs

from ...core import events
from ...core.addresses import networkOf
from ...core.chat import checkText
from ...core.refusal import Refusal
from ...core.user import Role, User, isAccountKey
from ..feature import Feature, Home, present, tell
from .sanctions import Kind, Sanction, Sanctions

log = logging.getLogger("reynard.moderation")

_PAGE = 100


@attrs.frozen
class Target:
    name: str | None = None
    key: str | None = None
    role: Role = "guest"
    address: str | None = None


class Enforcer(Feature[None]):
    def __init__(self, zone: Home, options: None) -> None:
        super().__init__(zone, options)
        self.sanctions = Sanctions(self.world, self.records("sanctions"))
        self._isLoaded = False

    async def load(self) -> None:
        if not self._isLoaded:
            await self.sanctions.load()
            self._isLoaded = True
            self._expelBanned()

    def hear(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self.sanctions.guestLeft(event.user.key)

    def _against(self, kind: Kind, key: str | None, role: Role, address: str) -> Sanction | None:
        if not self.sanctions.byId:
            return None
        # Staff may share an address with an offender, as everybody does behind a proxy.
        return self.sanctions.find(kind, key, None if role in ("moderator", "admin") else networkOf(address))

    def checkEntry(self, key: str | None, role: Role, address: str) -> None:
        if not self._isLoaded:
            raise Refusal("storeUnavailable", "The zone cannot check its bans yet. Try again in a moment.")
        if (ban := self._against("ban", key, role, address)) is not None:
            raise Refusal("banned", _explain(ban))

    def checkMuted(self, user: User) -> None:
        if (mute := self._against("mute", user.key, user.role, user.session.address)) is not None:
            raise Refusal("muted", _explain(mute))

    async def targetNamed(self, name: str, byAddress: bool) -> Target:
        accounts = self.zone.features.accounts
        found = await (self.zone.locateUser if byAddress else self.locateUnlessAccount)(name)
        if found is not None or byAddress or accounts is None:
            user = present(found)
            return Target(user.name, user.key, user.role, user.session.address if byAddress else None)
        account = await accounts.require(name)
        return Target(account.name, account.key, account.role)

    async def impose(
        self, kind: Kind, target: Target, reason: str, seconds: float | None, by: str | None
    ) -> dict[str, Any]:
        self._checkReason(reason)
        if seconds is not None and not 0 < seconds <= 10**10:
            raise Refusal("badRequest", "seconds must be above zero, and at most 10000000000.")
        network = None if target.address is None else networkOf(target.address)
        if network == "":
            raise Refusal("badRequest", "That is not an IP address, or that user has none.")
        if kind == "ban" and network is None and not isAccountKey(target.key or ""):
            raise Refusal("notRegistered", f"{target.name} has no account, so only a ban by address would hold.")
        now = self.world.clock.now()
        id, until = self.world.entropy(8).hex(), None if seconds is None else now + seconds
        sanction = Sanction(id, kind, target.name, target.key, network, reason, by, now, until)
        await self.sanctions.add(sanction)
        log.info("Zone %r: %s %s of %r by %r: %r", self.zone.name, kind, id, target.name, by, reason)
        self._imposed(sanction)
        return sanction.describe()

    def _imposed(self, sanction: Sanction) -> None:
        if sanction.kind == "ban":
            self._expelBanned()
        else:
            news = {"reason": sanction.reason, "until": sanction.until}
            tell(self.listenerFor(sanction.key or ""), "muted", news)

    def _expelBanned(self) -> None:
        for user in self.listeners() if self.sanctions.byId else ():
            if (ban := self._against("ban", user.key, user.role, user.session.address)) is not None:
                self.zone.logins.disconnect(user, "banned", _explain(ban))

    async def lift(self, id: str) -> None:
        if id not in self.sanctions.byId:
            raise Refusal("noSuchSanction", "There is no such ban or mute.")
        await self.sanctions.remove(self.sanctions.byId[id])
        log.info("Zone %r: %s is lifted", self.zone.name, id)

    def page(self, after: str | None) -> dict[str, Any]:
        later = (each for id, each in self.sanctions.byId.items() if id > (after or ""))
        found = heapq.nsmallest(_PAGE + 1, filter(self.sanctions.isInForce, later), key=lambda each: each.id)
        following = found[_PAGE - 1].id if len(found) > _PAGE else None
        return {"sanctions": [each.describe() for each in found[:_PAGE]], "next": following}

    def _checkReason(self, reason: str) -> None:
        if reason:
            checkText(reason, self.world.limits)

    def kick(self, user: User, reason: str, by: str) -> None:
        self._checkReason(reason)
        log.info("Zone %r: kick of %r by %r: %r", self.zone.name, user.name, by, reason)
        self.zone.logins.disconnect(user, "kicked", f"A moderator has disconnected you. {reason}".strip())


def _explain(sanction: Sanction) -> str:
    state = "banned" if sanction.kind == "ban" else "muted"
    until = "" if sanction.until is None else time.strftime(" until %Y-%m-%d %H:%M UTC", time.gmtime(sanction.until))
    return f"You are {state}{until}. {sanction.reason}".strip()
