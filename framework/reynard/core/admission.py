"""What keeps a user out of a room, and outlasts their logout: wrong passwords and kicks."""

import hmac
from collections import OrderedDict
from collections.abc import Hashable
from typing import Literal, NamedTuple

from .indexes import UserIndex
from .limits.addresses import networkOf
from .limits.attempts import AttemptCounts
from .limits.share import isExempt
from .model import Room, User
from .names import foldName
from .refusal import Refusal
from .world import World

Asker = Literal["client", "invited", "matchmaking", "server"]
"""Who has asked for a user to enter a room. It decides which checks apply."""

_MAX_KICKS = 100_000


def isRunBy(room: Room, user: User) -> bool:
    return user.key == room.ownerKey or user.hasRole("moderator")


def wouldMeetAbsent(room: Room, newcomers: int = 1) -> bool:
    """Whether they would find everybody away, or would complete a game in which somebody is."""
    areAway = [user.isAway for user in room._seats if not (user.isBot or room.isSpectator(user))]
    return any(areAway) and (all(areAway) or room._placesTaken + newcomers >= room.maxUsers)


def meetsCondition(user: User, room: Room, asSpectator: bool = False) -> bool:
    if room._condition is None or user.key == room.ownerKey or room._keepsSeatFor(user.key):
        return True
    return room._condition.admits(user, asSpectator)


def checkCondition(user: User, room: Room, asSpectator: bool) -> None:
    if not meetsCondition(user, room, asSpectator):
        raise Refusal("notEligible", "You do not meet the conditions of this game.")


def _checkPassword(room: Room, password: str | None) -> None:
    if room.password is not None and not hmac.compare_digest(room.password.encode(), (password or "").encode()):
        raise Refusal("wrongPassword", f"That is not the password of {room.name}.")


class PasswordGuesses:
    def __init__(self, world: World) -> None:
        self._world = world
        self._counts = AttemptCounts(world)

    def check(self, user: User, room: Room, password: str | None) -> None:
        # Giving none is no guess. Nor is the room's own string, which the server passes for those whom it lets in.
        if room.password is None or not password or password is room.password:
            _checkPassword(room, password)
            return
        limit, network = self._world.limits.maxFailedLogins, networkOf(user.session.address)
        # Tight for one guesser, and loose enough that one cannot easily lock out a class, or everybody.
        budgets: dict[Hashable, int] = {
            (room.id, network, foldName(user.name)): limit,
            (room.id, network): 10 * limit,
            network: 20 * limit,
            room.id: 100 * limit,
        }
        for what, budget in budgets.items():
            self._counts.check(what, budget)
        try:
            _checkPassword(room, password)
        except Refusal:
            for what in budgets:
                self._counts.add(what)
            raise


class _Kick(NamedTuple):
    until: float
    lastUserId: int


class Kicks:
    """A guest can come back as another, so a kick also covers the guests who log in later from that address."""

    def __init__(self, world: World, users: UserIndex) -> None:
        self._world = world
        self._users = users
        self._kicks: OrderedDict[tuple[int, Hashable], _Kick] = OrderedDict()

    def add(self, user: User, room: Room, seconds: float) -> None:
        kicks, now = self._kicks, self._world.clock.monotonic()
        while kicks and (len(kicks) >= _MAX_KICKS or next(iter(kicks.values())).until <= now):
            kicks.popitem(last=False)
        for mark in (user.key, *_originsOf(user)):
            earlier = kicks.pop((room.id, mark), None)
            # Somebody whom the earlier kick covers must not be let in by this one.
            lastUserId = earlier.lastUserId if earlier and earlier.until > now else self._world.userIds.last
            kicks[room.id, mark] = _Kick(now + seconds, lastUserId)

    def secondsLeft(self, user: User, room: Room) -> float:
        """For how long the user is kept out. 0 if they are not."""
        if not self._kicks or user.key in room._reserved:
            return 0
        now = self._world.clock.monotonic()
        ends = [own.until] if (own := self._kicks.get((room.id, user.key))) else []
        for origin in _originsOf(user) if user.role == "guest" and user.key != room.ownerKey else ():
            kick = self._kicks.get((room.id, origin))
            # Ids tell the order of logins only on one node.
            if kick and not (user.id <= kick.lastUserId and self._users.byKey.get(user.key) is user):
                ends.append(kick.until)
        return max(0, max(ends, default=now) - now)

    def check(self, user: User, room: Room) -> None:
        if left := self.secondsLeft(user, room):
            raise Refusal(
                "roomLocked", f"{room.name} is closed to you after a kick. Try again in {int(left) + 1} seconds."
            )


def _originsOf(user: User) -> tuple[Hashable, ...]:
    network = networkOf(user.session.address)
    # A local proxy may speak for everybody, so its address says nothing.
    return (("name", foldName(user.name)), user.session) if isExempt(network) else (("network", network),)
