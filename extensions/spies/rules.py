"""The rules of a match. They know nothing of users, rooms or timers."""

import math
from random import Random
from typing import Literal

import attrs

from reynard import Refusal

from .building import DOOR_SPOTS, OPPOSITE, Building, Chamber, Door, Piece, Side
from .motion import DEPTH, WIDTH, Point, Run, isOnFloor, standing

Tool = Literal["bomb", "trap", "gas"]

ITEMS = ("key", "passport", "plans", "cash", "film")
KIT: dict[Tool, int] = {"bomb": 2, "trap": 2, "gas": 1}
MAX_SPIES = 5
HEALTH = 4
REACH = 12
HIT_REACH = 16
HIT_SECONDS = 0.5
RESPAWN_SECONDS = 5
GAS_SECONDS = 6


@attrs.define
class Spy:
    key: str
    name: str
    chamber: int | None
    """None once the player has left."""
    run: Run
    health: int = HEALTH
    items: list[str] = attrs.Factory(list)
    tools: dict[Tool, int] = attrs.Factory(KIT.copy)
    tool: Tool | None = None
    nextHit: float = 0


@attrs.define
class Match:
    """Spies are named by their seat, which is their index in `spies`."""

    id: str
    startedAt: float
    items: list[str]
    spies: list[Spy]
    hidden: dict[int, list[str]]
    """By piece of furniture."""
    openDoors: set[int] = attrs.Factory(set)
    # Who set each one, by piece, by door and by chamber.
    bombs: dict[int, int] = attrs.Factory(dict)
    traps: dict[int, int] = attrs.Factory(dict)
    canisters: dict[int, list[int]] = attrs.Factory(dict)
    clouds: dict[int, int] = attrs.Factory(dict)
    """The seconds of gas that are left, by chamber."""
    winner: int | None = None


@attrs.frozen
class Noise:
    """Something that everybody in one chamber notices."""

    chamber: int
    kind: Literal["search", "bomb", "trap", "gas", "hit", "hurt", "death"]
    seat: int
    spot: Point


def begin(building: Building, itemCount: int, names: dict[str, str], now: float, random: Random) -> Match:
    """`names` are the players', by key."""
    items = list(ITEMS[:itemCount])
    pieces = random.sample([piece.id for chamber in building.values() for piece in chamber.furniture], itemCount)
    starts = random.sample(list(building), min(len(names), len(building)))
    spies = [
        Spy(key, name, starts[seat % len(starts)], standing(_landing(seat), now))
        for seat, (key, name) in enumerate(names.items())
    ]
    hidden = {piece: [item] for piece, item in zip(pieces, items, strict=True)}
    return Match(random.randbytes(12).hex(), now, items, spies, hidden)


def places(match: Match) -> dict[str, int]:
    """The winner, then those who stayed, then those who left."""
    return {
        spy.key: 1 if seat == match.winner else 3 if spy.chamber is None else 2 for seat, spy in enumerate(match.spies)
    }


def _landing(seat: int) -> Point:
    return WIDTH / 2 + 12 * ((seat + 2) % MAX_SPIES - 2), DEPTH / 2


