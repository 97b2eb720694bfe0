"""Keeps seats, on the node of their room, for the players whom a queue sends."""

from collections import Counter
from collections.abc import Sequence

from ...core import events
from ...core.admission import meetsCondition, wouldMeetAbsent
from ...core.clock import Cancellable
from ...core.model import Room
from ...core.refusal import Refusal
from ..feature import Feature, FeatureZone
from ..nodes import remote
from .games import Games
from .options import GameOptions, MatchOptions
from .teams import balance, placesOf

_HOLD_SECONDS = 30


def teamsFor(game: GameOptions, parties: Sequence[Sequence[tuple[str, float]]]) -> dict[str, int]:
    """By user key, given each party's keys and ratings."""
    if game.teams is None:
        return {}
    ratings = [[rating for _, rating in party] for party in parties]
    chosen = balance(ratings, max(sum(map(len, parties)), game.leastSize), game.teams)
    return {key: team for party, team in zip(parties, chosen, strict=True) for key, _ in party}


class Seating(Feature[MatchOptions]):
    name = "queueSeating"

    def __init__(self, zone: FeatureZone, options: MatchOptions) -> None:
        super().__init__(zone, options)
        self._held: dict[tuple[Room, str], Cancellable] = {}
        """Seats that are reserved only until their player comes."""

    def close(self) -> None:
        for room, key in list(self._held):
            self._letGo(room, key)

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserJoin) and (event.room, event.user.key) in self._held:
            self._letGo(event.room, event.user.key)

    def _hold(self, room: Room, key: str) -> None:
        self.zone.rooms.reserve(room, key)
        self._held[room, key] = self.world.clock.callLater(_HOLD_SECONDS, self._letGo, room, key)

    def _letGo(self, room: Room, key: str) -> None:
        self._held.pop((room, key)).cancel()
        if not room.isDestroyed:
            self.zone.rooms.unreserve(room, key)

    def open(self, game: str, keys: list[str], teams: dict[str, int]) -> Room:
        room = self.zone.features.need(Games).open(game)
        room._teams = teams
        for key in keys:
            if self.options.game(game).rules:
                self._hold(room, key)
            else:
                # No match says when it is under way, so no stranger is ever put in the place of a player who leaves.
                self.zone.rooms.reserve(room, key)
        return room

    def hasPlaces(self, room: Room, count: int) -> bool:
        # Without a match to say so, the place that a player has left may be one in a game that is under way.
        isUnstarted = room.matchPhase is not None or room in self.zone.features.need(Games).neverLeft
        hasSpace = room.isOpen and room._placesTaken + count <= room.maxUsers
        return isUnstarted and hasSpace and not wouldMeetAbsent(room, count)

    @remote("QueueSeating.claim")
    async def claim(self, roomId: int, userIds: list[int]) -> int:
        """Holds seats in an open room for one player or a party, or refuses."""
        zone, users = self.zone, [await self.locateUser(id) for id in userIds]
        room, hasBlocked = zone.rooms.find(roomId), zone.features.hasBlocked
        zone.checkSeating(room)
        if (
            not self.hasPlaces(room, len(users))
            or any(user in room or user.key in room._reserved for user in users)
            or any(zone.rooms.kicks.secondsLeft(user, room) or not meetsCondition(user, room) for user in users)
            or any(hasBlocked(player.key, user.key) for player in room.players for user in users)
        ):
            raise Refusal("roomFull", "That room has no place for them.")
        if (count := self.options.game(room.group).teams) is not None:
            teams = {key: team for key, team in room._teams.items() if key in room._reserved}
            teams |= {seat["key"]: seat["team"] for seat in (room._match or {}).get("seats", ())}
            sizes, places = Counter(teams.values()), dict(enumerate(placesOf(room.maxUsers, count), 1))
            team = max(places, key=lambda each: places[each] - sizes[each])
            if sizes[team] + len(users) > places[team]:
                raise Refusal("roomFull", "No team has a place for them.")
            room._teams = teams | {user.key: team for user in users}
        for user in users:
            self._hold(room, user.key)
        return room.id
