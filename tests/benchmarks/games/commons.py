"""What the greedy clients make use of: a slow handler, a route, and an account with many friends."""

import asyncio
from typing import Any

from reynard import HttpRequest, LoginRequest, User, ZoneExtension, command, event, route


class Commons(ZoneExtension):
    @event
    async def loginRequest(self, request: LoginRequest) -> None:
        await self.api.loginUser(request.session, request.nick, externalId=request.params.get("member"))

    @command
    async def befriend(self, user: User, key: str) -> None:
        await self.api.friends.add(user.key, key)

    @command
    async def wait(self, user: User, ballast: Any = None) -> None:
        await asyncio.sleep(1)

    @route("count")
    async def count(self, request: HttpRequest) -> int:
        return await self.api.store.get("count", 0)
