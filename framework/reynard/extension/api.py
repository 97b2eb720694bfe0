"""`self.api`: everything that an extension can do."""

import math
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from functools import partial, reduce
from itertools import islice
from types import SimpleNamespace
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from ..core.admission import Asker
from ..core.data.codec import encode
from ..core.data.outgoing import sendable
from ..core.data.values import plain
from ..core.listing import RoomQuery
from ..core.messages.notices import ExtensionMessage
from ..core.messages.packed import PackedMessage
from ..core.messages.packedtags import deliverPacked, tagOf
from ..core.model import Room, Session, User, deliver
from ..core.refusal import Refusal
from ..core.requests import JoinRoom
from ..core.roomoptions import DEFAULT_GROUP, Claim, Lifetime, RoomOptions
from ..core.roomquota import RoomQuota, checkQuota, makerFor
from ..core.rooms import Rooms
from ..core.seating import freeSeat
from ..core.zone import Zone
from ..features.accounts.api import AccountsApi
from ..features.accounts.feature import Attempt
from ..features.api import FeatureApi
from ..features.friends.api import FriendsApi
from ..features.login import LoginService
from ..features.matchmaking.api import MatchmakingApi
from ..features.matchmaking.lists import findGames
from ..features.moderation.api import ModerationApi
from ..features.ratings.api import RatingsApi
from ..features.scores.api import ScoresApi
from ..features.variables.feature import Variables
from ..loading.plans import ExtensionPlan
from ..runtime.inputs import CallInput, Done, NoInput
from ..runtime.longtimers import warnIfLostAtRestart
from ..runtime.observer import nameOf
from ..runtime.runner import ExtensionRunner
from ..runtime.vetoes import finish
from ..sync.diff import childPath
from .bot import Bot, BotSession, BotZone
from .common import Extension
from .featureapi import RunnerCalls
from .result import Answer
from .signatures import Method
from .storeapi import ExtensionStore

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
ApiPart = TypeVar("ApiPart", bound=FeatureApi[Any])


def _idOf(room: Room | int) -> int:
    if not isinstance(room, Room | int):
        raise TypeError(f"Give a room or its id, not {room!r}")
    return room.id if isinstance(room, Room) else room


class ApiZone(BotZone, Protocol):
    """What the API asks of a zone: logins, new rooms, and the way to other extensions."""

    loginService: LoginService
    loggingIn: dict[Session, Attempt]
    calledRooms: Counter[Room]

    @property
    def roomRunners(self) -> Mapping[Room, ExtensionRunner]: ...
    def planOf(self, kind: type | None, settings: Any) -> ExtensionPlan | None: ...
    def openRoom(
        self,
        name: str,
        options: RoomOptions,
        plan: ExtensionPlan | None,
        owner: User | None = None,
        lifetime: Lifetime | None = None,
        expiresAfter: float | None = None,
    ) -> Room: ...
    def runnerOf(self, target: str | Room) -> ExtensionRunner: ...
    def noteCall(self, caller: Room | None, callee: Room | None, done: Done) -> Done: ...
    async def joinElsewhere(self, user: User, room: Room, request: JoinRoom, asker: Asker) -> dict[str, Any]: ...


