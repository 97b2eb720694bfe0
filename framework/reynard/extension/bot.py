"""Bots: users without a socket, played by code on the server."""

import asyncio
import inspect
import logging
import random
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, ClassVar, Protocol

from ..core import requests
from ..core.data.values import plain
from ..core.messages.notices import CoreEvent, ExtensionMessage, Notice, ViewEvent
from ..core.model import Session, User
from ..core.refusal import Refusal
from ..core.serialqueue import SerialQueue
from ..loading.misspellings import checkBot
from ..loading.references import referenceTo, resolve
from ..runtime.context import ZoneContext
from ..runtime.inputs import CommandInput
from ..runtime.runner import ExtensionRunner
from ..sync.diff import unpack
from .errors import HANDLER_FAILURES
from .randomness import SeededRandom
from .result import Answer

_RETRY_SECONDS = 1


class Bot:
    """Plays as a client would: it knows what it is sent, and acts through commands. `api.addBot` seats one.

    Its callbacks may be `async`, and run one at a time. After a reload or a restart it is a new instance, and is shown
    its view again. Define its class at the top level of a module, so that it can be found then. A bot keeps no room
    from counting as empty.
    """

    delay: ClassVar[float] = 0
    """Seconds between a change of the view and `onView`."""

    key: str
    """Its user's key."""
    name: str
    """Its user's name."""
    random: random.Random
    """Random numbers of its own."""
    _session: "BotSession"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        checkBot(cls)

    def onView(self, view: Any) -> Awaitable[None] | None:
        """Gets the latest view, as dicts, lists and scalars, `delay` seconds after it has changed."""
        return None

    def onMessage(self, name: str, data: Any) -> Awaitable[None] | None:
        """Gets each extension message that is sent to the bot."""
        return None

    def call(self, command: str, /, **arguments: Any) -> Awaitable[Any]:
        """Issues a command. Await it if you want the answer. A refusal that nobody awaits is logged."""
        return self._session.call(command, plain(arguments))


def findBot(reference: str) -> type[Bot] | None:
    kind = resolve(reference)
    return kind if kind is not None and issubclass(kind, Bot) else None


class BotZone(ZoneContext, Protocol):
    def route(self, user: User, request: requests.Call) -> ExtensionRunner: ...


class BotSession(Session):
    def __init__(self, zone: BotZone, kind: type[Bot], isFromOutside: bool = False) -> None:
        super().__init__(None, SerialQueue(zone.runtime.scheduler), self.close)
        self.reference = referenceTo(kind)
        self.isFromOutside = isFromOutside
        """Whether an extension other than its room's has added it, since the server started."""
        self._zone = zone
        self._kind = kind
        self._bot: Bot | None = None
        self._random: SeededRandom | None = None
        # Apart from `queue`, so that a callback can await its own command.
        self._callbacks = SerialQueue(zone.runtime.scheduler)
        self._view: bytes | None = None
        self._isViewDue = False
        self._log = logging.getLogger(f"reynard.extension.{zone.name}.{kind.__name__}")

    def renew(self) -> None:
        """After a reload, switches to the new version of the bot's class."""
        self._kind, self._bot = findBot(self.reference) or self._kind, None
        self._showView(self._kind.delay)

    def send(self, notice: Notice) -> None:
        if self.isClosed:
            return
        if isinstance(notice, ViewEvent):
            self._view = notice.view
            self._showView(self._kind.delay)
        elif isinstance(notice, ExtensionMessage):
            if self._callbacks.waiting < self._zone.runtime.world.limits.maxPendingRequests:
                self._queueCallback("onMessage", lambda bot: bot.onMessage(notice.name, plain(notice.data)))
        elif isinstance(notice, CoreEvent) and notice.name == "roomLeft":
            self._view = None
            self.queue.push(self._logOutIfInNoRoom)

    def _logOutIfInNoRoom(self) -> None:
        self.queue.release()
        if self.user is not None and not self.user.rooms:
            self._zone.logins.logout(self.user)

    def _showView(self, delay: float) -> None:
        def show(bot: Bot) -> Awaitable[None] | None:
            self._isViewDue = False
            return None if self._view is None else bot.onView(unpack(self._view))

        if not self._isViewDue:
            self._isViewDue = True
            self._zone.runtime.world.clock.callLater(delay, self._queueCallback, "onView", show)

    def _queueCallback(self, name: str, callback: Callable[[Bot], Any]) -> None:
        self._callbacks.push(lambda: self._zone.runtime.startTask(self._run(name, callback)))

    async def _run(self, name: str, callback: Callable[[Bot], Any]) -> None:
        runtime = self._zone.runtime
        try:
            if self.user is not None and not runtime.isStopping:
                async with asyncio.timeout(runtime.world.limits.handlerTimeout):
                    if inspect.isawaitable(result := callback(self._instance())):
                        await result
        except Refusal as refusal:
            self._onIgnoredRefusal(name, refusal)
        except HANDLER_FAILURES as error:
            self._log.error("%s of the bot %s failed", name, self._kind.__name__, exc_info=error)
            runtime.inspector.handlerFailed(error)
        finally:
            self._callbacks.release()

    def _instance(self) -> Bot:
        assert self.user is not None
        if self._bot is None:
            self._bot = self._kind()
            self._random = self._random or SeededRandom(self._zone.runtime.world.entropy(16))
            vars(self._bot).update(key=self.user.key, name=self.user.name, random=self._random, _session=self)
        return self._bot

    def call(self, command: str, arguments: Any) -> Answer:
        answer = Answer(self._zone.runtime.loop, partial(self._onIgnoredRefusal, command))

        def done(result: Any, refusal: Refusal | None) -> None:
            if refusal is not None and refusal.code in ("busy", "storeUnavailable"):
                # The view will not change, so nothing else would make the bot try again.
                self._showView(_RETRY_SECONDS)
            answer.settle(result, refusal)

        def begin() -> None:
            self.queue.release()
            try:
                if self.user is None or self._zone.runtime.isStopping:
                    raise Refusal("connectionClosed", "The bot has left.")
                runner = self._zone.route(self.user, requests.Call(command, arguments))
            except Refusal as refusal:
                done(None, refusal)
            else:
                runner.runOrQueue(CommandInput(self.user, command, arguments), done)

        self.queue.push(begin)
        return answer

    def _onIgnoredRefusal(self, name: str, refusal: Refusal) -> None:
        # A match can end, or a player take their seat back, while a bot's move is on its way.
        if refusal.code not in ("internalError", "connectionClosed", "notPlaying"):
            self._log.warning("%s of the bot %s was refused: %s", name, self._kind.__name__, refusal)
