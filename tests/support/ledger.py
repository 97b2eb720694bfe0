"""A durable room that writes down what happens to it, and a lobby that opens more of them."""

import asyncio
from typing import Any

import attrs

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from support.checks import oneZone


@attrs.frozen
class Rules:
    stake: int = 1
    extra: Any = None


@attrs.define
class Book:
    lines: list[str] = attrs.Factory(list)
    heard: list[str] = attrs.Factory(list)
    timer: int | None = None


class Ledger(RoomExtension[Book]):
    durable = True
    settings: Rules

    def created(self):
        self.state.heard.append("created")

    @event
    def userJoin(self, join):
        self.state.heard.append(f"join {join.user.name}")

    @event
    def userAway(self, away):
        self.state.heard.append(f"away {away.user.name}")

    @event
    def userExit(self, exit):
        self.state.heard.append(f"exit {exit.user.name}")

    @command
    def write(self, user, line: str):
        self.note(line)

    def note(self, line: str):
        self.state.lines.append(line)
        self.api.broadcast("noted", line)

    @command
    def read(self, user):
        return self.state.lines

    @command
    def roll(self, user):
        return self.api.random.random()

    @command
    def remind(self, user, seconds: float, repeat: bool = False):
        self.state.timer = (self.api.every if repeat else self.api.after)(seconds, self.note, "ring")

    @command
    async def fail(self, user, how: str):
        self.note("half")
        self.api.random.random()
        self.api.cancel(self.state.timer)
        await asyncio.sleep(0)
        if how == "type":
            self.state.lines.append(5)
        else:
            raise Refusal("no", "No.") if how == "refusal" else KeyError(how)

    @command
    def finish(self, user):
        self.api.destroyRoom(self.room)

    def view(self, user):
        return self.state.lines


class Diary(Ledger):
    saveInterval = 5


@attrs.define
class Seen:
    events: list[str] = attrs.Factory(list)


class Lobby(ZoneExtension[Seen]):
    def start(self):
        self.state.events += [f"found {room.name}" for room in self.zone.rooms]

    @event
    def userJoin(self, join):
        self.state.events.append(f"join {join.user.name} {join.room.name}")

    @command
    def open(self, user, name: str, options: dict[str, Any]):
        self.api.joinRoom(user, self.api.createRoom(name, extension=Ledger, owner=user, **options))


def config(kind=Ledger, **zone):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": kind}}, "Porch": {}}
    return oneZone({"lobby": Lobby}, rooms=rooms, **zone)


def records(server):
    return server.store._namespaces.get("test:rooms", {})


def commits(server):
    return server.store._version
