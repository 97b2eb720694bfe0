"""Argon2, off the loop and a few at a time, and the count of failed logins."""

import os
import sys
import unicodedata
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from ...core.limits.addresses import networkOf
from ...core.limits.attempts import AttemptCounts
from ...core.names import foldName
from ...core.refusal import Refusal
from ...core.world import World
from .fairqueue import FairQueue

MAX_PASSWORD_LENGTH = 256
# Gives hashing about a sixth of a core that is busy.
_NICENESS = 7


class Cost(NamedTuple):
    passes: int = 2
    kibibytes: int = 19 * 1024


def checkNewPassword(password: str, minLength: int) -> None:
    if not minLength <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Refusal("badPassword", f"A password must have from {minLength} to {MAX_PASSWORD_LENGTH} characters.")


def hashPassword(password: str, cost: Cost) -> str:
    # Not imported until a zone needs it.
    from argon2 import PasswordHasher

    return PasswordHasher(cost.passes, cost.kibibytes, parallelism=1).hash(_normalized(password))


def _matches(password: str, passwordHash: str) -> bool:
    from argon2 import PasswordHasher
    from argon2.exceptions import VerifyMismatchError

    try:
        return PasswordHasher().verify(passwordHash, _normalized(password))
    except VerifyMismatchError:
        return False


def _normalized(password: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


def _atLowPriority(work: Callable[[], Any]) -> Any:
    """On a core that it shares with the event loop, hashing would make every move take twice as long."""

    def run() -> Any:
        # Only on Linux has a thread a priority of its own. It cannot be raised again, so the thread is not reused.
        if sys.platform == "linux":
            os.nice(_NICENESS)
        return work()

    with ThreadPoolExecutor(1, "reynard-hash") as thread:
        return thread.submit(run).result()


class LoginAttempts(AttemptCounts):
    """Failed logins, and registrations."""

    def _budgets(self, realm: str, name: str, address: str) -> dict[Hashable, int]:
        """Tight for one guesser, and loose enough that a stranger cannot easily lock an account or an office out."""
        limit, network, who = self._world.limits.maxFailedLogins, networkOf(address), (realm, foldName(name))
        return {(who, network): limit, who: 10 * limit, network: 20 * limit} if name else {network: 20 * limit}

    def checkGuess(self, realm: str, name: str, address: str) -> None:
        for what, limit in self._budgets(realm, name, address).items():
            self.check(what, limit)

    def guessedWrong(self, realm: str, name: str, address: str) -> None:
        for what in self._budgets(realm, name, address):
            self.add(what)

    def guessedRight(self, realm: str, name: str, address: str) -> None:
        self._counts.pop(next(iter(self._budgets(realm, name, address))), None)


class Passwords:
    """One for the whole server."""

    def __init__(self, world: World, inThread: Callable[[Callable[[], Any]], Awaitable[Any]], cost: Cost) -> None:
        self.attempts = LoginAttempts(world)
        self._inThread = inThread
        self._cost = cost
        self._queue = FairQueue(world)

    async def hash(self, password: str, checkWanted: Callable[[], None], address: str = "") -> str:
        return str(await self._run(partial(hashPassword, password, self._cost), checkWanted, address))

    async def verify(
        self, password: str, passwordHash: str, checkWanted: Callable[[], None], address: str = ""
    ) -> bool:
        isShort = len(password) <= MAX_PASSWORD_LENGTH
        return isShort and bool(await self._run(partial(_matches, password, passwordHash), checkWanted, address))

    async def _run(self, work: Callable[[], Any], checkWanted: Callable[[], None], address: str) -> Any:
        """`checkWanted` runs when a thread is free, so that guesses sent all at once are throttled like others."""
        async with self._queue.take(networkOf(address)):
            checkWanted()
            return await self._inThread(partial(_atLowPriority, work))