class Api:
    """What every extension can do, as `self.api`.

    An operation on a room acts in one step, or raises `Refusal` and changes nothing. A refusal that the handler does
    not catch goes to its caller.
    """

    __slots__ = ("_runner", "_zone")

    def __init__(self, runner: ExtensionRunner, zone: ApiZone) -> None:
        self._runner = runner
        self._zone = zone

    def createRoom(
        self,
        name: str = "",
        *,
        maxUsers: int | None = None,
        maxSpectators: int = 0,
        isGame: bool = False,
        isLimbo: bool = False,
        password: str | None = None,
        group: str = DEFAULT_GROUP,
        idleTimeout: float | None = None,
        isListed: bool = True,
        owner: User | None = None,
        lifetime: Lifetime | None = None,
        expiresAfter: float | None = None,
        quota: RoomQuota | None = None,
        extension: type[Extension[Any]] | None = None,
        settings: Mapping[str, Any] | object = None,
    ) -> Room:
        """Makes a room and gives it. Its name must be free in the zone, unless the room is unlisted.

        `extension` is a `RoomExtension` class, and `settings` a dict or an instance of its settings class. With
        `isListed=False`, outsiders cannot see the room and clients enter with `room.code`. With a `quota`, this may
        refuse with `tooManyRooms`. The options from `maxUsers` to `idleTimeout` are those of a room in the YAML.

        `lifetime` says when the room goes:

        - `untilEmpty`: when its last user leaves. This is the default for a game room.
        - `withOwner`: once it is empty and its `owner` has left the zone. The default for other rooms with an owner.
        - `kept`: by `destroyRoom`, or once no person has been inside for `expiresAfter` seconds, restarts included. The
          default for the rest.

        A room that is not `kept`, and that nobody enters, goes after the limit `emptyRoomGrace`.
        """
        options = RoomOptions(
            maxUsers=maxUsers,
            maxSpectators=maxSpectators,
            isGame=isGame,
            isLimbo=isLimbo,
            password=password,
            group=group,
            idleTimeout=idleTimeout,
            isListed=isListed,
        )
        self._runner.act("createRoom", name)
        if quota is not None:
            checkQuota(quota, (each for each in self._zone.rooms.index.byId.values() if each.group == group))
        room = self._zone.openRoom(name, options, self._zone.planOf(extension, settings), owner, lifetime, expiresAfter)
        room._maker = makerFor(quota.user) if quota else None
        self._runner.noteRoomMade(room)
        # A replay gives the room the code that it had.
        if not isListed and (code := self._runner.observer.looked(("roomCode",), lambda: room.code)) != room.code:
            self._zone.rooms.replaceRoomCode(room, code)
        return room

    def destroyRoom(self, room: Room) -> None:
        """Puts everybody out, and removes the room. Does nothing if it is gone already.

        If a durable turn has written to the store, its own room goes at the commit, or at its next room operation.
        """
        self._runner.destroyRoom(room)

    def joinRoom(
        self,
        user: User,
        room: Room,
        *,
        leave: bool | Room = True,
        password: str | None = None,
        asSpectator: bool = False,
        notify: bool = True,
        displayName: str | None = None,
    ) -> None:
        """Seats the user, who leaves the room last joined.

        `leave` may instead be `False`, or the room to leave. A room's password is needed here too. With `notify=False`,
        other clients get no `userEntered` or `userLeft`, but extensions still get their events. No `joinRequest` fires.
        """
        zone = self._zone
        isReturning = user.session.hasInherited and user.session in zone.loggingIn
        if isReturning and (user in room or (leave and any(map(zone.holdsMatch, user.rooms)))):
            # A handler that seats every login would take this one out of the match that it has come back to.
            return
        self._on("joinRoom", room, user.key, asSpectator).join(
            user, room, leave=leave, password=password, asSpectator=asSpectator, notify=notify, displayName=displayName
        )

    def leaveRoom(self, user: User, room: Room, *, notify: bool = True) -> None:
        """Takes the user out of the room. With `notify=False`, other clients get no `userLeft`."""
        self._on("leaveRoom", room, user.key).leave(user, room, notify=notify)

    def switchToSpectator(self, user: User, room: Room) -> None:
        """Makes a player of a game room a spectator, which frees their place and number."""
        self._on("switchToSpectator", room, user.key).switch(user, room, asSpectator=True)

    def switchToPlayer(self, user: User, room: Room) -> None:
        """Makes a spectator of a game room a player, with the lowest free number."""
        self._on("switchToPlayer", room, user.key).switch(user, room, asSpectator=False)

    def setDisplayName(self, user: User, room: Room, displayName: str | None) -> None:
        """Sets the name that a member goes by in that room. None goes back to `user.name`."""
        self._on("setDisplayName", room, user.key, displayName).setDisplayName(user, room, displayName)

    def changeRoom(
        self, room: Room, *, isLocked: bool | None = None, maxUsers: int | None = None, maxSpectators: int | None = None
    ) -> None:
        """Changes what is given. A room cannot shrink below the seats that are taken or reserved.

        A lock stops clients' own joins, but not those of the owner, of moderators, or of users with a reserved seat.
        """
        self._on("changeRoom", room, isLocked, maxUsers, maxSpectators).change(room, isLocked, maxUsers, maxSpectators)

    def setUserVariables(self, user: User, variables: Mapping[str, Any]) -> None:
        """Sets some of a user's variables, which clients see. A value of None deletes one."""
        self._runner.act("setUserVariables", user.key, variables)
        self._runner.zone.features.need(Variables).setOfUser(user, variables)

    def setRoomVariables(
        self,
        room: Room,
        variables: Mapping[str, Any],
        *,
        owner: User | None = None,
        isPrivate: bool = True,
        isPersistent: bool = False,
    ) -> None:
        """Sets some of a room's variables, which clients see. A value of None deletes one.

        Without `owner` they are the server's, and stay. With one, they go when that user leaves the room, or with
        `isPersistent` the zone. Other clients cannot change one that `isPrivate`.
        """
        claim = Claim(owner.key if owner else None, bool(isPrivate), bool(isPersistent))
        self._on("setRoomVariables", room, variables, claim)
        self._runner.zone.features.need(Variables).setOfRoom(room, variables, owner, claim)

    async def findRooms(
        self,
        where: Mapping[str, Any] | None = None,
        *,
        group: str | None = None,
        hasSpace: bool = False,
        limit: int = 50,
    ) -> list[Room]:
        """Gives the rooms with the lowest ids that fit, on any node.

        `where` holds the values that their variables must have: strings, numbers or booleans. The search uses an index.
        """
        zone, query = self._zone, RoomQuery(where or {}, group, hasSpace, max(limit, 0))
        if where:
            rooms = zone.features.need(Variables).find(query)
        else:
            rooms = list(islice(zone.rooms.index.inOrder(group, hasSpace), query.limit))
        return await zone.remoteRooms.addTo(rooms, query)

    async def findGames(self, group: str | None = None, *, isOpen: Callable[[Room], bool] | None = None) -> list[Room]:
        """Gives the listed game rooms that somebody is attending, on any node, the open ones first.

        It searches from the oldest, and may stop once it has 50. `isOpen` takes the place of `room.isOpen`, as in a
        game where a person may take a bot's seat.
        """
        return await findGames(self._runner.zone, group, isOpen)

    async def transfer(
        self, user: User, room: Room | int, *, password: str | None = None, asSpectator: bool = False
    ) -> None:
        """Like `joinRoom`, for a room on any node. For another node's, it returns once the seat is held there."""
        zone, roomId = self._zone, _idOf(room)

        async def begin() -> None:
            if (here := zone.public.findRoom(roomId)) is not None:
                zone.rooms.join(user, here, password=password, asSpectator=asSpectator)
            else:
                there = await zone.remoteRooms.find(roomId)
                await zone.joinElsewhere(user, there, JoinRoom(roomId, password, asSpectator), "server")

        await self._runner.askOutside(("transfer", user.key, roomId, asSpectator), begin)

    def feature(self, kind: type[ApiPart]) -> ApiPart:
        """A feature's part of the API, by its class. The properties below are short for this."""
        return kind(RunnerCalls(self._runner), self._runner.zone.features)

    @property
    def accounts(self) -> AccountsApi:
        """The zone's accounts and their profiles."""
        return self.feature(AccountsApi)

    @property
    def friends(self) -> FriendsApi:
        """The zone's friend lists."""
        return self.feature(FriendsApi)

    @property
    def matchmaking(self) -> MatchmakingApi:
        """The zone's games and queues."""
        return self.feature(MatchmakingApi)

    @property
    def ratings(self) -> RatingsApi:
        """The zone's ratings of players."""
        return self.feature(RatingsApi)

    @property
    def scores(self) -> ScoresApi:
        """The zone's score boards."""
        return self.feature(ScoresApi)

    @property
    def moderation(self) -> ModerationApi:
        """The zone's kicks, bans and mutes."""
        return self.feature(ModerationApi)

    def reserveSeat(self, room: Room, key: str) -> None:
        """Keeps a player's place, and their number, for the user with that key, whether or not they are online."""
        if not isinstance(key, str):
            raise TypeError(f"reserveSeat takes a user's key, not {key!r}")
        self._on("reserveSeat", room, key).reserve(room, key)
        self._save(room)

    def releaseSeat(self, room: Room, key: str) -> None:
        """Ends a reservation. A user who is inside stays."""
        self._on("releaseSeat", room, key).unreserve(room, key)
        self._save(room)

    def _save(self, room: Room) -> None:
        runner = self._zone.roomRunners.get(room)
        if runner is not None and runner.spec.durable:
            runner.enqueueUnanswered(NoInput())

    def _on(self, operation: str, room: Room, *details: object) -> Rooms:
        self._runner.act(operation, room.name, *details)
        return self._zone.rooms

    def addBot(self, bot: type[Bot], room: Room, name: str = "", *, asSpectator: bool = False) -> User:
        """Logs in a bot of that class, seats it, and gives its user.

        A blank name becomes `Bot_N`. The bot needs no password, and logs out when it leaves the room.
        """
        if not (isinstance(bot, type) and issubclass(bot, Bot)):
            raise TypeError(f"addBot takes a subclass of Bot, not {bot!r}")
        zone = self._zone

        def seat() -> User:
            # Before the login, so that extensions never hear of a bot for which there was no place.
            zone.rooms.checkExists(room)
            freeSeat(room, "", asSpectator)
            user = zone.logins.login(BotSession(zone, bot, self._runner.room is not room), name, isBot=True)
            zone.rooms.join(user, room, password=room.password, asSpectator=asSpectator)
            return user

        self._on("addBot", room, bot.__name__)
        return self._runner.observer.seatBot(seat)

    @property
    def store(self) -> ExtensionStore:
        """The extension's key-value store, for what must outlast a room or the server."""
        return ExtensionStore(self._runner)

    def sendRoomList(self, user: User, rooms: Iterable[Room] | None = None) -> None:
        """Sends the user the event `roomList`, with the first page of the zone's rooms or of `rooms`."""
        listing = self._zone.rooms.listing
        self._runner.effect(
            deliver, listing.firstPageFor(user) if rooms is None else listing.asEvent(user, rooms), (user,)
        )

    def logoutUser(self, user: User) -> None:
        """Takes the user out of their rooms and the zone. The connection stays open."""
        self._runner.effect(self._zone.logins.logout, user)

    def disconnectUser(self, user: User, code: str = "kicked", message: str = "You have been disconnected.") -> None:
        """Tells the client why, and closes its connection. Its waiting requests get no answer."""
        self._runner.effect(self._zone.logins.disconnect, user, plain(str(code)), plain(str(message)))

    def sendResponse(self, name: str, data: Any, to: User | Session | Iterable[User]) -> None:
        """Sends a message to a user, to several, or to a session that is not logged in."""
        message = self._message(name, data, self._runner.room)
        if isinstance(to, Session):
            self._runner.effect(to.send, ExtensionMessage(message.name, message.roomId, message.data))
            return
        users = (to,) if isinstance(to, User) else tuple(to)
        for user in users:
            if not isinstance(user, User):
                raise TypeError(f"sendResponse needs users, not {user!r}. zone.userByKey finds one from its key")
        self._broadcast(message, users, None)

    def _message(self, name: str, data: Any, room: Room | None) -> ExtensionMessage:
        if not isinstance(name, str):
            raise TypeError(f"A message's name must be a string, not {name!r}")
        runner = self._runner
        if name in runner.spec.layouts and room is not None:
            # Unpacked again, so that every client gets the same numbers, whichever form it is sent.
            payload = (layout := runner.spec.layouts[name]).pack(plain(data))
            return PackedMessage(name, room.id, layout.unpack(payload), layout.type, tagOf(room), payload)
        data = sendable(data, "The message", runner.runtime.world.limits)
        return ExtensionMessage(name, None if room is None else room.id, data)

    def _broadcast(self, message: ExtensionMessage, users: Iterable[User], exclude: User | None) -> None:
        if exclude is not None:
            users = [user for user in users if user is not exclude]
        if type(message) is PackedMessage:
            self._runner.effect(deliverPacked, message, users, self._runner.room, self._runner.spec.layouts)
        else:
            self._runner.effect(deliver, message, users)

    @property
    def random(self) -> random.Random:
        """This instance's own random numbers. Players cannot predict them, and a test gets the same on every run."""
        self._runner.checkActing()
        return self._runner.random

    def now(self) -> float:
        """Seconds since 1970, in tests by the virtual clock. It stands still during a room's plain `def` handler."""
        return self._runner.now()

    def after(self, seconds: float, method: Callable[..., Any], *args: Any) -> int:
        """Calls `method(*args)` once, that many seconds from now. Gives an id for `cancel`, which the state can keep.

        `method` is one of the extension's own, and not a lambda. `args` must be data that fits its annotations.
        """
        return self._addTimer(seconds, method, args, interval=None)

    def every(self, seconds: float, method: Callable[..., Any], *args: Any) -> int:
        """Like `after`, again and again. Calls that fall due while the last one still runs are skipped.

        In a zone extension, one of an hour or more that `start` sets carries on over a restart, and fires once if it
        fell due meanwhile. It runs on each node of a cluster. In a room that is not durable, so long an interval logs a
        warning.
        """
        if seconds <= 0:
            raise ValueError(f"A timer's interval must be above zero, not {seconds!r}")
        warnIfLostAtRestart(self._runner, seconds)
        return self._addTimer(seconds, method, args, interval=seconds)

    def cancel(self, timer: int | None) -> None:
        """Stops the timer with that id. Does nothing for None, or for a timer that has fired."""
        self._runner.checkActing()
        if timer is not None:
            self._runner.timers.cancel(timer)

    def _addTimer(self, seconds: float, function: Any, args: tuple[Any, ...], interval: float | None) -> int:
        self._runner.checkActing()
        if not math.isfinite(seconds):
            raise ValueError(f"A timer's delay must be finite, not {seconds!r}")
        method = self._ownMethod(function)
        return self._runner.timers.add(self.now() + seconds, method.name, method.pack(args), interval)

    def _ownMethod(self, function: Any) -> Method:
        if getattr(function, "__self__", None) is not self._runner.extension:
            raise TypeError(f"{function!r} is not a method of this extension. Pass self.method and its arguments")
        return self._runner.spec.method(function.__name__)

    @overload
    async def io(
        self, function: Callable[Arguments, Awaitable[Result]], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result: ...
    @overload
    async def io(
        self, function: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result: ...
    def io(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Coroutine[Any, Any, Any]:
        """Awaits an async function, or runs a blocking one in a thread, and gives its result.

        A room's turn lasts until then. A function in a thread must not touch the extension, its API, users, rooms or
        Twisted.
        """
        runner, work = self._runner, partial(function, *args, **kwargs)

        async def run() -> Any:
            return await runner.askOutside(
                ("io", nameOf(function), *args, *kwargs.values()), partial(runner.outside.run, work), function
            )

        return run()

    def spawn(
        self,
        function: Callable[..., Any],
        /,
        *args: Any,
        then: Callable[[Any], Any] | None = None,
        failed: Callable[[str], Any] | None = None,
    ) -> None:
        """Like `io`, but the room carries on meanwhile.

        The extension's method `then` gets the result, which must be data. Its method `failed` gets an error's text;
        without one, the error is logged. Neither runs once the room has gone, or after a restart, so set a timer too
        if the game must not wait for ever.
        """
        self._runner.effect(
            self._runner.outside.spawn, partial(function, *args), self._callback(then), self._callback(failed)
        )

    def _callback(self, function: Any) -> Method | None:
        if function is None:
            return None
        method = self._ownMethod(function)
        method.checkArity(1)
        return method

    def call(self, target: str | Room | int, method: str, *args: Any) -> Awaitable[Any]:
        """Calls the method of that name on another extension. Await it if you want the result or the refusal.

        `target` is a zone extension's key in the YAML, or a room or its id, on any node. A call to a room is one of
        that room's turns. So a room cannot call itself, and two extensions that await each other through a room wait
        until `handlerTimeout`.
        """
        question = ("call", target.name if isinstance(target, Room) else target, method, *args)
        answer: Awaitable[Any] = self._runner.askOutside(question, partial(self._call, target, method, args))
        return answer

    def _call(self, target: str | Room | int, method: str, args: tuple[Any, ...]) -> Answer:
        if isinstance(target, int) or (isinstance(target, Room) and not target.isLocal):
            if (room := self._zone.public.findRoom(roomId := _idOf(target))) is None:
                answer = Answer(
                    self._runner.runtime.loop, partial(self._runner.logUnanswered, CallInput(method, b""), None)
                )
                finish(self._runner.runtime, self._zone.remoteRooms.call(roomId, method, encode(args)), answer.settle)
                return answer
            target = room
        runner = self._zone.runnerOf(target)
        input = CallInput(method, runner.spec.method(method).pack(args), self._runner.room)
        if runner is self._runner and runner.room is not None:
            raise ValueError("A room cannot wait for its own next turn. Call the method directly, or use api.after")
        answer = Answer(runner.runtime.loop, partial(runner.logUnanswered, input, None))
        runner.enqueue(input, self._zone.noteCall(self._runner.room, runner.room, answer.settle))
        return answer


class ZoneApi(Api):
    """`self.api` in a zone extension."""

    __slots__ = ()

    async def loginUser(self, session: Session, name: str = "", *, externalId: str | None = None) -> User:
        """Lets in the client of a `loginRequest` and gives its user, or raises `Refusal`.

        A blank name becomes `Guest_N`. Bans hold, and a registered name needs the request's password. `externalId`
        vouches for an account instead. If the client has dropped meanwhile, the refusal is `connectionClosed`.
        """
        zone = self._zone
        if (attempt := zone.loggingIn.get(session)) is None:
            zone.logins.checkSession(session)
            raise Refusal("loginRefused", "That client is not asking to log in to this zone.")
        attempt.externalId = externalId
        return await zone.loginService.admit(session, name, attempt)

    async def reachRoom(self, user: User, room: Room | int) -> Room:
        """Gives the room, for a command or a `joinMe` of this user. Call it before anything that has an effect.

        If the room is on another node, the handler ends here, the user moves, and the request begins again there.
        """
        if not (found := await self._zone.locateRoom(_idOf(room))).isLocal:
            self._zone.moves.redirect(user, self._zone.otherNodes.nodeOf(found))
        return found

    def broadcast(self, name: str, data: Any, to: Room | Zone, *, exclude: User | None = None) -> None:
        """Sends a message to everyone in a room, or in `self.zone`, but for the user `exclude`."""
        if not isinstance(to, Room | Zone):
            raise TypeError(f"broadcast needs a room, or self.zone for everybody, not {to!r}")
        self._broadcast(self._message(name, data, to if isinstance(to, Room) else None), to.users, exclude)


class RoomApi(Api):
    """`self.api` in a room extension."""

    __slots__ = ()

    def broadcast(self, name: str, data: Any = None, *, exclude: User | None = None) -> None:
        """Sends a message to everyone who is in the room now, but for the user `exclude`."""
        room = self._runner.room
        assert room is not None
        self._broadcast(self._message(name, data, room), room.users, exclude)

    def seenBy(self, user: User, *path: str | int) -> dict[Any, Any]:
        """Gives the `Entities` at that path in the user's view, as the user saw them when sending what is being
        handled.

        The result maps each key to an object with the listed fields, as in `seenBy(user, "world", "blobs")[key].x`.
        Numbers are interpolated between two updates, as the browser client draws them. It holds only what that user was
        sent, so an item may have gone since, and it is empty for a client that is too far behind. A client that does
        not say what moment it was showing gets its latest update.
        """
        runner, pointer = self._runner, reduce(childPath, path, "")
        seen = runner.observer.looked(("seenBy", user.key, pointer), partial(runner.seenBy, user, pointer))
        return {key: SimpleNamespace(**fields) for key, fields in seen}
