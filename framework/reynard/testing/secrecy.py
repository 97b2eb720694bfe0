"""Checks that a secret in a game makes no difference to what the other clients are sent."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import zip_longest
from typing import Any, TypeVar

from ..core.refusal import Refusal
from ..durability.statecodec import tryPack
from .client import ScriptedClient
from .server import MemoryServer
from .subjects import Subject
from .ticking import tickingRooms

Secret = TypeVar("Secret")


def checkSecrecy(
    subject: Subject,
    play: Callable[[MemoryServer, Secret], ScriptedClient | Iterable[ScriptedClient]],
    *secrets: Secret,
    **options: Any,
) -> None:
    """Plays one game for each secret, and fails unless all who don't hold it are sent the same bytes in each.

    `play(server, secret)` returns the clients that may know the secret. The games have the same seed, and `options` go
    to `MemoryServer`. A failure shows the first message that differs. It also fails if the secret made no difference to
    the game at all. After `play`, a ticking room runs on until it has sent one more update.
    """
    if len(secrets) < 2:
        raise ValueError("checkSecrecy compares games, so it needs at least two secrets")
    games = [_playOnce(subject, play, secret, options) for secret in secrets]
    first, *others = [sent for sent, _ in games]
    for secret, sent in zip(secrets[1:], others, strict=True):
        if sent.keys() != first.keys():
            raise ValueError("play must connect the same clients, and return the same ones, for every secret")
        for outsider, frames in sent.items():
            for number, pair in enumerate(zip_longest(first[outsider], frames, fillvalue=b"nothing"), 1):
                if pair[0] != pair[1]:
                    raise AssertionError(
                        f"The secret reaches {outsider}, in message {number}:\n"
                        f"  with {secrets[0]!r}: {pair[0].decode()}\n  with {secret!r}: {pair[1].decode()}"
                    )
    if all(hidden == games[0][1] for _, hidden in games):
        raise ValueError("The game is the same for every secret, so nothing has been checked. play must use the secret")


def _deliverAll(server: MemoryServer) -> None:
    """Sends what is being held back. Time passes only for a client's latency and for a ticking room's next update."""
    slowest = max((client.latency + client.jitter for client in server.clients), default=0)
    for client in server.clients:
        client.latency = client.jitter = 0
    server.advance(slowest)
    for zone in server.registry.zones.values():
        for runner in zone.roomRunners.values():
            runner.views.endPause()
    for client in server.clients:
        if not client.isConnected:
            with suppress(Refusal):
                client.resume()
    server.advance(0)
    if rates := [ticker.rates for ticker in tickingRooms(server.registry).values()]:
        server.tick(max(math.ceil(rate / (patchRate or rate)) for rate, patchRate in rates))


def _playOnce(
    subject: Subject, play: Any, secret: object, options: dict[str, Any]
) -> tuple[dict[str, list[bytes]], list[Any]]:
    """Gives what the outsiders were sent, and all else that shows whether the secret was in the game."""
    with MemoryServer(subject, **options) as server:
        insiders = play(server, secret)
        if insiders is None:
            raise ValueError("play must return the clients that hold the secret, or [] if none does")
        insiders = [insiders] if isinstance(insiders, ScriptedClient) else list(insiders)
        _deliverAll(server)
        sent = {
            f"client {number} ({client.user.get('name', 'not logged in')})": list(client.frames)
            for number, client in enumerate(server.clients, 1)
            if client not in insiders
        }
        runners = [runner for zone in server.registry.zones.values() for runner in zone.allRunners]
        hidden = [
            [list(client.frames) for client in insiders],
            [tryPack(runner.extension.state) for runner in runners if hasattr(runner, "extension")],
            server.inspector.digest,
            server.store.contents(),
        ]
    if not any(sent.values()):
        raise ValueError("Nobody but the holders of the secret was sent anything, so nothing has been checked")
    return sent, hidden
