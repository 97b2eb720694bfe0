"""How a zone reaches the users and rooms that are not on this server. A zone looks among its own first."""

from collections.abc import Awaitable, Mapping
from typing import Any, NoReturn, Protocol

from ..core.admission import Asker
from ..core.events import PrivateMessage
from ..core.messages.chat import Params
from ..core.messages.notices import CoreEvent
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.requests import JoinRoom
from .inputs import Done


class Locator(Protocol):
    async def findUser(self, nameOrId: str | int, /) -> User | None:
        """Gives a proxy, who can be sent messages and disconnected."""

    async def findRoom(self, nameOrId: str | int, /) -> Room:
        """Gives a copy, or refuses."""

    async def addRooms(
        self, local: list[Room], where: Mapping[str, Any], group: str | None, hasSpace: bool, limit: int, /
    ) -> list[Room]:
        """Completes the result of a search of this server's rooms."""

    async def join(self, user: User, request: JoinRoom, asker: Asker, /) -> dict[str, Any]:
        """Gives the room's description once a seat is held. The user moves when their request ends."""

    async def redirect(self, user: User, roomId: int, /) -> NoReturn:
        """Ends the handler of the user's request, which then runs again where the room is."""

    def call(self, roomId: int, method: str, arguments: bytes, done: Done, /) -> None: ...

    def tellByKey(self, key: str, name: str, data: Any, /) -> None: ...

    def announce(self, notice: CoreEvent, room: Room | None, /) -> None:
        """To a room that `findRoom` has given, or to everybody in the zone who is not here."""

    def forwardPrivate(self, message: PrivateMessage, params: Params, /) -> Awaitable[None] | None:
        """None if the recipient is here."""

    def checkOpening(self) -> None:
        """Refuses if new rooms should be made on another server."""


class LocalLocator:
    """For a single server: what is not here does not exist."""

    def _noSuchRoom(self, *arguments: object) -> NoReturn:
        raise Refusal("noSuchRoom", "There is no such room.")

    def _nothing(self, *arguments: object) -> None:
        return None

    async def findUser(self, nameOrId: str | int) -> None:
        return None

    async def findRoom(self, *arguments: object) -> NoReturn:
        self._noSuchRoom()

    async def addRooms(self, local: list[Room], *query: object) -> list[Room]:
        return local

    join = redirect = findRoom
    call = _noSuchRoom
    tellByKey = announce = forwardPrivate = checkOpening = _nothing
