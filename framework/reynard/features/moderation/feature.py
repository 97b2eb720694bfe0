"""Applies a zone's limits on speech, and answers its moderators."""

from typing import Any, Literal

import attrs

from ...core import events
from ...core.messages.chat import checkText
from ...core.messages.descriptions import describeUser
from ...core.messages.notices import CoreEvent
from ...core.model import User, deliver
from ...core.refusal import Refusal
from ...core.roles import ROLES, Role
from ...interfaces import OptionalSection
from ..accounts.feature import Accounts
from ..feature import Feature, FeatureZone, answers, requireRole
from ..nodes import remote
from . import requests
from .enforcer import Enforcer
from .flood import FloodOptions, MessageRates, Speaker, Usage
from .sanctions import Kind
from .texts import mapTexts
from .words import WordFilter


@attrs.frozen(kw_only=True)
class ModerationOptions(OptionalSection):
    """A word filter, a flood limit, and moderators who kick, mute and ban."""

    words: list[str] = attrs.Factory(list)
    """Forbidden words. Each matches a whole word, whatever its case and accents. With `*` at either end, it also
    matches inside longer ones."""
    onBadWord: Literal["mask", "refuse"] = "mask"
    """`mask` puts asterisks in the text, and `refuse` stops the request. A name or a key is always refused."""
    flood: FloodOptions = attrs.Factory(FloodOptions)
    """The limit on chat messages, invitations and friend requests."""
    filter: WordFilter = attrs.field(init=False, default=attrs.Factory(lambda self: WordFilter(self.words), True))


class Moderation(Feature[ModerationOptions]):
    name = "moderation"

    def __init__(self, zone: FeatureZone, options: ModerationOptions) -> None:
        super().__init__(zone, options)
        self._rates = MessageRates()
        self.enforcer = zone.features.need(Enforcer)

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            speaker = Speaker.of(event.user)
            # So that logging in again on another node is no way round the flood limit.
            if usage := self._rates.usageOf(speaker, self.world.clock.monotonic(), self.options.flood):
                self.zone.otherNodes.broadcast(self._leftElsewhere, speaker, usage)
            self._rates.left(speaker, self.world.userIds.last)

    @remote("SharedModeration.leftElsewhere")
    def _leftElsewhere(self, speaker: Speaker, usage: Usage) -> None:
        self._rates.leftElsewhere(speaker, usage, self.world.clock.monotonic(), self.options.flood)

    def checkName(self, name: str) -> None:
        if len(name) <= 4 * self.world.limits.maxNameLength and self.options.filter.mask(name) != name:
            raise Refusal("badName", "That name is not allowed here.")

    def checkSpeech(self, user: User) -> None:
        flood = self.options.flood
        offences = self._rates.offencesAfter(Speaker.of(user), self.world.clock.monotonic(), flood)
        if offences > flood.warnings:
            self.zone.logins.disconnect(user, "flooding", "You have been disconnected for sending too much.")
        if offences:
            raise Refusal(
                "flooding", f"Slow down, or you will be disconnected. Warning {offences} of {flood.warnings}."
            )

    def filtered(self, value: Any) -> Any:
        words = self.options.filter
        if not words:
            return value

        def refuse(text: str) -> None:
            if words.mask(text) != text:
                raise _badWords()

        # A key cannot be masked, since two might become one.
        masked = mapTexts(value, words.mask, refuse)
        if masked is not value and self.options.onBadWord == "refuse":
            raise _badWords()
        return masked

    @answers(requests.Kick)
    async def _kick(self, user: User, request: requests.Kick) -> None:
        requireRole(user, "moderator")
        target = await self.locateUser(request.name)
        checkOutranks(user, target.role)
        self.enforcer.kick(target, request.reason, user.name)

    @answers(requests.Ban)
    async def _ban(self, user: User, request: requests.Ban) -> dict[str, Any]:
        return await self._sanction("ban", user, request)

    @answers(requests.Mute)
    async def _mute(self, user: User, request: requests.Mute) -> dict[str, Any]:
        return await self._sanction("mute", user, request)

    async def _sanction(self, kind: Kind, user: User, request: requests.SanctionRequest) -> dict[str, Any]:
        requireRole(user, "moderator")
        target = await self.enforcer.targetNamed(request.name, request.byAddress)
        checkOutranks(user, target.role)
        return await self.enforcer.impose(kind, target, request.reason, request.seconds, user.name)

    @answers(requests.GetSanctions)
    def _getSanctions(self, user: User, request: requests.GetSanctions) -> dict[str, Any]:
        requireRole(user, "moderator")
        return self.enforcer.page(request.after)

    @answers(requests.LiftSanction)
    async def _liftSanction(self, user: User, request: requests.LiftSanction) -> None:
        requireRole(user, "moderator")
        sanction, accounts = self.enforcer.sanctions.byId.get(request.id), self.zone.features.get(Accounts)
        if sanction and accounts and (account := await accounts.repository.byKey(sanction.key or "")) is not None:
            checkOutranks(user, account.role)
        await self.enforcer.lift(request.id)

    @answers(requests.Announce)
    async def _announce(self, user: User, request: requests.Announce) -> None:
        requireRole(user, "admin" if request.everywhere else "moderator")
        if (request.name is not None) + (request.room is not None) + request.everywhere > 1:
            raise Refusal("badRequest", "Give only one of name, room and everywhere.")
        notice = announcement(checkText(request.text, self.world.limits), user)
        if request.name is not None:
            deliver(notice, (await self.locateUser(request.name),))
        elif request.room is not None:
            room = self.zone.rooms.findFor(user, request.room) or await self.zone.remoteRooms.find(request.room, user)
            self.zone.announce(notice, room)
        else:
            for zone in self.zone.runtime.zones.values() if request.everywhere else (self.zone,):
                if _realmOf(zone) in (None, _realmOf(self.zone)):
                    zone.announce(notice)


def announcement(text: str, sender: User | None) -> CoreEvent:
    return CoreEvent("announcement", None, {"user": describeUser(sender) if sender else None, "text": text})


def _badWords() -> Refusal:
    return Refusal("badWords", "That holds a word that is not allowed here.")


def _realmOf(zone: FeatureZone) -> str | None:
    accounts = zone.features.get(Accounts)
    return accounts.options.realm if accounts else None


def checkOutranks(user: User, role: Role) -> None:
    if ROLES.index(role) >= ROLES.index(user.role):
        raise Refusal("notAllowed", "You can do that only to somebody of a lower role.")
