"""WebSocket, on the sans-I/O layer of the `websockets` library."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from msgspec import DecodeError
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET
from websockets import datastructures, http11
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import Protocol, Side, State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from ..core.messages.notices import CompactView, Notice
from ..core.messages.packed import PackedMessage
from ..core.model import User
from .connection import ConnectionManager, Listener, Offer, Receiver, SocketConnection
from .formats import WireFormat
from .frames import BINARY, DATA, TEXT, TextChecker, endOfFrames, frameOf, wholeFrames
from .http import BoundedRequest, HttpSocket
from .interpreted import InterpreterAdapter, MakeInterpreter
from .proxies import addressOf, readdress
from .tls import TlsTransport
from .upgrades import acceptance

_PING = Frame(Opcode.PING, b"").serialize(mask=False)
# In bytes.
_FEW_INPUTS = 400
_UNPRINTABLE = re.compile(rb"[^\t -~]")
# Not GOING_AWAY: Firefox sends that when a page reloads, and Caddy when its configuration does.
DELIBERATE = (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD)


class WebSocketFormat(WireFormat):
    def frame(self, notice: Notice) -> bytes:
        if type(notice) is CompactView:
            return frameOf(notice.payload)
        return frameOf(self._encode(notice), TEXT if self._isText and type(notice) is not PackedMessage else BINARY)


class WebSocketConnection(SocketConnection[bytes | Frame]):
    def __init__(
        self, transport: Any, manager: ConnectionManager, listen: Callable[[], Listener] | None = None
    ) -> None:
        self._maxBytes = manager.limits.maxMessageBytes
        # The start of a frame whose end has not come.
        self._unread: bytearray | None = None
        # For the rarer frames. It is given only whole ones, and dropped again once it has no message half read.
        self._parser: Protocol | None = None
        self._text: TextChecker | None = None
        self._fragments: bytearray | None = None
        super().__init__(transport, manager, listen)

    def dataReceived(self, data: bytes) -> None:
        if self.isOpen:
            frames = wholeFrames(data, self._maxBytes) if self._unread is None and self._parser is None else None
            self.framesReceived(self._parse(data) if frames is None else frames)

    framesReceived: Callable[..., None] = SocketConnection.unitsReceived

    def _parse(self, data: bytes) -> list[bytes | Frame]:
        unread = self._unread or bytearray()
        unread += data
        end = endOfFrames(unread, self._maxBytes)
        data = bytes(unread[:end])
        del unread[:end]
        self._unread = unread or None
        if self._parser is None and (common := wholeFrames(data, self._maxBytes)) is not None:
            return common
        parser = self._needParser()
        parser.receive_data(data)
        frames = cast("list[Frame]", parser.events_received())
        self._text = self._text or TextChecker()
        if (count := self._text.countValid(frames)) < len(frames):
            if parser.state is not State.OPEN:
                # It has read on, and has an answer ready to a later close or mistake.
                self._parser = None
            self._needParser().fail(CloseCode.INVALID_DATA, "invalid UTF-8")
        return [*frames[:count]]

    def _needParser(self) -> Protocol:
        self._parser = self._parser or Protocol(Side.SERVER, max_size=self._maxBytes)
        return self._parser

    def messageReceived(self, message: bytes) -> int:
        """Gives the bytes that it has cost beyond its own."""
        raise NotImplementedError

    def handle(self, unit: bytes | Frame) -> int:
        if isinstance(unit, bytes):
            return len(unit) + self.messageReceived(unit)
        if unit.opcode in DATA:
            return len(unit.data) + self._assemble(unit)
        if unit.opcode is Opcode.PONG:
            self.listener.ponged()
        return len(unit.data)

    def _assemble(self, unit: Frame) -> int:
        message = unit.data
        if not unit.fin or self._fragments is not None:
            self._fragments = self._fragments or bytearray()
            self._fragments += message
            if not unit.fin:
                return 0
            message, self._fragments = self._fragments, None
        return self.messageReceived(bytes(message))

    def caughtUp(self) -> None:
        if (parser := self._parser) is None:
            return
        self._sendControlFrames(parser)
        if parser.eof_sent:
            goodbye = parser.close_rcvd
            self.listener.connectionLost(isFinal=goodbye is None or goodbye.code in DELIBERATE)
        elif parser.state is State.OPEN and not (self._text and self._text.isInsideMessage):
            self._parser = self._text = None

    def ping(self) -> None:
        self._outbox.writeControl(_PING)

    def finish(self, stopping: bool) -> None:
        parser = self._needParser()
        if parser.state is State.OPEN:
            parser.send_close(CloseCode.SERVICE_RESTART if stopping else CloseCode.NORMAL_CLOSURE)
        self._sendControlFrames(parser)
        super().finish(stopping)

    def _sendControlFrames(self, parser: Protocol) -> None:
        for frame in parser.data_to_send():
            self._outbox.writeControl(frame)


class NativeWebSocket(WebSocketConnection):
    carriesBytes = True
    listener: Receiver

    def __init__(self, transport: Any, manager: ConnectionManager, format: WebSocketFormat) -> None:
        self.format, self._decode, self._decodeInput = format.format, format.decode, format.decodeInput
        super().__init__(transport, manager)

    def handle(self, unit: bytes | Frame) -> int:
        if type(unit) is not bytes:
            return super().handle(unit)
        id, request = self._decode(unit)
        self.listener.receive(id, request, size := len(unit))
        return size

    def messageReceived(self, message: bytes) -> int:
        return self.handle(message) - len(message)

    def handleRead(self, data: bytes, user: User, offer: Offer | None) -> bool:
        """Offers short calls straight to the room. They are not timed, since a tick reads so few of them."""
        if (
            offer is None
            or len(data) > _FEW_INPUTS
            or self._unread is not None
            or self._parser is not None
            or user.session.link is not self
            or type(self._transport) is TlsTransport
            or (frames := wholeFrames(data, self._maxBytes)) is None
        ):
            return super().handleRead(data, user, offer)
        self._silentBeats = 0
        while type(frame := frames[0]) is bytes and self._allowance and self._byteAllowance > 0:
            try:
                call = self._decodeInput(frame)
            except (ValueError, DecodeError):
                break
            if not offer(user, call):
                break
            self._allowance -= 1
            self._byteAllowance -= len(frame)
            del frames[0]
            if not frames:
                return True
        self.unitsReceived(frames)
        return False


class InterpretedWebSocket(WebSocketConnection):
    """One message to a binary frame."""

    listener: InterpreterAdapter

    def __init__(self, transport: Any, manager: ConnectionManager, make: MakeInterpreter) -> None:
        super().__init__(transport, manager, lambda: InterpreterAdapter(self, manager, frameOf, make))

    def messageReceived(self, message: bytes) -> int:
        return self.listener.messageReceived(message) - len(message)


class WebSocketResource(Resource):
    """Shakes hands, and takes the socket over from the web server."""

    isLeaf = True

    def __init__(self, connectors: Mapping[str | None, Callable[[Any], WebSocketConnection]]) -> None:
        """Each makes a connection of a transport. They go by subprotocol, where None stands for no known one."""
        super().__init__()  # type: ignore[no-untyped-call]
        self._connectors = connectors

    def _choose(self, handshake: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
        return next((name for name in offered if name in self._connectors), None)

    def render_GET(self, request: BoundedRequest) -> bytes | int:
        if (refusal := request.connectRefusal()) is not None:
            request.setResponseCode(refusal[0])
            request.setHeader("content-type", "text/plain; charset=utf-8")  # type: ignore[no-untyped-call]
            return refusal[1]
        headers = datastructures.Headers()
        for name, values in request.requestHeaders.getAllRawHeaders():
            for value in values:
                if name.lower().startswith((b"connection", b"upgrade", b"sec-websocket")):
                    headers[name.decode("latin-1")] = _UNPRINTABLE.sub(b"?", value).decode()
        handshake = ServerProtocol(select_subprotocol=lambda handshake, offered: self._choose(handshake, offered))
        response = handshake.accept(http11.Request("/", headers))
        if response.status_code != 101:
            request.setResponseCode(response.status_code)
            request.setHeader("content-type", "text/plain; charset=utf-8")  # type: ignore[no-untyped-call]
            return bytes(response.body)
        self._connect(request.httpSocket, request.address, handshake.subprotocol, response.serialize())
        return NOT_DONE_YET

    def upgrade(self, httpSocket: HttpSocket, headers: Mapping[str, str]) -> None:
        """The same as `render_GET`, for a handshake that is known to be valid."""
        forwardedFor, offered = headers.get("x-forwarded-for"), headers.get("sec-websocket-protocol")
        address = httpSocket.clientAddress([forwardedFor.encode()] if forwardedFor else [])
        if (refusal := httpSocket.connectRefusal(headers.get("origin"), headers.get("host"), address)) is not None:
            httpSocket.refuse(*refusal)
        else:
            subprotocol = offered if offered in self._connectors else None
            self._connect(httpSocket, address, subprotocol, acceptance(headers["sec-websocket-key"], subprotocol))

    def _connect(self, httpSocket: HttpSocket, address: str, subprotocol: str | None, response: bytes) -> None:
        if address != addressOf(httpSocket.transport):
            readdress(httpSocket.transport, address)
        httpSocket.handOver(self._connectors[subprotocol]).writeFirst(response)
