"""Applies a zone's sanctions and limits on speech, and answers its moderators."""

import heapq
import logging
import time
from collections.abc import Iterable
from typing import Any, Literal

import attrs

from ...core import events, requests
from ...core.addresses import networkOf
from ...core.chat import checkText
from ...core.notices import CoreEvent
from ...core.refusal import Refusal
from ...core.user import ROLES, Role, User, deliver, describeUser, isAccountKey
from ..feature import Feature, Home, Switch, answers, requireRole, tell
from .flood import FloodOptions, Paces
from .sanctions import Kind, Sanction, Sanctions
from .words import WordFilter

log = logging.getLogger("reynard.moderation")

_PAGE = 100


@attrs.frozen(kw_only=True)
class ModerationOptions(Switch):
    words: list[str] = attrs.Factory(list)
    onBadWord: Literal["mask", "refuse"] = "mask"
    flood: FloodOptions = attrs.Factory(FloodOptions)
    filter: WordFilter = attrs.field(init=False, default=attrs.Factory(lambda self: WordFilter(self.words), True))


@attrs.frozen
class Target:
    name: str | None = None
    key: str | None = None
    role: Role = "guest"
    address: str | None = None


class Moderation(Feature[ModerationOptions]):
    def __init__(self, zone: Home, options: ModerationOptions) -> None:
        super().__init__(zone, options)
        self._sanctions = Sanctions(self.world, self.records("sanctions"))
        self._paces = Paces()
        self._isLoaded = False

    async def load(self) -> None:
        if not self._isLoaded:
            await self._sanctions.load()
            self._isLoaded = True
            self._expelBanned()

    def hear(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self._sanctions.guestLeft(event.user.key)

    def _against(self, kind: Kind, key: str | None, role: Role, address: str) -> Sanction | None:
        # Staff may share an address with an offender, as everybody does behind a proxy.
        return self._sanctions.find(kind, key, None if role in ("moderator", "admin") else networkOf(address))

    def checkEntry(self, key: str | None, role: Role, address: str) -> None:
        if not self._isLoaded:
            raise Refusal("storeUnavailable", "The zone cannot check its bans yet. Try again in a moment.")
        if (ban := self._against("ban", key, role, address)) is not None:
            raise Refusal("banned", _explain(ban))

    def checkName(self, name: str) -> None:
        if len(name) <= 4 * self.world.limits.maxNameLength and self.options.filter.mask(name) != name:
            raise Refusal("badName", "That name is not allowed here.")

    def checkSpeech(self, user: User) -> None:
        """For anything by which a user gets another's attention."""
        if (mute := self._against("mute", user.key, user.role, user.session.address)) is not None:
            raise Refusal("muted", _explain(mute))
        flood = self.options.flood
        offences = self._paces.offencesAfter(
            user.session if user.role == "guest" else user.key, self.world.clock.now(), flood
        )
        if offences > flood.warnings:
            self.zone.logins.disconnect(user, "flooding", "You have been disconnected for sending too much.")
        if offences:
            raise Refusal(
                "flooding", f"Slow down, or you will be disconnected. Warning {offences} of {flood.warnings}."
            )

    def screenChat(self, user: User, text: str) -> str:
        self.checkSpeech(user)
        masked = self.options.filter.mask(text)
        if masked != text and self.options.onBadWord == "refuse":
            raise Refusal("badWords", "That message holds a word that is not allowed here.")
        return masked

    async def targetNamed(self, name: str, byAddress: bool) -> Target:
        accounts = self.zone.features.accounts
        if byAddress or accounts is None or self.zone.public.findUser(name) is not None:
            user = self.findUser(name)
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
        await self._sanctions.add(sanction)
        log.info("Zone %r: %s %s of %r by %r: %r", self.zone.name, kind, id, target.name, by, reason)
        if kind == "ban":
            self._expelBanned()
        else:
            tell(self.zone.public.userByKey(target.key or ""), "muted", {"reason": reason, "until": until})
        return sanction.describe()

    def _expelBanned(self) -> None:
        for user in self.zone.public.users if self._sanctions.byId else ():
            if (ban := self._against("ban", user.key, user.role, user.session.address)) is not None:
                self.zone.logins.disconnect(user, "banned", _explain(ban))

    async def lift(self, id: str) -> None:
        if id not in self._sanctions.byId:
            raise Refusal("noSuchSanction", "There is no such ban or mute.")
        await self._sanctions.remove(self._sanctions.byId[id])
        log.info("Zone %r: %s is lifted", self.zone.name, id)

    def page(self, after: str | None) -> dict[str, Any]:
        later = (each for id, each in self._sanctions.byId.items() if id > (after or ""))
        found = heapq.nsmallest(_PAGE + 1, filter(self._sanctions.isInForce, later), key=lambda each: each.id)
        following = found[_PAGE - 1].id if len(found) > _PAGE else None
        return {"sanctions": [each.describe() for each in found[:_PAGE]], "next": following}

    def _checkReason(self, reason: str) -> None:
        if reason:
            checkText(reason, self.world.limits)

    @answers(requests.Kick)
    def _kick(self, user: User, request: requests.Kick) -> None:
        requireRole(user, "moderator")
        target = self.findUser(request.name)
        _checkOutranks(user, target.role)
        self._checkReason(request.reason)
        log.info("Zone %r: kick of %r by %r: %r", self.zone.name, target.name, user.name, request.reason)
        self.zone.logins.disconnect(target, "kicked", f"A moderator has disconnected you. {request.reason}".strip())

    @answers(requests.Ban)
    async def _ban(self, user: User, request: requests.Ban) -> dict[str, Any]:
        return await self._sanction("ban", user, request)

    @answers(requests.Mute)
    async def _mute(self, user: User, request: requests.Mute) -> dict[str, Any]:
        return await self._sanction("mute", user, request)

    async def _sanction(self, kind: Kind, user: User, request: requests.SanctionRequest) -> dict[str, Any]:
        requireRole(user, "moderator")
        target = await self.targetNamed(request.name, request.byAddress)
        _checkOutranks(user, target.role)
        return await self.impose(kind, target, request.reason, request.seconds, user.name)

    @answers(requests.GetSanctions)
    def _getSanctions(self, user: User, request: requests.GetSanctions) -> dict[str, Any]:
        requireRole(user, "moderator")
        return self.page(request.after)

    @answers(requests.LiftSanction)
    async def _liftSanction(self, user: User, request: requests.LiftSanction) -> None:
        requireRole(user, "moderator")
        sanction, accounts = self._sanctions.byId.get(request.id), self.zone.features.accounts
        if sanction and accounts and (account := await accounts.book.byKey(sanction.key or "")) is not None:
            _checkOutranks(user, account.role)
        await self.lift(request.id)

    @answers(requests.Announce)
    def _announce(self, user: User, request: requests.Announce) -> None:
        requireRole(user, "admin" if request.everywhere else "moderator")
        if (request.name is not None) + (request.room is not None) + request.everywhere > 1:
            raise Refusal("badRequest", "Give only one of name, room and everywhere.")
        recipients: Iterable[User] = self.zone.public.users
        if request.name is not None:
            recipients = (self.findUser(request.name),)
        elif request.room is not None:
            recipients = self.zone.rooms.find(request.room).users
        elif request.everywhere:
            realms = (None, _realmOf(self.zone))
            zones = [zone for zone in self.zone.runtime.everyZone() if _realmOf(zone) in realms]
            recipients = [each for zone in zones for each in zone.public.users]
        deliver(announcement(checkText(request.text, self.world.limits), user), recipients)


def announcement(text: str, sender: User | None) -> CoreEvent:
    return CoreEvent("announcement", None, {"user": describeUser(sender) if sender else None, "text": text})


def _realmOf(zone: Home) -> str | None:
    return zone.features.accounts.options.realm if zone.features.accounts else None


def _checkOutranks(user: User, role: Role) -> None:
    if ROLES.index(role) >= ROLES.index(user.role):
        raise Refusal("notAllowed", "You can do that only to somebody of a lower role.")


def _explain(sanction: Sanction) -> str:
    state = "banned" if sanction.kind == "ban" else "muted"
    until = "" if sanction.until is None else time.strftime(" until %Y-%m-%d %H:%M UTC", time.gmtime(sanction.until))
    return f"You are {state}{until}. {sanction.reason}".strip()
