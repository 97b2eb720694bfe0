"""Creating a game, quick join, and join or create. Each is a few requests, one after another."""

from collections.abc import Callable
from typing import Any

import msgspec

from ...core import requests
from ...core.model import User
from ...core.refusal import Refusal
from ...features.matchmaking import requests as matchmaking
from ...features.matchmaking.games import Games
from ...runtime.zone import RunningZone
from ...sessions.protocolrequest import ProtocolRequest
from ..interpreter import Failed
from ..smartfox import Data, Variable
from .client import Client
from .invitations import readInvitees, sendInvitations
from .parameters import read, readSettings
from .searches import FindSeat, FindUsers
from .shapes import Id
from .subjects import Game

_ATTEMPTS = 3
_JUST_TAKEN = ("noSuchRoom", "roomFull", "roomLocked", "matchUnderWay", "nameTaken")


class CreateGame(matchmaking.CreateGame, ProtocolRequest):
    terms: list[Any] | None = None

    def serve(self, zone: RunningZone, user: User) -> Data:
        if zone.features.get(Games) is None:
            raise Refusal("noSuchGame", "This zone has no game of that name.")
        room: Data = zone.features.handlerOf(self)(user, self)
        if self.terms is not None and (live := zone.public.findRoom(room["id"])) is not None:
            zone.rooms.setCondition(live, Game(self.terms))
        return room


def _createAndJoin(
    client: Client,
    settings: tuple[requests.CreateRoom, list[Variable]],
    leave: bool | int,
    failed: Failed,
    game: Game | None = None,
    joined: Callable[[Data], None] | None = None,
) -> None:
    request, variables = settings

    def opened(room: Data) -> None:
        # A durable room saves it with the join that follows.
        if (live := client.liveRoom(room["id"])) is not None:
            live._condition = game

    def join(room: Data) -> None:
        join = requests.JoinRoom(room["id"], request.password, leave=leave)
        client.submit(join, joined, client.refusing(Id.joinRoom, room["name"]))

    def refused(refusal: Refusal) -> None:
        # Only matchmaking makes the rooms of a game that the zone declares. It has no passwords.
        if refusal.code == "notAllowed" and request.password is None:
            where = {name: value for name, value, *_ in variables}
            client.submit(
                CreateGame(request.group, request.isListed, where, terms=game.terms if game else None),
                joined,
                lambda second: failed(refusal if second.code == "noSuchGame" else second),
            )
        else:
            failed(refusal)

    client.createRoom(request, variables, refused, join, opened)


def createGame(client: Client, parameters: Data) -> None:
    request, variables = readSettings(parameters, isGame=True)
    request = msgspec.structs.replace(request, isListed=read(parameters, "gip", bool, True))
    players, spectators = (read(parameters, key, list, []) for key in ("gpme", "gsme"))
    startsWith = read(parameters, "gmp", int, 2)
    game = Game([players, spectators, startsWith if read(parameters, "gns", bool, False) else None])
    names, groups = readInvitees(client, parameters, "ginp", int), read(parameters, "gsr", list[str], [])
    seconds, params = read(parameters, "gie", int, None), read(parameters, "ip", dict, None)
    leave, failed = read(parameters, "glr", bool, True), client.refusing(Id.createRoom, request.name)
    wanted = min(startsWith - 1, client.connection.world.limits.maxInvitations)

    def create(candidates: list[Data]) -> None:
        others = [user["name"] for user in candidates if user["id"] != client.userId and user["name"] not in names]
        invitees = names + others[: max(0, wanted - len(names))]

        def joined(room: Data) -> None:
            sendInvitations(client, invitees, room["id"], seconds, params)

        _createAndJoin(client, (request, variables), leave, failed, game, joined)

    if groups and not request.isListed and len(names) < wanted:
        # First, while the creator is still among them.
        client.submit(FindUsers(players, None, groups, wanted + 1, client.options.listUsers), create, failed)
    else:
        create([])


def _joinOr(
    client: Client,
    parameters: Data,
    onlyGames: bool,
    otherwise: Callable[[bool | int, Callable[[Failed], Failed]], object],
) -> None:
    """Searches again if somebody else has just taken the last place, or has just made the room."""
    groups, rooms = read(parameters, "gl", list[str], None), read(parameters, "rl", list[int], None)
    conditions, attempts = read(parameters, "me", list, []), iter(range(1, _ATTEMPTS))
    request = FindSeat(
        groups[0] if groups else "", groups=groups, rooms=rooms, expression=conditions, onlyGames=onlyGames
    )
    leave = client.roomToLeave(read(parameters, "tl", int, None))

    def retrying(failed: Failed) -> Failed:
        return lambda refusal: search() if refusal.code in _JUST_TAKEN and next(attempts, 0) else failed(refusal)

    def found(room: Data | None) -> None:
        if room is None:
            otherwise(leave, retrying)
        else:
            refused = retrying(client.refusing(Id.joinRoom, room["name"]))
            client.submit(requests.JoinRoom(room["id"], leave=leave), None, refused)

    def search() -> None:
        client.submit(request, found, client.refusing(Id.joinRoom))

    search()


def quickJoin(client: Client, parameters: Data) -> None:
    refusal = Refusal("noSuchRoom", "No game matches.")
    _joinOr(client, parameters, True, lambda leave, retrying: client.refusing(Id.quickJoin)(refusal))


def joinOrCreate(client: Client, parameters: Data) -> None:
    settings = readSettings(read(parameters, "rs", dict))
    failed = client.refusing(Id.createRoom, settings[0].name)
    _joinOr(
        client, parameters, False, lambda leave, retrying: _createAndJoin(client, settings, leave, retrying(failed))
    )
