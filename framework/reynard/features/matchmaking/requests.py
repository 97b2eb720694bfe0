from typing import Any

from msgspec import field

from ...core.requests import Request, RoomRequest
from ..feature import SeatRequest


class QuickJoin(SeatRequest):
    """Joins the game's oldest open room, or makes one. The answer is the room.

    That may be a room of this game in which the user is playing already, unless its match is over. Refused with
    `noSuchGame`, `tooManyRooms`, or `badRequest` for a `where` that the game does not offer.
    """

    game: str
    where: dict[str, Any] = field(default_factory=dict)
    """Room variables and their values, from the game's `choices`. A new room gets them as the server's."""
    displayName: str | None = None


class CreateGame(SeatRequest):
    """Makes a room of the game, and seats the caller as its owner. The answer is the room, with its `code` if unlisted.

    The same request again within two seconds gives the same room. Refused with `noSuchGame`, `tooManyRooms` past a
    quota, or `notAllowed` unless the game has `allowCreateGame`.
    """

    game: str
    isListed: bool = False
    where: dict[str, Any] = field(default_factory=dict)
    """Room variables and their values, from the game's `choices`. A new room gets them as the server's."""
    maxPlayers: int | None = None
    """Makes the room smaller than the game's `players`."""
    asSpectator: bool = False
    """For a host's screen, which takes no player's seat."""
    displayName: str | None = None


class GetGames(Request):
    """Lists up to 50 of the game's listed rooms that somebody is in, from all nodes, the open ones first.

    The answer has `games`: rooms, each also with `isOpen`, `where`, and `players` that have `name` and `isBot`. Its
    `mayCreate` says whether clients may send `createGame` for this game. Refused with `noSuchGame`.
    """

    game: str
    watch: bool | None = None
    """True subscribes to `gamesChanged`, which comes at most twice a second. False ends that."""


class EnterQueue(Request):
    """Starts a search for opponents of similar rating, for the user and their party. The answer is null.

    Each gets `queueEntered`, and later `queueLeft`. Refused with `noSuchGame`, `notLeader`, `partyTooLarge` or
    `partyChanged`.
    """

    game: str


class GetQueue(Request):
    """Asks about one's search. The answer has `game` and the `seconds` waited so far, or is null if there is none."""


class LeaveQueue(Request):
    """Ends one's search, and that of one's party. The answer is null."""


class Invite(RoomRequest):
    """Invites a user to a room that the sender is in. The answer is the invitation: `id`, `user`, `room` and `seconds`.

    Refused with `noSuchUser`, `alreadyInRoom`, `alreadyInvited`, `tooManyInvitations`, `muted` or `flooding`. Anybody
    but the owner of a locked room gets `roomLocked`.
    """

    name: str


class AnswerInvitation(SeatRequest):
    """Accepts or declines an invitation. The answer is the room that has been joined, or null.

    Refused with `noSuchInvitation` if it has ended, or as `joinRoom` is.
    """

    id: int
    accept: bool
    asSpectator: bool = False


class ChangeRoom(RoomRequest):
    """Locks, unlocks or resizes a room. The answer is the room.

    Anybody but its owner, or a moderator inside, is refused with `notAllowed`.
    """

    isLocked: bool | None = None
    maxUsers: int | None = None
    maxSpectators: int | None = None


class KickFromRoom(RoomRequest):
    """Puts somebody out of a room, and keeps them out for `kickDuration`. The answer is null.

    Anybody but its owner, or a moderator inside, is refused with `notAllowed`. A name that is not in the room gets
    `noSuchUser`.
    """

    name: str
