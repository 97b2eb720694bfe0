"""A job that counts its runs, and a route that needs a login."""

import asyncio

from reynard import HttpRequest, ZoneExtension, daily, route


class Almanac(ZoneExtension):
    @daily("00:00")
    async def count(self) -> None:
        await self.api.store.put(f"run/{self.api.random.random()}", True)
        await asyncio.sleep(0.2)

    @route("runs", methods=["POST"], login=True)
    async def runs(self, request: HttpRequest, echo: str) -> list[object]:
        return [request.caller.name, echo, len(await self.api.store.list("run/"))]
