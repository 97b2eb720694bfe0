"""A running zone: its core, its extensions, and the routing of commands and events between them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from ..core import events, requests
from ..core.absences import Absences
from ..core.admission import Asker
from ..core.idle import IdleWatch
from ..core.indexes import UserIndex
from ..core.logins import Logins
from ..core.messages import chat
from ..core.messages.notices import CoreEvent
from ..core.messages.unread import KeptEvent
from ..core.model import Room, Session, User, deliver
from ..core.refusal import Refusal
from ..core.roomoptions import Claim, Lifetime, RoomOptions
from ..core.rooms import Rooms
from ..core.serialqueue import SerialQueue
from ..core.zone import Zone
from ..durability.repository import RoomRepository
from ..durability.saver import checkStorable
from ..extension.errors import ExtensionError, suggest
from ..features.accounts.feature import Attempt
from ..features.feature import tell
from ..features.guesttokens import GuestTokens
from ..features.login import LoginService
from ..features.nodes import Move
from ..features.running import Features
from ..features.variables.feature import Variables
from ..loading.classinfo import specOf
from ..loading.plans import ExtensionPlan, RoomPlan, ZonePlan
from ..loading.settings import structure, unstructure
from .inputs import Done, EventInput
from .links import ZoneLinks
from .roomrunner import RoomRunner
from .runner import ExtensionRunner
from .services import Runtime
from .vetoes import runVetoes
from .zonerunner import ZoneRunner


class RunningZone:
    def __init__(
        self, runtime: Runtime, plan: ZonePlan, link: "Callable[[RunningZone], ZoneLinks]" = lambda zone: ZoneLinks()
    ) -> None:
        """While `link` runs, the zone has only its runtime, its plan and its name."""
        self.runtime = runtime
        self.plan = plan
        self.name = plan.name
        self.isListed = True
        """False once a reload has taken the zone out of the YAML: it serves those who are inside, and no others."""
        world, links = runtime.world, link(self)
        self.otherNodes, self.remoteUsers, self.remoteRooms = links.otherNodes, links.users, links.rooms
        self.moves, self._onRoomLost = links.moves, links.onRoomLost
        users = self.users = UserIndex(world.limits.maxNameLength, links.users.changed)
        self.rooms = Rooms(world, users, links.listing, self.publish)
        self.public = Zone(plan.name, plan.options.maxUsers, users, self.rooms.index)
        self.absences = Absences(world, self.rooms, lambda: self.plan.options.resumeGrace, self._giveUpOn)
        self.idle = IdleWatch(world.clock, self.rooms, self.isResponsive)
        numbers = self.otherNodes.numbers(), self.otherNodes.numbers()
        self.logins = Logins(world, self.public, users, self.rooms, self.publish, self.absences.waiting, *numbers)
        self.repository = RoomRepository(runtime, plan.name, links.writer)
        self.runners: dict[str, ZoneRunner] = {}
        self.roomRunners: dict[Room, RoomRunner] = {}
        self.loggingIn: dict[Session, Attempt] = {}
        self.calledRooms: Counter[Room] = Counter()
        """Rooms that owe a zone extension the answer to a call, directly or through other rooms."""
        self.isClosing = False
        self.routesUnderWay = 0
        self.loginService = LoginService(self, links.names, GuestTokens(plan.name))
        self.features: Features = Features(self)
        self.features.configure(plan.features)
        # Keeps the zone extensions' newRoom and roomLost in order for each room.
        self._roomQueues: dict[Room, SerialQueue] = {}
        for name, extension in plan.extensions.items():
            runner = self.runners[name] = ZoneRunner(self, name, extension)
            runner.install(extension, extension.instantiate())

    @property
    def allRunners(self) -> list[ExtensionRunner]:
        return [*self.roomRunners.values(), *self.runners.values()]

    def openConfigured(self, name: str, plan: RoomPlan) -> None:
        try:
            extension = plan.extension.instantiate() if plan.extension else None
            room = self.rooms.create(name, plan.options, None, "kept")
        except Refusal as error:
            raise ExtensionError(f"The room {name!r} of zone {self.name!r} cannot be made: {error}") from None
        room.isConfigured = True
        if plan.extension is not None:
            self.openRunner(room, plan.extension, extension)
        self.setConfiguredVariables(room, plan.variables, {})

    def setConfiguredVariables(
        self, room: Room, variables: Mapping[str, tuple[Any, bool]], earlier: Mapping[str, tuple[Any, bool]]
    ) -> None:
        """Applies what the YAML has changed since `earlier`."""
        if (feature := self.features.get(Variables)) is None:
            return
        for name in {**earlier, **variables}:
            if variables.get(name) != earlier.get(name):
                value, isPrivate = variables.get(name, (None, True))
                try:
                    feature.setOfRoom(room, {name: value}, None, Claim(None, isPrivate))
                except Refusal as refusal:
                    raise ExtensionError(f"The variable {name!r} of {room.name!r} cannot be set: {refusal}") from None

    def planOf(self, kind: type | None, settings: Any) -> ExtensionPlan | None:
        if kind is None:
            if settings is not None:
                raise TypeError("settings are those of a room's extension, and this room has none")
            return None
        if not (spec := specOf(kind)).isForRooms:
            raise TypeError(f"{kind.__name__} is not a RoomExtension")
        settings = structure(spec.settingsType, dict(settings) if isinstance(settings, Mapping) else settings)
        if spec.isOutdated:
            return self.plan.planFor(spec.reference, unstructure(settings))
        return ExtensionPlan(spec, settings)

    def openRoom(
        self,
        name: str,
        options: RoomOptions,
        plan: ExtensionPlan | None,
        owner: User | None = None,
        lifetime: Lifetime | None = None,
        expiresAfter: float | None = None,
    ) -> Room:
        self.remoteRooms.checkOpening()
        if plan is not None and plan.spec.durable:
            checkStorable(plan.settings)
        extension = plan.instantiate() if plan else None
        room = self.rooms.create(name, plan.fit(options) if plan else options, owner, lifetime, expiresAfter)
        if plan is not None:
            self.openRunner(room, plan, extension)
        if not room.isListed:
            self.remoteRooms.keepCodeUnique(room)
        return room

    def openRunner(self, room: Room, plan: ExtensionPlan, extension: Any) -> None:
        runner = self.roomRunners[room] = RoomRunner(self, room, plan)
        runner.lifecycle.begin(extension)

    def _giveUpOn(self, user: User) -> None:
        if not self.runtime.isStopping:
            self.logins.logout(user)

    def showAfresh(self, user: User, unread: list[KeptEvent]) -> None:
        """Sends the user's rooms and views again, to a client that has lost track of them."""
        self.rooms.listing.unwatch(user)
        for room in user.rooms:
            self.rooms.showRoom(user, room)
            if room in self.roomRunners:
                self.roomRunners[room].resendView(user)
        for event in unread:
            user.session.post(event)
        for feature in self.features:
            feature.remind(user)

    def takeOver(self, user: User, session: Session) -> None:
        kept = user.session.unreadEvents
        self.logins.takeOver(user, session)
        self.showAfresh(user, kept.unread(None) if kept else [])
        self.logins.cameBack(user)

    def checkAllowed(self, request: requests.Request) -> None:
        if requests.opName(type(request)) in self.plan.options.forbid:
            raise Refusal("notAllowed", "This zone does not let clients do that.")

    def checkBacklog(self, room: Room) -> None:
        if room in self.roomRunners:
            self.roomRunners[room].checkBacklog()

    def checkSeating(self, room: Room) -> None:
        if room in self.roomRunners:
            self.roomRunners[room].checkSeating()

    def isDurable(self, room: Room) -> bool:
        return room in self.roomRunners and self.roomRunners[room].spec.durable

    def holdsMatch(self, room: Room) -> bool:
        return room.isGame or self.isDurable(room)

    def isResponsive(self, room: Room) -> bool:
        runner = self.roomRunners.get(room)
        return runner is None or not (
            runner.lifecycle.isStuck or (runner.saver is not None and runner.saver.isRefusing)
        )

    def askToSeat(
        self,
        user: User,
        room: Room,
        asker: Asker,
        password: str | None,
        asSpectator: bool,
        seat: Callable[[], Any],
        done: Done,
    ) -> None:
        """Checks a join, lets the `joinRequest` handlers refuse it, and then calls `seat`.

        Handlers take time, so `seat` must check again, as `Rooms.join` does.
        """
        self.rooms.checkEntry(user, room, password, asker)
        if asker == "matchmaking" and self.features.hasBlockAmong(user.key, room.users):
            raise Refusal("roomLocked", f"{room.name} has no place for you.")
        self.checkSeating(room)
        runners = self.listeners(events.JoinRequest, room) if asker in ("client", "invited") else []
        runVetoes(self.runtime, runners, events.JoinRequest(user, room, asSpectator), seat, done)

    async def vetJoin(
        self, user: User, room: Room, asSpectator: bool, asker: Asker = "invited", password: str | None = None
    ) -> None:
        """`askToSeat` for a caller that seats the user itself. An invitation stands in for the password."""
        password = room.password if asker == "invited" else password
        if refusal := await self.runtime.waitFor(
            partial(self.askToSeat, user, room, asker, password, asSpectator, lambda: None)
        ):
            raise refusal

    def drained(self, session: Session) -> Awaitable[object]:
        def reached(done: Done) -> None:
            session.queue.release()
            done(None, None)

        return self.runtime.waitFor(lambda done: session.queue.push(partial(reached, done)))

    def noteCall(self, caller: Room | None, callee: Room | None, done: Done) -> Done:
        if callee is None or not (caller is None or caller in self.calledRooms):
            return done

        def answered(result: Any, refusal: Refusal | None) -> None:
            self.calledRooms[callee] -= 1
            if not self.calledRooms[callee]:
                del self.calledRooms[callee]
            done(result, refusal)

        self.calledRooms[callee] += 1
        for runner in self.runners.values():
            runner.reconsider()
        return answered

    def runnerOf(self, target: str | Room) -> ExtensionRunner:
        if isinstance(target, str):
            if target not in self.runners:
                raise LookupError(f"This zone has no extension called {target!r}. {suggest(target, self.runners)}")
            return self.runners[target]
        if target.isDestroyed:
            raise Refusal("noSuchRoom", f"There is no room called {target.name}.")
        if target not in self.roomRunners:
            raise LookupError(f"The room {target.name!r} has no extension")
        return self.roomRunners[target]

    def route(self, user: User, request: requests.Call) -> ExtensionRunner:
        """The extension that gets a command."""
        name, ext = request.cmd, request.ext
        room = user.room
        if request.room is not None and (room is None or request.room != room.id):
            room = self.rooms.joined(user, request.room)
        if ext is not None:
            if ext in self.runners:
                if name in self.runners[ext].spec.commands:
                    return self.runners[ext]
            elif request.isExtLoose:
                ext = None
            else:
                raise Refusal("unknownCommand", f"There is no extension called {ext[:100]!r} here.")
        roomRunner = self.roomRunners.get(room) if room is not None else None
        if roomRunner is not None and name in roomRunner.spec.commands:
            roomRunner.checkBacklog()
            return roomRunner
        if ext is None:
            for runner in self.runners.values():
                if name in runner.spec.commands:
                    return runner
        if room is None and any(spec.isForRooms and name in spec.commands for spec in self.plan.specs):
            raise Refusal("notInRoom", f"Join a room before you call {name}.")
        raise Refusal("unknownCommand", f"There is no command called {name[:100]!r} here.")

    def listeners(self, kind: type[events.Event], room: Room | None = None) -> list[ExtensionRunner]:
        """The zone's extensions that handle an event, in the order of the configuration, and then the room's."""
        runners: list[ExtensionRunner] = [runner for runner in self.runners.values() if kind in runner.spec.handlers]
        roomRunner = self.roomRunners.get(room) if room is not None else None
        # A room that sleeps is always asked, so that nobody joins one that cannot be loaded.
        if roomRunner is not None and (kind in roomRunner.spec.handlers or roomRunner.lifecycle.isAsleep):
            runners.append(roomRunner)
        return runners

    def publish(self, event: Any) -> None:
        input = EventInput(event)
        self.absences.handleEvent(event)
        for runner in self.listeners(type(event)):
            queue = self._queueFor(event)
            # Ahead of the client's waiting requests, so that userJoin comes before the user's next command.
            queue.pushUrgent(partial(runner.runOrQueue, input, partial(self._heard, queue, runner, input)))
        for room in event.rooms if hasattr(event, "rooms") else (event.room,):
            if (roomRunner := self.roomRunners.get(room)) is not None:
                roomRunner.deliverEvent(event)
                if type(event) is events.RoomLost:
                    self._onRoomLost(roomRunner)
        if isinstance(event, events.RoomLost):
            self._roomQueues.pop(event.room, None)
        self.idle.handleEvent(event)
        self.features.handleEvent(event)

    def _queueFor(self, event: Any) -> SerialQueue:
        if isinstance(event, events.MatchRated):
            return SerialQueue(self.runtime.scheduler)
        if not hasattr(event, "user"):
            return self._roomQueues.setdefault(event.room, SerialQueue(self.runtime.scheduler))
        user: User = event.user
        return user.session.queue

    def _heard(
        self, queue: SerialQueue, runner: ExtensionRunner, input: EventInput, result: Any, refusal: Refusal | None
    ) -> None:
        queue.release()
        runner.logUnanswered(input, result, refusal)

    # The rest look on this server first, and ask the other nodes for what is not here.

    async def locateUser(self, nameOrId: str | int) -> User | None:
        return self.public.findUser(nameOrId) or await self.remoteUsers.find(nameOrId)

    async def locateRoom(self, nameOrId: str | int) -> Room:
        return self.public.findRoom(nameOrId) or await self.remoteRooms.find(nameOrId)

    async def joinElsewhere(self, user: User, room: Room, request: requests.JoinRoom, asker: Asker) -> dict[str, Any]:
        move = Move(self.otherNodes.nodeOf(room), room.id, self.rooms.roomToLeave(user, request.leave), isAsked=True)
        return await self.moves.toRoom(user, move, asker, request.password, request.asSpectator, request.displayName)

    def tellByKey(self, key: str, name: str, data: Any) -> None:
        if (user := self.public.userByKey(key)) is not None:
            tell(user, name, data)
        else:
            self.remoteUsers.tellByKey(key, name, data)

    def announce(self, notice: CoreEvent, room: Room | None = None) -> None:
        if room is None or room.isLocal:
            deliver(notice, (room or self.public).users)
        if room is None or not room.isLocal:
            self.remoteUsers.announce(notice, room)

    def deliverPrivate(self, message: events.PrivateMessage, params: chat.Params) -> Awaitable[None] | None:
        if (forwarding := self.remoteUsers.forwardPrivate(message, params)) is not None:
            return forwarding
        chat.deliverPrivate(message, params, self.features.hasBlocked(message.to.key, message.user.key))
        return None
