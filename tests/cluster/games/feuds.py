"""A feature that keeps users apart, and tells every node so."""

import attrs

from reynard import User
from reynard.features import Feature, FeaturePlugin, OptionalSection, Request, answers, remote


@attrs.frozen
class FeudOptions(OptionalSection):
    pass


class Shun(Request):
    key: str


class Shunned(Request):
    pass


class Sulk(Request):
    pass


class Feuds(Feature[FeudOptions]):
    name = "feuds"

    def __init__(self, zone, options):
        super().__init__(zone, options)
        self._feuds, self._grudges = [], {}

    def packUser(self, user: User) -> int | None:
        return self._grudges.get(user)

    def unpackUser(self, user: User, data: int) -> None:
        self._grudges[user] = data

    @answers(Sulk)
    def sulk(self, user: User, request: Sulk) -> tuple[int, str]:
        self._grudges[user] = self._grudges.get(user, 0) + 1
        return self._grudges[user], self.zone.otherNodes.id

    def hasBlocked(self, key: str, otherKey: str) -> bool:
        return (key, otherKey) in self._feuds

    @remote("Feuds.begin")
    def begin(self, key: str, otherKey: str) -> None:
        self._feuds.append((key, otherKey))

    @remote("Feuds.latest")
    def latest(self, key: str, count: int = 1) -> list[str]:
        return [other for each, other in self._feuds if each == key][-count:]

    @answers(Shun)
    def shun(self, user: User, request: Shun) -> None:
        self.begin(user.key, request.key)
        self.zone.otherNodes.broadcast(self.begin, user.key, request.key)

    @answers(Shunned)
    async def shunned(self, user: User, request: Shunned) -> list[list[str]]:
        """As every node knows it, asked for with a default and with keywords."""
        nodes = self.zone.otherNodes
        return [
            found
            for node in (nodes.id, *nodes.ready())
            for found in (
                await nodes.ask(node, self.latest, user.key),
                await nodes.ask(node, self.latest, count=2, key=user.key),
            )
        ]


plugin = FeaturePlugin(options=FeudOptions, parts=[Feuds])
