"""A client on a bare socket, which reads only when it is told to and can end in any way."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import msgspec

from .. import frames
from ..benchmark import BenchmarkError
from ..generator import reset

_roomNumbers = count(1)


class Peer:
    def __init__(self, port: int) -> None:
        self.port = port
        self.seen = 0
        self.ids = count(1)
        self.socket = socket.socket()
        self.socket.setblocking(False)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._loop = asyncio.get_running_loop()
        self._unread = self._latest = b""
        self._frames: deque[tuple[int, bytes]] = deque()
        # A pong must not land inside a frame that is half sent.
        self._sending = asyncio.Lock()

    @classmethod
    async def connect(cls, port: int) -> "Peer":
        peer = cls(port)
        await peer._loop.sock_connect(peer.socket, ("127.0.0.1", port))
        return peer

    def __enter__(self) -> "Peer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.drop()

    def drop(self) -> None:
        if self.socket.fileno() >= 0:
            reset(self.socket)

    async def send(self, data: bytes) -> None:
        async with self._sending:
            await self._loop.sock_sendall(self.socket, data)

    async def read(self, size: int = 65536) -> bytes:
        # A read that finds data does not give way, so a flood's answers would hold up every other peer.
        await asyncio.sleep(0)
        if not (data := await self._loop.sock_recv(self.socket, size)):
            raise ConnectionResetError("The server has closed the connection.")
        return data

    async def awaitClose(self) -> bytes:
        """Answers nothing, not even a ping. Gives what came."""
        data = b""
        with suppress(ConnectionError):
            while True:
                data += await self.read()
        return data

    async def shakeHands(self) -> None:
        await self.send(frames.handshake(self.port, "/ws"))
        data = b""
        while b"\r\n\r\n" not in data:
            data += await self.read()
        head, _, self._unread = data.partition(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 101"):
            raise BenchmarkError(f"The handshake was refused: {head!r}")

    async def nextPayload(self) -> bytes:
        while True:
            while not self._frames:
                whole, self._unread = frames.splitFrames(self._unread + await self.read())
                self._frames += whole
            kind, payload = self._frames.popleft()
            if kind == frames.TEXT:
                self.seen += 1
                self._latest = payload
                return payload
            if kind != frames.PING:
                raise BenchmarkError(f"Got a frame of kind {kind:#x}, {payload!r}, after {self._latest[:200]!r}.")
            await self.send(frames.frame(frames.PONG, payload))

    async def hear(self, isWanted: Callable[[dict], bool]) -> dict:
        while not isWanted(message := msgspec.json.decode(await self.nextPayload())):
            pass
        return message

    async def ask(self, op: str, data: object = None, refusal: str | None = None, **envelope: object) -> dict:
        """Raises unless the answer is `refusal`, or without one a success."""
        id = next(self.ids)
        await self.send(frames.jsonFrame({"id": id, "op": op, "data": data, **envelope}))
        answer = await self.hear(lambda message: message.get("re") == id)
        if answer.get("error", {}).get("code") != refusal:
            raise BenchmarkError(f"{op} {envelope} got {answer}, and should have got {refusal or 'a success'}.")
        return answer.get("ok")

    async def login(self, zone: str) -> str:
        """Gives the token for resuming."""
        await self.shakeHands()
        return (await self.ask("login", {"zone": zone}))["resumeToken"]

    async def openRoom(self, extension: str, join: bool = True) -> None:
        # `joinMe` leads only to the default group.
        name = f"Own {next(_roomNumbers)}"
        await self.ask("createRoom", {"name": name, "group": "own", "isGame": True, "extension": extension})
        if join:
            await self.ask("joinRoom", {"room": name})
