from ...core.requests import Request, RoomRef


class Kick(Request):
    """Disconnects a user, who may log in again. The answer is null.

    It needs a moderator, and a user of a lower role. Refused with `notAllowed` or `noSuchUser`.
    """

    name: str
    reason: str = ""


class SanctionRequest(Request):
    name: str
    reason: str = ""
    seconds: float | None = None
    """How long it lasts. Without it, for ever."""
    byAddress: bool = False
    """Also covers the user's address. The user must be online."""


class Ban(SanctionRequest):
    """Disconnects a user and keeps them out of the zone. The answer is the sanction, as in `getSanctions`.

    It needs a moderator, and a user of a lower role. Refused with `notAllowed`, `noSuchUser`, or `notRegistered` for a
    guest without `byAddress`.
    """


class Mute(SanctionRequest):
    """Stops a user from writing to others. The answer is the sanction, as in `getSanctions`.

    It needs a moderator, and a user of a lower role. Refused with `notAllowed` or `noSuchUser`.
    """


class GetSanctions(Request):
    """Lists the bans and mutes in force, for a moderator. The answer has up to 100 `sanctions`, and `next`.

    Each has `id`, `kind` (`ban` or `mute`), `name`, `byAddress`, `guestsOnly` (whether it spares the accounts at that
    address), `reason`, `by`, `since` and `until` (seconds since 1970, or null). Refused with `notAllowed`.
    """

    after: str | None = None
    """The `next` of the page before."""


class LiftSanction(Request):
    """Ends a ban or a mute, and all others of its kind on that person. The answer is null.

    It needs a moderator. Refused with `notAllowed` or `noSuchSanction`.
    """

    id: str


class Announce(Request):
    """Sends an `announcement` to the zone, or to one of `name`, `room` and `everywhere`. The answer is null.

    It needs a moderator. Refused with `notAllowed`, `noSuchUser` or `noSuchRoom`.
    """

    text: str
    name: str | int | None = None
    """A name or a user's id."""
    room: RoomRef | None = None
    everywhere: bool = False
    """Every zone but those of other realms. It needs an admin."""