@attrs.define
class Moment:
    """What can happen to a match at one time. A method that refuses has changed nothing."""

    building: Building
    match: Match
    now: float
    random: Random
    noises: list[Noise] = attrs.Factory(list)
    gassed: list[int] = attrs.Factory(list)
    """The chambers that are due to `breathe` a second from now."""

    def moveTo(self, seat: int, x: float, y: float) -> None:
        spy = self._living(seat)
        if not isOnFloor(x, y):
            raise Refusal("outOfBounds", "That is not on the floor.")
        spy.run = Run(*spy.run.at(self.now), x, y, self.now)

    def toggleDoor(self, seat: int, side: Side) -> None:
        door = self._doorInReach(seat, side)
        if door.id in self.match.openDoors:
            self.match.openDoors.remove(door.id)
        else:
            self._springs(self.match.traps, door.id, "trap", seat, DOOR_SPOTS[side])
            self.match.openDoors.add(door.id)

    def goDoor(self, seat: int, side: Side) -> None:
        door, spy = self._doorInReach(seat, side), self.match.spies[seat]
        if door.id not in self.match.openDoors:
            raise Refusal("doorClosed", "That door is closed.")
        if door.leadsTo is not None:
            self._enter(seat, door.leadsTo, DOOR_SPOTS[OPPOSITE[side]])
        elif len(spy.items) < len(self.match.items):
            raise Refusal("itemsMissing", "You cannot leave without all the items.")
        else:
            self.match.winner = seat

    def search(self, seat: int, index: int) -> list[str]:
        piece = self._pieceInReach(seat, index)
        if self._springs(self.match.bombs, piece.id, "bomb", seat, piece.spot):
            return []
        found = self.match.hidden.pop(piece.id, [])
        self.match.spies[seat].items += found
        self.noises.append(Noise(self._whereIs(seat), "search", seat, piece.spot))
        return found

    def chooseTool(self, seat: int, tool: Tool | None) -> None:
        spy = self._living(seat)
        if tool is not None and not spy.tools[tool]:
            raise Refusal("notHeld", f"You have no {tool} left.")
        spy.tool = tool

    def setTool(self, seat: int, index: int | None, side: Side | None) -> None:
        spy, match = self._living(seat), self.match
        if (tool := spy.tool) is None:
            raise Refusal("notHeld", "Choose a tool first.")
        if tool == "bomb" and index is not None and side is None:
            piece = self._pieceInReach(seat, index)
            if self._springs(match.bombs, piece.id, "bomb", seat, piece.spot):
                return
            match.bombs[piece.id] = seat
        elif tool == "trap" and side is not None and index is None:
            door = self._doorInReach(seat, side)
            if self._springs(match.traps, door.id, "trap", seat, DOOR_SPOTS[side]):
                match.openDoors.add(door.id)
                return
            match.openDoors.discard(door.id)
            match.traps[door.id] = seat
        elif tool == "gas" and side is None and index is None:
            if seat in match.canisters.get(self._whereIs(seat), ()):
                raise Refusal("alreadySet", "Your gas is in this chamber already.")
            match.canisters.setdefault(self._whereIs(seat), []).append(seat)
        else:
            raise Refusal("wrongPlace", "A bomb goes in furniture, a trap on a door, and gas in the chamber.")
        spy.tools[tool] -= 1
        spy.tool = None

    def hit(self, seat: int) -> None:
        spy, chamber = self._living(seat), self._whereIs(seat)
        if self.now < spy.nextHit:
            raise Refusal("tooSoon", "You are still recovering from your last blow.")
        here = spy.run.at(self.now)
        spots = {other: self.match.spies[other].run.at(self.now) for other in self._livingIn(chamber) if other != seat}
        victim = min(spots, key=lambda other: math.dist(here, spots[other]), default=None)
        if victim is None or math.dist(here, spots[victim]) > HIT_REACH:
            raise Refusal("outOfReach", "Nobody is within reach.")
        spy.nextHit = self.now + HIT_SECONDS
        self.noises.append(Noise(chamber, "hit", seat, spots[victim]))
        self._hurt(victim, 1)

    def breathe(self, chamber: int) -> None:
        for seat in self._livingIn(chamber):
            self._hurt(seat, 1)
        self.match.clouds[chamber] -= 1
        if self.match.clouds[chamber]:
            self.gassed.append(chamber)
        else:
            del self.match.clouds[chamber]

    def respawn(self, seat: int) -> None:
        spy = self.match.spies[seat]
        if spy.chamber is not None:
            spy.health, spy.tools = HEALTH, KIT.copy()
            self._enter(
                seat, self.random.choice([each for each in self.building if each != spy.chamber]), _landing(seat)
            )

    def leave(self, seat: int) -> None:
        self._dropItems(seat)
        self.match.spies[seat].chamber = None

    def _living(self, seat: int) -> Spy:
        if not (spy := self.match.spies[seat]).health:
            raise Refusal("dead", "You are dead for the moment.")
        return spy

    def _livingIn(self, chamber: int) -> list[int]:
        return [seat for seat, spy in enumerate(self.match.spies) if spy.chamber == chamber and spy.health]

    def _whereIs(self, seat: int) -> int:
        chamber = self.match.spies[seat].chamber
        assert chamber is not None
        return chamber

    def _chamberOf(self, seat: int) -> Chamber:
        return self.building[self._whereIs(seat)]

    def _checkReach(self, seat: int, spot: Point) -> None:
        if math.dist(self._living(seat).run.at(self.now), spot) > REACH:
            raise Refusal("outOfReach", "That is out of reach.")

    def _doorInReach(self, seat: int, side: Side) -> Door:
        if (door := self._chamberOf(seat).doors.get(side)) is None:
            raise Refusal("noSuchDoor", "There is no door there.")
        self._checkReach(seat, DOOR_SPOTS[side])
        return door

    def _pieceInReach(self, seat: int, index: int) -> Piece:
        furniture = self._chamberOf(seat).furniture
        if not 0 <= index < len(furniture):
            raise Refusal("noSuchFurniture", "There is no such piece of furniture.")
        self._checkReach(seat, furniture[index].spot)
        return furniture[index]

    def _springs(
        self, armed: dict[int, int], place: int, kind: Literal["bomb", "trap"], seat: int, spot: Point
    ) -> bool:
        """Each goes off once, so none can block the way for good."""
        if armed.pop(place, None) is None:
            return False
        self.noises.append(Noise(self._whereIs(seat), kind, seat, spot))
        self._hurt(seat, HEALTH)
        return True

    def _enter(self, seat: int, chamber: int, spot: Point) -> None:
        spy, match = self.match.spies[seat], self.match
        spy.chamber, spy.run = chamber, standing(spot, self.now)
        owners = match.canisters.get(chamber, [])
        if any(owner != seat for owner in owners):
            match.canisters[chamber] = [owner for owner in owners if owner == seat]
            if chamber not in match.clouds:
                self.gassed.append(chamber)
            match.clouds[chamber] = GAS_SECONDS
            self.noises.append(Noise(chamber, "gas", seat, spot))

    def _hurt(self, seat: int, damage: int) -> None:
        spy = self.match.spies[seat]
        spy.health, spot = max(spy.health - damage, 0), spy.run.at(self.now)
        self.noises.append(Noise(self._whereIs(seat), "hurt" if spy.health else "death", seat, spot))
        if not spy.health:
            spy.run, spy.tool = standing(spot, self.now), None
            self._dropItems(seat)

    def _dropItems(self, seat: int) -> None:
        spy, furniture = self.match.spies[seat], self._chamberOf(seat).furniture
        while spy.items:
            self.match.hidden.setdefault(self.random.choice(furniture).id, []).append(spy.items.pop())
