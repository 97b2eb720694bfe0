"""`self.api.matchmaking`."""

from collections.abc import Awaitable, Mapping
from typing import Any

from ...core.model import Room, User
from ..api import FeatureApi
from .games import Games
from .invitations import Invitations
from .lists import GameLists
from .queues import Queues
from .quick import QuickJoins
from .requests import CreateGame


class MatchmakingApi(FeatureApi[Queues]):
    """Ways into the games of the zone's `matchmaking` section."""

    _part = Queues

    def quickJoin(self, user: User, game: str, where: Mapping[str, Any] | None = None) -> Room:
        """Seats the user in the game's oldest open room, or in a new one, and gives that room."""
        self._calls.act("quickJoin", user.key, game)
        return self._features.need(QuickJoins).seat(user, game, where or {})

    def createGame(
        self,
        user: User,
        game: str,
        *,
        isListed: bool = False,
        where: Mapping[str, Any] | None = None,
        maxPlayers: int | None = None,
        asSpectator: bool = False,
        leave: bool = True,
    ) -> Room:
        """Makes a room of the game within the user's quotas, seats the user as its owner, and gives the room."""
        self._calls.act("createGame", user.key, game)
        request = CreateGame(game, isListed, dict(where or {}), maxPlayers, asSpectator)
        return self._features.need(Games).create(user, request, leave)

    def getGames(self, game: str) -> Awaitable[list[dict[str, Any]]]:
        """Gives the list that clients get from `getGames`."""
        return self._calls.read("matchmaking.getGames", self._features.need(GameLists).read, game)

    def enterQueue(self, user: User, game: str, rating: float | None = None) -> Awaitable[None]:
        """Queues the user with their party, by their stored rating or by this one. A user is in one queue at a time."""
        rating = None if rating is None else float(rating)
        return self._calls.start("queues.enterQueue", self._feature.enter, user, game, rating)

    def leaveQueue(self, user: User) -> None:
        """Takes the user out of the queue."""
        self._feature.leave(user, "left")

    def invite(self, sender: User, recipient: User, room: Room) -> None:
        """Sends an invitation to a room."""
        self._calls.act("invite", sender.key, recipient.key)
        self._features.need(Invitations).send(sender, recipient, room)
