"""Counts each user's recent messages, for the flood limit."""

import bisect
from collections import OrderedDict, deque
from typing import Annotated, NamedTuple, Self

import attrs
from msgspec import Meta

from ...core.limits.addresses import networkOf
from ...core.limits.options import Seconds
from ...core.model import User


@attrs.frozen(kw_only=True)
class FloodOptions:
    messages: Annotated[int, Meta(ge=1, le=10_000)] = 10
    """How many a user may send in `seconds`. Any more are refused with a warning."""
    seconds: Seconds = 5
    """The time in which `messages` are counted."""
    warnings: Annotated[int, Meta(ge=0)] = 3
    """The next warning after this many disconnects. They are forgotten after 12 times `seconds` without one."""


# Warnings are forgotten after so many of the limit's periods without one.
_PERIODS_TO_FORGIVE = 12
_MAX_LEFT_AT_ADDRESS = 1000


class Speaker(NamedTuple):
    key: str
    network: str | None
    """None for an account or a bot, whose key is enough."""
    id: int = 0

    @classmethod
    def of(cls, user: User) -> Self:
        return cls(
            user.key, networkOf(user.session.address) if user.role == "guest" and not user.isBot else None, user.id
        )


class Usage(NamedTuple):
    """A user's recent messages and warnings, in the form that is sent to other nodes."""

    ages: list[float]
    """Of the messages that still count."""
    offences: int


class _MessageRate:
    def __init__(self) -> None:
        self._times: deque[float] = deque()
        self.lastMessage = 0.0
        self.lastUserId = 0
        """The highest user id when its owner left. A user with an id up to that is somebody else."""
        self._offences = 0
        self._lastOffence = 0.0

    @classmethod
    def having(cls, usage: Usage, now: float) -> Self:
        rate = cls()
        rate._times.extend(now - age for age in usage.ages)
        rate._offences, rate._lastOffence, rate.lastMessage = usage.offences, now, now
        return rate

    def usage(self, now: float, options: FloodOptions) -> Usage:
        isRecent = now - self._lastOffence < _PERIODS_TO_FORGIVE * options.seconds
        ages = [now - time for time in self._times if time > now - options.seconds]
        return Usage(ages, self._offences if isRecent else 0)

    def offencesAfter(self, now: float, options: FloodOptions) -> int:
        """Notes a message. Gives 0 if it may pass, or else how many have been stopped lately, with this one."""
        self.lastMessage = now
        while self._times and self._times[0] <= now - options.seconds:
            self._times.popleft()
        if len(self._times) < options.messages:
            self._times.append(now)
            return 0
        isRecent = now - self._lastOffence < _PERIODS_TO_FORGIVE * options.seconds
        self._offences, self._lastOffence = self._offences + 1 if isRecent else 1, now
        return self._offences


class MessageRates:
    """How fast people have been talking. It outlasts a logout, or that would be a way round the limit.

    A guest comes back as another, so the rate of one who has left goes to the next newcomer who speaks from there.
    """

    def __init__(self) -> None:
        self._byKey: OrderedDict[str, _MessageRate] = OrderedDict()
        self._leftAt: OrderedDict[str, list[_MessageRate]] = OrderedDict()

    def offencesAfter(self, speaker: Speaker, now: float, options: FloodOptions) -> int:
        self._forgetOld(now, options)
        rate = self._byKey.pop(speaker.key, None) or self._inherit(speaker) or _MessageRate()
        self._byKey[speaker.key] = rate
        return rate.offencesAfter(now, options)

    def _inherit(self, speaker: Speaker) -> _MessageRate | None:
        if speaker.network is None or (rates := self._leftAt.get(speaker.network)) is None:
            return None
        if speaker.id <= rates[-1].lastUserId:
            return None
        if len(rates) == 1:
            del self._leftAt[speaker.network]
        return rates.pop()

    def left(self, speaker: Speaker, lastUserId: int = 0) -> None:
        if speaker.network is not None and (rate := self._byKey.pop(speaker.key, None)) is not None:
            rate.lastUserId, rates = lastUserId, self._leftAt.pop(speaker.network, [])
            # The latest to speak is last, and so is taken first and forgotten last.
            bisect.insort(rates, rate, key=lambda each: each.lastMessage)
            self._leftAt[speaker.network] = rates[-_MAX_LEFT_AT_ADDRESS:]

    def usageOf(self, speaker: Speaker, now: float, options: FloodOptions) -> Usage | None:
        """None if nothing counts against them now."""
        usage = rate.usage(now, options) if (rate := self._byKey.get(speaker.key)) else None
        return usage if usage and any(usage) else None

    def leftElsewhere(self, speaker: Speaker, usage: Usage, now: float, options: FloodOptions) -> None:
        self._forgetOld(now, options)
        self._byKey.pop(speaker.key, None)
        self._byKey[speaker.key] = _MessageRate.having(usage, now)
        self.left(speaker)

    def _forgetOld(self, now: float, options: FloodOptions) -> None:
        oldest = now - _PERIODS_TO_FORGIVE * options.seconds
        while self._byKey and next(iter(self._byKey.values())).lastMessage < oldest:
            self._byKey.popitem(last=False)
        while self._leftAt and next(iter(self._leftAt.values()))[-1].lastMessage < oldest:
            self._leftAt.popitem(last=False)
