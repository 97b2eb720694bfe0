"""Runs each route on the nodes that it concerns, and merges their answers. One that is not here needs no other node."""

from collections.abc import Mapping
from functools import partial
from operator import itemgetter
from typing import Any

from ..app.server import Server
from ..cluster.directory.summaries import RemoteRoom
from ..cluster.directory.users import nodeOf
from ..cluster.errors import unavailable
from ..core.refusal import Refusal
from ..features.accounts.feature import locateUnlessAccount
from .clusterrecordings import ClusterRecordings
from .clusterstatus import ClusterStatus
from .endpoints import Caller, ClusterHandler, zoneNamed
from .recordings import RecordingRoutes
from .relay import Answers, Relay
from .server import ServerRoutes

Arguments = dict[str, Any]

_MAX_ERRORS = 100
_SUMMED = ("calls", "failures", "seconds", "overruns")
_ALL_HANDLERS = 100_000


def _rowsOf(answers: Answers[Any], name: str) -> list[dict[str, Any]]:
    return [row | {"node": node} for node, answer in answers.byNode.items() for row in answer[name]]


class ClusterRoutes:
    def __init__(self, server: Server, relay: Relay, status: ServerRoutes, recordings: RecordingRoutes) -> None:
        self._server, self._node, self._relay = server, relay.node, relay
        allRecordings = ClusterRecordings(relay, recordings)
        self.handlers: Mapping[str, ClusterHandler] = {
            "status": ClusterStatus(server, relay, status).status,
            "recordings": allRecordings.page,
            "download": allRecordings.download,
            "users": partial(self._page, "users"),
            "rooms": partial(self._page, "rooms"),
            "zones": self._zones,
            "errors": self._errors,
            "handlers": self._handlers,
            "room": partial(self._atRoom, "room"),
            "closeRoom": partial(self._atRoom, "closeRoom"),
            "createRoom": self._createRoom,
            "kick": self._kick,
            "impose": self._impose,
            "announce": self._announce,
            "reload": self._reload,
        }

    async def _page(self, route: str, caller: Caller, arguments: Arguments) -> Any:
        """Lists node after node. Their totals show which nodes hold the page, so a late page costs no more."""
        offset, limit = arguments["offset"], arguments["limit"]
        first = await self._relay.runEverywhere(route, caller, arguments | {"offset": 0, "limit": 0})
        parts, total = {}, 0
        for node, answer in first.byNode.items():
            start, end = max(0, offset - total), min(answer["total"], offset + limit - total)
            if start < end:
                parts[node] = arguments | {"offset": start, "limit": end - start}
            total += answer["total"]
        pages = await self._relay.gather(lambda node: self._relay.run(node, route, caller, parts[node]), nodes=parts)
        return {route: _rowsOf(pages, route), "total": total, "missing": sorted(first.missing + pages.missing)}

    async def _zones(self, caller: Caller, arguments: Arguments) -> Any:
        answers = await self._relay.runEverywhere("zones", caller, arguments)
        parts: dict[str, list[dict[str, Any]]] = {}
        for answer in answers.byNode.values():
            for zone in answer["zones"]:
                parts.setdefault(zone["name"], []).append(zone)
        zones = [
            rows[0]
            | {name: sum(row[name] for row in rows) for name in ("userCount", "maxUsers", "roomCount")}
            | {"codeVersion": ", ".join(sorted({row["codeVersion"] for row in rows}))}
            | {"isListed": any(row["isListed"] for row in rows)}
            for rows in parts.values()
        ]
        return {"zones": zones, "nodes": list(answers.byNode), "missing": answers.missing}

    async def _errors(self, caller: Caller, arguments: Arguments) -> Any:
        answers = await self._relay.runEverywhere("errors", caller, arguments)
        errors = sorted(_rowsOf(answers, "errors"), key=itemgetter("time"), reverse=True)
        return {"errors": errors[:_MAX_ERRORS], "missing": answers.missing}

    async def _handlers(self, caller: Caller, arguments: Arguments) -> Any:
        """Sums each handler's figures, and names the node of its longest run."""
        answers = await self._relay.runEverywhere("handlers", caller, {"limit": _ALL_HANDLERS})
        handlers: dict[tuple[str, str, str], dict[str, Any]] = {}
        for row in sorted(_rowsOf(answers, "handlers"), key=itemgetter("longest"), reverse=True):
            slowest = handlers.setdefault((row["zone"], row["extension"], row["handler"]), row)
            if slowest is not row:
                # A node that has yet to be upgraded may lack a figure.
                slowest |= {name: slowest.get(name, 0) + row.get(name, 0) for name in _SUMMED}
        return {"handlers": list(handlers.values())[: arguments["limit"]], "missing": answers.missing}

    async def _runAt(self, node: str, route: str, caller: Caller, arguments: Arguments) -> Any:
        caller.details["node"] = node
        result = await self._relay.run(node, route, caller, arguments)
        return result and result | {"node": node}

    async def _atRoom(self, route: str, caller: Caller, arguments: Arguments) -> Any:
        room = await zoneNamed(self._server, arguments["zone"]).locateRoom(arguments["room"])
        node = room.summary.node if isinstance(room, RemoteRoom) else self._node.id
        return await self._runAt(node, route, caller, arguments)

    async def _createRoom(self, caller: Caller, arguments: Arguments) -> Any:
        """One node is asked, once. After a timeout the room may exist, so no other is tried."""
        own, node = self._node, arguments["node"]
        if node is None:
            peer = own.placeForOneMore() if own.me.state == "draining" else None
            node = peer.id if peer else own.id
        elif node != own.id and node not in own.peers:
            raise Refusal("noSuchNode", "There is no such node.")
        return await self._runAt(node, "createRoom", caller, arguments | {"node": None})

    async def _kick(self, caller: Caller, arguments: Arguments) -> None:
        user = await zoneNamed(self._server, arguments["zone"]).locateUser(arguments["user"])
        if user is not None:
            await self._runAt(nodeOf(user) or self._node.id, "kick", caller, arguments)
        # Bots are not in the directory. At most one node has that id.
        elif not (await self._relay.runEverywhere("kick", caller, arguments, timeout=None)).byNode:
            raise unavailable()

    async def _impose(self, caller: Caller, arguments: Arguments) -> Any:
        """A guest's own node knows their latest address, which the directory may not."""
        zone, user = zoneNamed(self._server, arguments["zone"]), None
        if arguments["kind"] == "ban" and arguments["name"] is not None and arguments["address"] is None:
            user = await locateUnlessAccount(zone, arguments["name"])
        return await self._relay.run((user and nodeOf(user)) or self._node.id, "impose", caller, arguments)

    async def _announce(self, caller: Caller, arguments: Arguments) -> Any:
        if arguments["room"] is not None and arguments["zone"] is not None:
            return await self._atRoom("announce", caller, arguments)
        answers = await self._relay.runEverywhere("announce", caller, arguments, timeout=None)
        if answers.missing:
            caller.outcome, caller.details["missing"] = "partial", answers.missing
        return {"recipients": sum(each["recipients"] for each in answers.byNode.values()), "missing": answers.missing}

    async def _reload(self, caller: Caller, arguments: Arguments) -> Any:
        answers = await self._relay.runEverywhere("reload", caller, arguments, timeout=None)
        nodes = [outcome | {"node": node} for node, outcome in answers.byNode.items()]
        done, count = sum(each["isReloaded"] for each in nodes), len(nodes) + len(answers.missing)
        outcomes = [each["outcome"] for each in nodes]
        message = f"Reloaded {done} of {count} {'node' if count == 1 else 'nodes'}"
        message += f", {outcomes.count('partial')} of them in part." if "partial" in outcomes else "."
        # A node that has not answered may have reloaded.
        caller.outcome = outcomes[0] if len(set(outcomes)) == 1 and not answers.missing else "partial"
        causes = dict.fromkeys(each["message"] for each in nodes if each["outcome"] != "ok")
        caller.details = {"message": " ".join([message, *causes])}
        caller.details |= {"missing": answers.missing} if answers.missing else {}
        return {
            "outcome": caller.outcome,
            "isReloaded": done == count,
            "message": message,
            "time": self._server.runtime.world.clock.now(),
            "nodes": nodes,
            "missing": answers.missing,
        }
