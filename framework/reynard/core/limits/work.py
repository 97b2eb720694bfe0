"""Charges a client for the time that it costs the event loop, and makes it wait once it has had its share."""

import math
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from time import perf_counter
from typing import Any

from .shares import Shares

currentPayer: ContextVar["Payer | None"] = ContextVar("currentPayer", default=None)
"""Tasks and timers inherit it, so it counts only while something is `open`."""

# Seconds of work that may be used at once. An address has little, since it may have hundreds of connections.
_BURST, _ADDRESS_BURST = 0.5, 0.005
# Anything longer is as likely a stall of the whole process.
_LONGEST = 0.5
# The rest of one slow handler is left to its own connection's account, so that the neighbours hardly wait for it.
_LONGEST_FOR_ADDRESS = 0.05
# One connection's system call at the end of the loop's turn, which no stopwatch around a handler sees.
_FLUSH_COST = 12e-6
_HOPELESS_SECONDS = 2
# What all the addresses that are waiting get of one turn of the loop, and the pauses after it.
_ROUND, _PAUSE, _LONGEST_PAUSE = 0.002, 0.001, 0.02


class Payer:
    """One connection."""

    __slots__ = ("_until", "open", "share", "shares")

    def __init__(self, shares: Shares, address: str) -> None:
        self.shares, self.share = shares, shares.of(address)
        self.open = 0
        """How many things are being done for it now."""
        self._until = -math.inf

    def run(self, function: Callable[[Any], Any], argument: Any) -> Any:
        shares = self.shares
        token = currentPayer.set(self)
        self.open += 1
        # Less what has been charged, so that the calls inside this one are not charged twice.
        began = perf_counter() + _FLUSH_COST * len(shares.unflushed) - shares.charged
        try:
            return function(argument)
        finally:
            currentPayer.reset(token)
            self.open -= 1
            self.charge(perf_counter() + _FLUSH_COST * len(shares.unflushed) - shares.charged - began)

    def charge(self, seconds: float) -> None:
        shares = self.shares
        if seconds <= 0.0 or not shares.isMetered:
            return
        shares.charged += seconds
        now, rate = shares.now(), shares.world.limits.maxWork
        earliest = now - _BURST / rate
        # Not `max` and `min`, which would double the time that this takes for every message.
        until = self._until if self._until > earliest else earliest
        self._until = until + (seconds if seconds < _LONGEST else _LONGEST) / rate
        if not (share := self.share).isExempt:
            rate = shares.world.limits.maxWorkPerAddress
            earliest = now - _ADDRESS_BURST / rate
            seconds = seconds if seconds < _LONGEST_FOR_ADDRESS else _LONGEST_FOR_ADDRESS
            share.workUntil = (share.workUntil if share.workUntil > earliest else earliest) + seconds / rate
            if share.waiting is not None:
                shares.restUntil = min(max(shares.restUntil, now - seconds) + 2 * seconds, now + _LONGEST_PAUSE)

    def mustWait(self, hasWaited: bool = False) -> bool:
        """One that has had its wait goes ahead of the others at its address."""
        now, share = self.shares.now(), self.share
        return self._until > now or share.workUntil > now or (share.waiting is not None and not hasWaited)

    @property
    def isHopeless(self) -> bool:
        """Whether its address is so far behind that a new connection would only add to that."""
        return self.share.workUntil > self.shares.world.clock.monotonic() + _HOPELESS_SECONDS

    def whenFree(self, action: Callable[[], object]) -> None:
        """Calls back later, in turn with the others at its address."""
        shares, share = self.shares, self.share
        clock = shares.world.clock
        if (wait := self._until - clock.monotonic()) > 0:
            shares.log.note("maxWork", "A client at %s was slowed down for maxWork", share.network or "loopback")
            clock.callLater(wait + 0.001, self.whenFree, action)
        elif share.isExempt:
            clock.callSoon(action)
        elif share.waiting is not None:
            share.waiting.append(action)
        else:
            if share.workUntil > clock.monotonic():
                shares.log.note(
                    "maxWorkPerAddress", "The clients at %s were slowed down for maxWorkPerAddress", share.network
                )
            share.waiting = deque([action])
            shares.waiting.append(share)
            if len(shares.waiting) == 1:
                clock.callLater(_PAUSE, _serve, shares)


def payerNow() -> Payer | None:
    payer = currentPayer.get()
    return payer if payer is not None and payer.open else None


def _serve(shares: Shares) -> None:
    """Takes the addresses in turn. Together they get half of the time, so that the other clients and the store's
    thread, which needs the interpreter too, find the loop idle.
    """
    clock, queue = shares.world.clock, shares.waiting
    end, skipped = clock.monotonic() + _ROUND, 0
    try:
        while skipped < len(queue) and shares.restUntil - _ROUND <= (now := clock.monotonic()) < end:
            share = queue[0]
            assert share.waiting is not None
            skipped = skipped + 1 if share.workUntil > now else 0
            try:
                if not skipped:
                    share.waiting.popleft()()
            finally:
                if share.waiting:
                    queue.rotate(-1)
                else:
                    queue.popleft().waiting = None
    finally:
        if queue:
            clock.callLater(_PAUSE, _serve, shares)
