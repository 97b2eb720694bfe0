"""Runs the API's routes on other nodes."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Generic, TypeVar

import attrs
import msgspec

from ..cluster.errors import unavailable
from ..cluster.membership.messenger import remote
from ..cluster.membership.node import Node
from ..core.refusal import Refusal
from .endpoints import Caller, endpointsOf

Answer = TypeVar("Answer")

READ_TIMEOUT = 1
"""Seconds. An answer to a GET goes without a node that takes longer."""
_FAILURES = ("unavailable", "busy", "internalError")


@attrs.frozen
class Answers(Generic[Answer]):
    byNode: dict[str, Answer]
    missing: list[str]


class Relay:
    def __init__(self, node: Node, routes: Iterable[object]) -> None:
        self.node = node
        self._endpoints = {each.name: (owner, each) for owner, each in endpointsOf(routes)}
        self.node.messenger.serve(self)

    async def run(self, node: str, route: str, caller: Caller, arguments: dict[str, Any]) -> Any:
        """`arguments` have been checked, and the caller is an admin."""
        if node == self.node.id:
            owner, endpoint = self._endpoints[route]
            return await endpoint.run(owner, caller, arguments)
        result, details = await self.node.messenger.ask(node, self.runHere, route, caller.name, arguments)
        caller.details |= details
        return msgspec.json.decode(zlib.decompress(result))

    @remote("Relay.runHere")
    async def runHere(self, route: str, admin: str, arguments: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
        """Gives the result, and what the route has for the audit log."""
        if route not in self._endpoints:
            raise unavailable()
        if self.node.me.state == "starting" and self._endpoints[route][1].methods != ["GET"]:
            raise Refusal("unavailable", "That node is still starting. Try again.")
        result = await self.run(self.node.id, route, caller := Caller("", "", admin), arguments)
        # Redis drops a subscriber for whom too much is waiting, and all nodes answer at once.
        return zlib.compress(msgspec.json.encode(result), 1), caller.details

    async def runEverywhere(
        self, route: str, caller: Caller, arguments: dict[str, Any], timeout: float | None = READ_TIMEOUT
    ) -> Answers[Any]:
        return await self.gather(lambda node: self.run(node, route, caller, arguments), timeout)

    async def gather(
        self,
        ask: Callable[[str], Awaitable[Answer]],
        timeout: float | None = READ_TIMEOUT,
        nodes: Iterable[str] | None = None,
    ) -> Answers[Answer]:
        """Gives the answers of `nodes`, by default all, in the order of their ids. Refuses only if none answers.

        A node that refuses, as one without that zone does, has nothing to add, and is not missing.
        """

        async def attempt(node: str) -> Answer | Refusal:
            try:
                async with asyncio.timeout(None if node == self.node.id else timeout):
                    return await ask(node)
            except TimeoutError:
                return unavailable()
            except Refusal as refusal:
                return refusal

        nodes = sorted([self.node.id, *self.node.peers] if nodes is None else nodes)
        outcomes = dict(zip(nodes, await asyncio.gather(*map(attempt, nodes)), strict=True))
        refusals = {node: each for node, each in outcomes.items() if isinstance(each, Refusal)}
        missing = [node for node, refusal in refusals.items() if refusal.code in _FAILURES]
        answers = {node: each for node, each in outcomes.items() if not isinstance(each, Refusal)}
        if not answers and len(missing) < len(refusals):
            refusal = next(each for each in refusals.values() if each.code not in _FAILURES)
            # A node that is missing may have what the others lack.
            raise unavailable() if missing and refusal.code == "noSuchUser" else refusal
        return Answers(answers, missing)
