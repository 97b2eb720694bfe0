"""The greedy clients, each kind at an address of its own. They share one process, beside the player's."""

import asyncio
import itertools
import re
import resource
from contextlib import suppress

import msgspec

from ..frames import PONG, frame, handshake, jsonFrame, splitFrames

_LONGEST_SECONDS = 4000
_CUT = (OSError, asyncio.IncompleteReadError)


class Caller:
    def __init__(self, port: int, number: int) -> None:
        self._port, self._header = port, f"X-Forwarded-For: 192.0.2.{number}\r\n"

    async def dial(self):
        return await asyncio.open_connection("127.0.0.1", self._port)

    def post(self, path: str, body: str = "", method: str = "POST") -> bytes:
        return f"{method} {path} HTTP/1.1\r\n{self._header}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    async def connect(self, op: str | None = "login", **keys: object) -> "Socket":
        reader, writer = await self.dial()
        writer.write(handshake(self._port, "/ws")[:-2] + self._header.encode() + b"\r\n")
        if b" 101 " not in await reader.readuntil(b"\r\n\r\n"):
            writer.close()
            raise ConnectionRefusedError
        socket = Socket(reader, writer)
        if op is not None:
            socket.welcome = await socket.ask(op, {"zone": "bench", **keys})
        return socket


class Socket:
    def __init__(self, reader, writer) -> None:
        self.reader, self.writer, self.welcome = reader, writer, {}

    async def ask(self, op: str, data: object = None, **envelope: str) -> dict:
        self.writer.write(jsonFrame({"id": 1, "op": op, "data": data, **envelope}))
        unread = b""
        while data := await self.reader.read(1 << 20):
            frames, unread = splitFrames(unread + data)
            for _, payload in frames:
                if payload.startswith(b'{"re":1'):
                    return msgspec.json.decode(payload)
        raise ConnectionResetError

    async def drain(self) -> None:
        for count in itertools.count():
            if not await self.reader.read(1 << 20):
                return
            if count % 100 == 0:
                self.writer.write(frame(PONG, b""))

    async def flood(self, data: bytes) -> None:
        draining = asyncio.create_task(self.drain())
        try:
            while not draining.done():
                self.writer.write(data)
                await self.writer.drain()
                await asyncio.sleep(0.002)
        finally:
            draining.cancel()
            self.writer.close()


async def again(action, pause: float = 0.002) -> None:
    while True:
        with suppress(*_CUT):
            await action()
        await asyncio.sleep(pause)


async def hoard(caller: Caller) -> None:
    held = []

    async def takeOne():
        held.append(await caller.connect(None))

    await again(takeOne)


async def logInAndDrop(caller: Caller) -> None:
    (await caller.connect()).writer.transport.abort()


async def pollWithoutFetching(caller: Caller) -> None:
    reader, writer = await caller.dial()

    async def post(path, body=""):
        writer.write(caller.post(path, body))
        length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
        return (await reader.readexactly(int(length[1]) if length else 0)).decode().strip()

    lists = ['{"op":"getRoomList","id":1,"data":{"limit":200}}'] * 40
    while True:
        id = await post("/poll/open")
        await post("/poll/send", "\n".join([f"{id} 1", '{"id":0,"op":"login","data":{"zone":"bench"}}', *lists]))


async def queueBallast(caller: Caller, ballast: bytes) -> None:
    await (await caller.connect()).flood(ballast)


async def register(caller: Caller, names) -> None:
    (await caller.connect("register", nick=f"crowd{next(names)}", password="password")).writer.close()


async def makeRooms(caller: Caller, names) -> None:
    socket = await caller.connect()
    while True:
        for _ in range(10):
            await socket.ask("createRoom", {"name": f"litter{next(names)}", "isGame": True})
        await socket.ask("logout")
        await socket.ask("login", {"zone": "bench"})


async def askRoutes(caller: Caller) -> None:
    reader, writer = await caller.dial()
    while True:
        writer.write(caller.post("/bench/count", method="GET") * 500)
        answered = 0
        while answered < 500:
            answered += (await reader.readuntil(b"\r\n\r\n")).count(b"HTTP/1.1")


async def enterSquare(caller: Caller) -> Socket:
    socket = await caller.connect()
    await socket.ask("joinRoom", {"room": "Square"})
    return socket


async def makeFriends(caller: Caller, count: int) -> Socket:
    popular = await caller.connect(nick="popular", params={"member": "popular"})
    for number in range(count):
        friend = await caller.connect(nick=f"friend{number}", params={"member": str(number)})
        await popular.ask("call", {"key": friend.welcome["ok"]["user"]["key"]}, cmd="befriend")
        friend.writer.close()
    return popular


async def _press(port: int, size: int, pipe) -> None:
    callers, names = (Caller(port, number) for number in itertools.count(1)), itertools.count()
    audience = next(callers)
    async with asyncio.TaskGroup() as group:
        popular = await makeFriends(next(callers), min(size, 200))
        for _ in range(size - 1):
            group.create_task((await enterSquare(audience)).drain())
        chatter = await enterSquare(next(callers))
        ballast = jsonFrame({"op": "call", "cmd": "wait", "data": {"ballast": [{}] * 20_000}})
        staller, registrar = next(callers), next(callers)
        actions = [lambda: queueBallast(staller, ballast)] * (size // 5) + [lambda: register(registrar, names)] * size
        for act in (logInAndDrop, pollWithoutFetching, askRoutes, lambda caller: makeRooms(caller, names)):
            actions.append(lambda act=act, caller=next(callers): act(caller))  # noqa: B008
        for work in (
            hoard(next(callers)),
            chatter.flood(jsonFrame({"op": "publicMessage", "data": {"text": "Hello, everybody"}}) * 20),
            popular.flood(jsonFrame({"id": 2, "op": "getFriends"}) * 20),
            *map(again, actions),
        ):
            group.create_task(work)
        pipe.send("ready")


def press(port: int, size: int, pipe) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    asyncio.run(asyncio.wait_for(_press(port, size, pipe), _LONGEST_SECONDS))
