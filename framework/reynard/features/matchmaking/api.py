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
    _part = Queues

    def quickJoin(self, user: User, game: str, where: Mapping[str, Any] | None = None) -> Room:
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
        self._calls.act("createGame", user.key, game)
        request = CreateGame(game, isListed, dict(where or {}), maxPlayers, asSpectator)
        return self._features.need(Games).create(user, request, leave)

    def getGames(self, game: str) -> Awaitable[list[dict[str, Any]]]:
        return self._calls.read("matchmaking.getGames", self._features.need(GameLists).read, game)

    def enterQueue(self, user: User, game: str, rating: float | None = None) -> Awaitable[None]:
        rating = None if rating is None else float(rating)
        return self._calls.start("queues.enterQueue", self._feature.enter, user, game, rating)

    def leaveQueue(self, user: User) -> None:
        self._feature.leave(user, "left")

    def invite(self, sender: User, recipient: User, room: Room) -> None:
        self._calls.act("invite", sender.key, recipient.key)
        self._features.need(Invitations).send(sender, recipient, room)
