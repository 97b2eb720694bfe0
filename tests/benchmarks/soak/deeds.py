"""The kinds of trouble. Each gets a new connection, and raises unless the server answers as its docs say."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import attrs

from ..benchmark import BenchmarkError
from ..frames import CLOSE, PONG, TEXT, frame, handshake, jsonFrame
from .peer import Peer

_PIXEL = {"on": True, "x": 1, "y": 2}
_GOODBYE = frame(CLOSE, (1000).to_bytes(2))
_PONG = frame(PONG, b"")
_FLOOD_SECONDS = 2

Act = Callable[[Peer, int], Awaitable[None]]
"""Also gets the number of earlier ones of its kind, by which it varies."""


@attrs.frozen
class Deed:
    label: str
    rate: float
    """How many begin in a second."""
    act: Act


async def _leave(peer: Peer, number: int) -> None:
    """By logging out, by closing, or by vanishing."""
    if number % 3 == 0:
        await peer.ask("logout")
    if number % 3 != 2:
        await peer.send(_GOODBYE)
        await peer.awaitClose()


async def _visit(peer: Peer, number: int) -> None:
    await peer.login("pixel")
    await peer.ask("joinMe")
    await peer.ask("call", _PIXEL, cmd="upd")
    await peer.ask("publicMessage", {"text": "Hello"})
    if number % 4 == 0:
        await peer.ask("getRoomList", {"watch": True})
    if number % 5 == 0:
        await peer.openRoom("board", join=number % 2 == 0)
    await peer.ask("leaveRoom" if number % 7 == 0 else "ping")
    await _leave(peer, number)


async def _resume(peer: Peer, number: int) -> None:
    token = await peer.login("pixel")
    await peer.ask("joinMe")
    await peer.send(jsonFrame({"op": "call", "cmd": "upd", "data": _PIXEL}))
    # Every other one leaves the old connection open, to be taken over.
    if number % 2:
        peer.drop()
    with await Peer.connect(peer.port) as again:
        await again.shakeHands()
        again.ids = peer.ids
        answer = await again.ask("resume", {"resumeToken": token, "seen": peer.seen})
        if answer["reset"] or not answer["rooms"]:
            raise BenchmarkError(f"The resume lost messages or the seat: {answer}")
        await again.ask("call", _PIXEL, cmd="upd")
        await _leave(again, number)


async def _playDurable(peer: Peer, number: int) -> None:
    await peer.login("bench")
    await peer.openRoom("duel")
    for cell in range(3):
        if (moves := await peer.ask("call", {"cell": cell}, cmd="play")) != cell + 1:
            raise BenchmarkError(f"Move {cell + 1} was counted as {moves}.")
    await _leave(peer, number)


async def _readSlowly(peer: Peer, number: int) -> None:
    peer.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    await peer.login("bench")
    await peer.openRoom("trouble")
    # 10 MB, which is more than maxOutputBytes and the system's buffers together.
    await peer.send(jsonFrame({"op": "call", "cmd": "gush", "data": {"times": 200}}))
    with suppress(ConnectionError):
        while True:
            # It is never silent, so only what it leaves unread can get it cut.
            await peer.send(_PONG)
            if number % 2:
                await peer.read(4096)
            await asyncio.sleep(0.05)


async def _fallSilent(peer: Peer, number: int) -> None:
    await peer.login("pixel")
    await peer.ask("joinMe")
    if number % 2:
        await peer.send(jsonFrame({"op": "ping"})[:-3])
    await peer.awaitClose()


async def _stallHandshake(peer: Peer, number: int) -> None:
    await peer.send(handshake(peer.port, "/ws")[: number % 3 * 40])
    await peer.awaitClose()


async def _neverLogIn(peer: Peer, number: int) -> None:
    await peer.shakeHands()
    await peer.hear(lambda message: message["data"]["code"] == "loginTimeout")


async def _resetAfterData(peer: Peer, number: int) -> None:
    if number % 3 == 0:
        await peer.send(handshake(peer.port, "/ws"))
    elif number % 3 == 1:
        await peer.shakeHands()
        await peer.send(jsonFrame({"op": "login", "data": {"zone": "pixel"}}) + jsonFrame({"op": "joinMe"}))
    else:
        await peer.login("bench")
        await peer.openRoom("duel")
        await peer.send(jsonFrame({"op": "call", "cmd": "play", "data": {"cell": 0}}))


def _flood(request: Callable[[int], bytes], perSecond: int, mayBeCut: bool = False) -> Act:
    """Sends at once what the limits let through in `_FLOOD_SECONDS`. Each must be answered, and not all at once.

    `mayBeCut` is for answers that come to more than maxOutputBytes, faster than they can be read.
    """
    ids = range(100, 100 + perSecond * _FLOOD_SECONDS)
    made: list[bytes] = []

    async def flood(peer: Peer, number: int) -> None:
        if not made:
            made.append(b"".join(map(request, ids)))
        began = time.monotonic()
        await peer.login("pixel")
        await peer.openRoom("board")
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(peer.send(made[0]))
                for _ in ids:
                    while not (await peer.nextPayload()).startswith(b'{"re":'):
                        pass
        except* ConnectionError:
            if not mayBeCut:
                raise
        else:
            # The first second of the allowance began with the connection, a moment earlier.
            if (elapsed := time.monotonic() - began) < _FLOOD_SECONDS - 1.5:
                raise BenchmarkError(f"A flood was let through in {elapsed:.2f} s.")

    return flood


def _requests(op: str, data: object, **envelope: object) -> Callable[[int], bytes]:
    return lambda id: jsonFrame({"id": id, "op": op, "data": data, **envelope})


async def _raise(peer: Peer, number: int) -> None:
    await peer.login("bench")
    await peer.openRoom("trouble")
    await peer.ask("call", cmd="fail", refusal="internalError")
    await peer.ask("call", cmd="failLater")
    await peer.hear(lambda message: message.get("msg") == "survived")
    await _leave(peer, number)


async def _hang(peer: Peer, number: int) -> None:
    await peer.login("bench")
    await peer.openRoom("trouble")
    if number % 2:
        await peer.send(jsonFrame({"op": "call", "cmd": "hang"}))
    else:
        await peer.ask("call", cmd="hang", refusal="internalError")
    await _leave(peer, number)


DEEDS = (
    Deed("Visits", 30, _visit),
    Deed("Drops and resumes", 10, _resume),
    Deed("Durable rooms opened and left", 4, _playDurable),
    Deed("Slow readers cut", 0.2, _readSlowly),
    Deed("Silent peers cut", 2, _fallSilent),
    Deed("Unfinished handshakes closed", 4, _stallHandshake),
    Deed("Clients closed for not logging in", 1, _neverLogIn),
    Deed("Resets just after data", 10, _resetAfterData),
    Deed("Floods of commands", 0.5, _flood(_requests("call", _PIXEL, cmd="upd"), 1000)),
    Deed("Floods of room list requests", 0.2, _flood(_requests("getRoomList", {"limit": 200}), 1000, mayBeCut=True)),
    Deed("Floods of long chat", 0.2, _flood(_requests("publicMessage", {"text": "x" * 2000}), 125)),
    Deed("Floods of broken JSON", 0.2, _flood(lambda id: frame(TEXT, b'{"op":[[['), 1000)),
    Deed("Commands and timers that raised", 1, _raise),
    Deed("Handlers that timed out", 0.5, _hang),
)
