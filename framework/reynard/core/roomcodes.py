"""The codes of unlisted rooms, and the limits on guessing them."""

import re
from collections.abc import Callable, Hashable

from .limits.addresses import networkOf, providerBlockOf
from .limits.attempts import AttemptCounts
from .model import Room, User
from .refusal import Refusal
from .world import World

# Without I, L and O, which are taken for digits. Six of these make 148 million codes.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"
_LENGTH = 6
_CODE = re.compile(f"[{_LETTERS}]{{{_LENGTH}}}")
_SEPARATORS = re.compile(r"[\s-]")
# In multiples of `maxWrongCodes`.
_PER_ADDRESS, _IN_TOTAL, _WHILE_THROTTLED = 10, 100, 100
_TRIES_WHILE_THROTTLED = 2


def makeCode(entropy: Callable[[int], bytes]) -> str:
    number = int.from_bytes(entropy(8))
    return "".join(_LETTERS[number // len(_LETTERS) ** place % len(_LETTERS)] for place in range(_LENGTH))


def readCode(typed: str) -> str | None:
    """Ignores case, spaces and hyphens. None for what cannot be a code."""
    code = _SEPARATORS.sub("", typed[: 4 * _LENGTH]).upper()
    return code if len(typed) <= 4 * _LENGTH and _CODE.fullmatch(code) else None


def wrongCode() -> Refusal:
    return Refusal("noSuchRoom", "There is no room with that code.")


class CodeGuesses:
    """Counts wrong codes for each user, each address and the zone.

    A limit must refuse right codes too, or it would not stop guessing. So that a guesser cannot use that to lock
    others out, the zone's limit only tightens those of addresses, and an address that is over its limit still reaches
    the rooms that have somebody from that address inside. That allowance has a limit too, since a guest can log in
    anew for each try.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._counts = AttemptCounts(world)

    def checkUser(self, user: User) -> None:
        """Before the look-up, whose duration would tell a right code from a wrong one."""
        counts, limit, address = self._counts, self._world.limits.maxWrongCodes, user.session.address
        counts.check(("user", user.key), limit)
        try:
            self._checkAddress(networkOf(address), block := providerBlockOf(address))
        except Refusal:
            counts.check(("user", user.key), _TRIES_WHILE_THROTTLED)
            counts.check(("throttled", block), _WHILE_THROTTLED * limit)

    def judge(self, user: User, room: Room | None) -> Room:
        """Gives the room that a code has led to, or refuses. After the look-up, so that parallel guesses all count."""
        counts, address = self._counts, user.session.address
        network, block = networkOf(address), providerBlockOf(address)
        self.checkUser(user)
        try:
            self._checkAddress(network, block)
        except Refusal:
            if room is None or network not in room._networks:
                counts.add(("user", user.key))
                counts.add(("throttled", block))
                raise
        if room is None:
            counted: tuple[Hashable, ...] = ("user", user.key), ("network", network), ("block", block), "zone"
            for what in counted:
                counts.add(what)
            raise wrongCode()
        return room

    def _checkAddress(self, network: str, block: str) -> None:
        limit = self._world.limits.maxWrongCodes
        self._counts.check(("network", network), _PER_ADDRESS * limit)
        if self._counts.hasReached("zone", _IN_TOTAL * limit):
            self._counts.check(("block", block), limit)
