"""What players are shown. Everything that is not here stays on the server."""

from typing import Any

from reynard import Room

from . import motion, rules
from .building import DOOR_SPOTS, Building
from .maps import Map

MAX_LISTED = 50


def viewOf(building: Building, match: rules.Match, seat: int) -> dict[str, Any]:
    spy = match.spies[seat]
    assert spy.chamber is not None
    chamber = building[spy.chamber]
    return {
        "id": match.id,
        "startedAt": match.startedAt,
        "names": [each.name for each in match.spies],
        "seat": seat,
        "items": spy.items,
        "tools": spy.tools,
        "tool": spy.tool,
        "chamber": spy.chamber,
        "openDoors": [side for side, door in chamber.doors.items() if door.id in match.openDoors],
        "hasCloud": spy.chamber in match.clouds,
        "spies": {
            other: {"run": each.run, "health": each.health}
            for other, each in enumerate(match.spies)
            if each.chamber == spy.chamber
        },
        "myBombs": [index for index, piece in enumerate(chamber.furniture) if match.bombs.get(piece.id) == seat],
        "myTraps": [side for side, door in chamber.doors.items() if match.traps.get(door.id) == seat],
        "hasMyGas": seat in match.canisters.get(spy.chamber, ()),
    }


def listOf(games: list[Room]) -> list[dict[str, Any]]:
    """A game between two matches is open too."""
    return [
        {
            "id": room.id,
            "map": room.group,
            "players": [user.name for user in room.players],
            "maxPlayers": room.maxUsers,
            "isStarted": room.matchPhase == "playing",
        }
        for room in sorted(games, key=lambda room: (room.matchPhase == "playing", room.isFull))[:MAX_LISTED]
    ]


def summaryOf(map: Map) -> dict[str, Any]:
    return {"name": map.name, "floors": len(map.floors), "chambers": len(map.building), "items": map.items}


def layoutOf(map: Map) -> dict[str, Any]:
    """All that is public and never changes, so that it travels once."""
    return {
        "name": map.name,
        "items": rules.ITEMS[: map.items],
        "width": motion.WIDTH,
        "depth": motion.DEPTH,
        "speed": motion.SPEED,
        "reach": rules.REACH,
        "hitReach": rules.HIT_REACH,
        "hitSeconds": rules.HIT_SECONDS,
        "health": rules.HEALTH,
        "doorSpots": DOOR_SPOTS,
        "chambers": {
            number: {
                "style": chamber.style,
                "doors": {side: door.leadsTo for side, door in chamber.doors.items()},
                "furniture": [{"kind": piece.kind, "spot": piece.spot} for piece in chamber.furniture],
            }
            for number, chamber in map.building.items()
        },
    }
