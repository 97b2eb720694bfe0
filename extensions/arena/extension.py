import math
from collections.abc import Mapping
from typing import Annotated, Any

import attrs
from msgspec import Meta

from reynard import Entities, RoomExtension, SpatialIndex, User, UserExit, UserJoin, event, tickInput

# web/rules.js has the first four too, with `radius`, `move` and `firstHit`.
SIZE, RANGE, RELOAD_TICKS, START_MASS = 3000, 520, 14, 25
LEAST_MASS, SHIELD_TICKS, RESPAWN_TICKS, SIGHT = 10, 90, 75, 900
BOT_NAMES = ("Bramble", "Clover", "Dot", "Fig", "Gumbo", "Juno", "Kiwi", "Mochi", "Nib", "Olive", "Pip", "Quill")
Axis = Annotated[float, Meta(ge=-1, le=1)]


@attrs.define
class Pellet:
    x: float
    y: float
    hue: int
    mass: int = 1


@attrs.define
class Blob:
    name: str
    hue: int
    isBot: bool = False
    x: float = 0.0
    y: float = 0.0
    mass: int = START_MASS
    heading: float = 0.0  # Only bots have a use for it.
    reload: int = 0  # Inputs until it may shoot, so that its page can predict that.
    shield: int = 0  # Ticks for which it is safe.
    respawnAt: int = 0

    def move(self, dx: float, dy: float, dt: float) -> None:
        step = 290 * (self.mass / START_MASS) ** -0.2 * dt / max(math.hypot(dx, dy), 1)
        self.x, self.y = min(max(self.x + dx * step, 0.0), SIZE), min(max(self.y + dy * step, 0.0), SIZE)
        self.reload = max(self.reload - 1, 0)


@attrs.define
class World:
    blobs: dict[str, Blob] = attrs.Factory(dict)
    popped: dict[str, Blob] = attrs.Factory(dict)
    pellets: dict[int, Pellet] = attrs.Factory(dict)
    leaders: list[tuple[str, str, int]] = attrs.Factory(list)
    lastPellet: int = 0
    ticks: int = 0


@attrs.frozen
class Settings:
    bots: Annotated[int, Meta(ge=0, le=len(BOT_NAMES))] = 12
    """How many bots play. They are entries in the state, and take no seats."""
    pellets: Annotated[int, Meta(ge=0, le=5000)] = 700
    """How many are kept on the field, which is 3,000 units square."""


def radius(mass: float) -> float:
    return 4.4 * math.sqrt(mass)


def distance(a: Blob | Pellet, b: Blob | Pellet) -> float:
    return math.hypot(a.x - b.x, a.y - b.y)


def firstHit(shooter: Blob, aim: float, targets: Mapping[str, Any]) -> str | None:
    hits = []
    for key, target in targets.items():
        x, y = target.x - shooter.x, target.y - shooter.y
        along, across = x * math.cos(aim) + y * math.sin(aim), y * math.cos(aim) - x * math.sin(aim)
        # Two units of grace, since the page works from rounded places.
        if along > 0 and (depth := (radius(target.mass) + 2) ** 2 - across**2) >= 0 and not target.shield:
            hits.append((along - math.sqrt(depth) - radius(shooter.mass), key))
    return min(hits)[1] if hits and min(hits)[0] <= RANGE else None


