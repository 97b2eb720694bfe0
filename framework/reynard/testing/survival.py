"""Checks that a reload, a refused turn or a crash between its turns does not change a game."""

import json
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

from ..client.patches import applyPatch
from ..core.refusal import Refusal
from ..runtime.inputs import Input, InputTarget, NoInput
from ..runtime.roomrunner import RoomRunner
from .client import ScriptedClient
from .server import MemoryServer
from .subjects import Subject


def checkSurvival(subject: Subject, play: Callable[[MemoryServer], object], **options: Any) -> None:
    """Runs `play(server)` undisturbed, and again with a reload, an undone turn or a crash before each step.

    It fails unless every client gets the same answers, messages and views each time. A step is a request, an `advance`
    or a `tick`. `options` go to `MemoryServer`.

    The last two hit only durable rooms. The crash loads each from its stored record into a new instance, and
    leaves the connections as they are. To drop those too, use `server.restart(crash=True)`.
    """
    expected = _playOnce(subject, play, options, lambda server: None)
    if not any(expected):
        raise ValueError("No client was sent an answer, a message or a view, so nothing has been checked")
    if expected != _playOnce(subject, play, options, lambda server: None):
        raise AssertionError("Two undisturbed games differ. Use api.random and api.now, and keep no data in the module")
    for name, disturb in (("a reload", _reload), ("a Refusal", _refuse), ("a crash", _loadFromStore)):
        try:
            sent = _playOnce(subject, play, options, disturb)
        except Exception as error:
            raise AssertionError(f"With {name} before each step, the game fails: {error!r}") from error
        for number, pair in enumerate(zip(expected, sent, strict=True), 1):
            for before, after in zip_longest(*pair, fillvalue="nothing"):
                if before != after:
                    raise AssertionError(
                        f"With {name} before each step, client {number} is sent something else:\n"
                        f"  undisturbed: {before}\n  now:         {after}"
                    )


def _playOnce(subject: Subject, play: Any, options: Any, disturb: Callable[[MemoryServer], None]) -> list[list[str]]:
    with MemoryServer(subject, **options) as server:
        server.beforeStep = partial(_betweenTurns, server, disturb)
        play(server)
        server.advance(0)
        return [_gameOf(client) for client in server.clients]


def _betweenTurns(server: MemoryServer, disturb: Callable[[MemoryServer], None]) -> None:
    server.advance(0)
    if not any(runner.isBusy for zone in server.registry.zones.values() for runner in zone.allRunners):
        disturb(server)
        server.advance(0)


def _gameOf(client: ScriptedClient) -> list[str]:
    """What the game has sent the client. Without logins and room updates, which name the code's version."""
    starts = (
        b'{"msg"',
        b'{"event":"state"',
        b'{"event":"patch"',
        b'{"event":"matchChanged"',
        *(b'{"re":%d,' % id for id in client.callIds),
    )
    sent, views = [], dict[int, Any]()
    for frame in client.frames:
        if frame.startswith(starts):
            message = json.loads(frame, parse_float=_asClientsSeeIt)
            if (event := message.get("event")) in ("state", "patch"):
                old = views.get(room := message["room"])
                views[room] = message["data"] if event == "state" else applyPatch(old, message["data"])
                if event == "patch" and json.dumps(views[room]) == json.dumps(old):
                    continue
                message = {"room": room, "view": views[room]}
            sent.append(json.dumps(message, ensure_ascii=False))
    return sent


def _asClientsSeeIt(text: str) -> float:
    """A 0 in a `float` field comes back from the store as 0.0, which changes no game."""
    return int(number) if (number := float(text)).is_integer() else number


class _Refused(Input):
    hasAnswer = True

    @property
    def name(self) -> str:
        return "a refused command"

    def invoke(self, runner: InputTarget) -> None:
        raise Refusal("refused", "The test kit refuses this turn.")


def _durableRooms(server: MemoryServer) -> list[RoomRunner]:
    return [runner for zone in server.registry.zones.values() for runner in zone.roomRunners.values() if runner.saver]


def _reload(server: MemoryServer) -> None:
    server.reload()


def _refuse(server: MemoryServer) -> None:
    for runner in _durableRooms(server):
        runner.enqueue(_Refused(), lambda result, refusal: None)


def _loadFromStore(server: MemoryServer) -> None:
    """What a crash does to a room, without the new ids and connections that would make two games differ anyway."""
    for runner in _durableRooms(server):
        runner.lifecycle.sleep()
        runner.enqueueUnanswered(NoInput())