class Arena(RoomExtension[World]):
    """One field, on which each player sees the blobs and pellets within 900 units."""

    settings: Settings
    tickRate, maxRewind, durable, saveInterval = 30, 0.5, True, 2

    def start(self) -> None:
        for number, name in enumerate(BOT_NAMES):
            key = f"bot {number}"
            if number >= self.settings.bots:
                self.remove(key)
            elif key not in self.state.blobs | self.state.popped:
                self.spawn(key, Blob(name, 30 * number, isBot=True))

    @event
    def userJoin(self, arrival: UserJoin) -> None:
        self.spawn(arrival.user.key, Blob(arrival.user.name, self.api.random.randrange(360)))

    @event
    def userExit(self, departure: UserExit) -> None:
        self.remove(departure.user.key)

    @tickInput
    def steer(self, user: User, dx: Axis, dy: Axis, aim: Annotated[float, Meta(ge=-7, le=7)] | None = None) -> None:
        """Moves the blob. With `aim`, in radians, it also shoots."""
        if blob := self.state.blobs.get(user.key):
            if aim is not None and not blob.reload:
                self.shoot(user.key, aim, self.api.seenBy(user, "blobs"))
            blob.move(dx, dy, 1 / self.tickRate)

    def tick(self, dt: float) -> None:
        world, random = self.state, self.api.random
        world.ticks += 1
        for key in [key for key, blob in world.popped.items() if blob.respawnAt <= world.ticks]:
            self.spawn(key, world.popped.pop(key))
        while len(world.pellets) < self.settings.pellets:
            self.drop(Pellet(random.uniform(0, SIZE), random.uniform(0, SIZE), random.randrange(360)))
        food, crowd = SpatialIndex(world.pellets, 150), SpatialIndex(world.blobs, 400)
        away = {user.key for user in self.room.users if user.isAway}
        for key, blob in list(world.blobs.items()):
            blob.shield = SHIELD_TICKS if key in away else max(blob.shield - 1, 0)
            if key in world.blobs and key not in away:
                if blob.isBot:
                    self.think(key, crowd.near((blob.x, blob.y), 420), food.near((blob.x, blob.y), 200), dt)
                for eaten in food.near((blob.x, blob.y), radius(blob.mass) + 4):
                    blob.mass += world.pellets.pop(eaten).mass
                for other, prey in crowd.near((blob.x, blob.y), radius(blob.mass)).items():
                    if blob.mass >= 1.25 * prey.mass and not (blob.shield or prey.shield):
                        blob.mass += prey.mass
                        self.pop(other, key)
        if world.ticks % 15 == 1:
            for blob in world.blobs.values():
                blob.mass -= blob.mass // 200  # The big melt, so that nobody fills the arena.
            ranking = sorted(world.blobs.items(), key=lambda item: -item[1].mass)
            world.leaders = [(key, blob.name, blob.mass) for key, blob in ranking[:5]]

    def view(self, user: User) -> dict[str, object]:
        me = self.state.blobs.get(user.key) or self.state.popped[user.key]
        area: dict[str, Any] = {"near": (me.x, me.y), "radius": SIGHT, "precision": 0.1}
        blobs = Entities(self.state.blobs, ["x", "y", "mass", "reload", "shield", "name", "hue", "isBot"], **area)
        pellets = Entities(self.state.pellets, ["x", "y", "hue", "mass"], **area)
        return {"blobs": blobs, "pellets": pellets, "leaders": self.state.leaders}

    def think(self, key: str, neighbours: dict[str, Blob], food: dict[int, Pellet], dt: float) -> None:
        """A bot flees the bigger, chases the smaller, and otherwise grazes. It turns slowly, and aims badly."""
        bot, random = self.state.blobs[key], self.api.random
        rivals = [blob for blob in neighbours.values() if blob is not bot and not blob.shield]
        rival = min(rivals, key=lambda blob: distance(bot, blob), default=None)
        goal: Blob | Pellet = min(food.values(), key=lambda each: distance(bot, each), default=Pellet(1500, 1500, 0))
        if rival and distance(bot, rival) < 300 and not 0.8 < rival.mass / bot.mass < 1.25:
            goal = rival
        wanted = math.atan2(goal.y - bot.y, goal.x - bot.x) + (2.6 if goal is rival and goal.mass > bot.mass else 0)
        bot.heading += min(max(math.remainder(wanted - bot.heading, math.tau), -7 * dt), 7 * dt)
        if rival and rival.mass > START_MASS + 5 and not bot.reload and random.random() < 0.4 * dt:
            self.shoot(key, math.atan2(rival.y - bot.y, rival.x - bot.x) + random.gauss(0, 0.15), neighbours)
        bot.move(0.75 * math.cos(bot.heading), 0.75 * math.sin(bot.heading), dt)

    def shoot(self, key: str, aim: float, targets: Mapping[str, Any]) -> None:
        shooter, random = self.state.blobs[key], self.api.random
        shooter.reload, shooter.shield = RELOAD_TICKS, 0
        hit = firstHit(shooter, aim, {other: target for other, target in targets.items() if other != key})
        # What the shooter saw may have gone since, or have come back with a shield.
        victim = self.state.blobs.get(hit or "")
        loss = 5 + victim.mass // 10 if victim and not victim.shield else 0
        self.api.broadcast("shot", {"by": key, "aim": aim, "hit": hit if loss else None, "loss": loss})
        if hit and victim and loss:
            victim.mass -= loss
            for _ in range(5):  # The pieces fly toward the shooter.
                angle, reach = aim + random.gauss(math.pi, 0.5), radius(victim.mass) + random.uniform(40, 130)
                x, y = victim.x + reach * math.cos(angle), victim.y + reach * math.sin(angle)
                self.drop(Pellet(min(max(x, 0.0), SIZE), min(max(y, 0.0), SIZE), victim.hue, loss // 5))
            if victim.mass < LEAST_MASS:
                self.pop(hit, key)

    def drop(self, pellet: Pellet) -> None:
        self.state.lastPellet += 1
        self.state.pellets[self.state.lastPellet] = pellet
        if len(self.state.pellets) > self.settings.pellets + 200:
            del self.state.pellets[next(iter(self.state.pellets))]

    def spawn(self, key: str, blob: Blob) -> None:
        blob.x, blob.y = (self.api.random.uniform(200, SIZE - 200) for _ in "xy")
        blob.mass, blob.shield, blob.reload = START_MASS, SHIELD_TICKS, 0
        self.state.blobs[key] = blob

    def pop(self, key: str, by: str) -> None:
        blob = self.state.popped[key] = self.state.blobs.pop(key)
        blob.respawnAt = self.state.ticks + RESPAWN_TICKS
        self.api.broadcast("popped", {"key": key, "name": blob.name, "by": self.state.blobs[by].name})

    def remove(self, key: str) -> None:
        self.state.blobs.pop(key, None)
        self.state.popped.pop(key, None)
