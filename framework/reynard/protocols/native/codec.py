"""Decodes requests and encodes notices, in JSON or MessagePack."""

import sys
from functools import cache
from types import ModuleType
from typing import Annotated, Any, Literal

import msgspec
from zope.interface import implementer

from ...core import requests
from ...core.data.reader import Reader
from ...core.data.values import checkInbound, nests
from ...core.messages.notices import Answer, CompactView, CoreEvent, ExtensionMessage, Failure, Notice, TimedViewEvent
from ...core.messages.packed import PackedMessage
from ...core.refusal import Refusal
from ...core.requests import Call
from ...features.plugins import installedFeatures, requestsOf
from ...interfaces import IWireProtocol

# The one byte that starts neither MessagePack nor UTF-8.
_PACKED = b"\xc1"
_UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
_SHAPES = bytes.maketrans(b"123456789{", b"000000000[")
_LONG_INTEGER = b"0" * 16
_LONG_FRACTION = b"." + _LONG_INTEGER
_TOO_DEEP = "The message is nested too deeply."
_ID_RANGE = msgspec.Meta(ge=0, le=2**53)
_SAFE_RANGE = msgspec.Meta(ge=-(2**53), le=2**53)
_NUMBER_RANGE = msgspec.Meta(ge=1, le=2**31)
_FINITE = msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)
_WHOLE = msgspec.Meta(multiple_of=1)


class _Addressed(msgspec.Struct, kw_only=True, gc=False):
    # Some engines write every number as a float.
    id: Annotated[int, _ID_RANGE] | Annotated[float, _ID_RANGE, _WHOLE] | None = None


class _Envelope(_Addressed, forbid_unknown_fields=True):
    op: str
    data: Any = None
    cmd: str | None = None
    room: Annotated[int, _SAFE_RANGE] | Annotated[float, _SAFE_RANGE, _WHOLE] | str | None = None
    ext: str | None = None
    number: Annotated[int, _NUMBER_RANGE] | Annotated[float, _NUMBER_RANGE, _WHOLE] | None = None
    seenAt: requests.Moment | None = None


_Scalar = Annotated[int, _SAFE_RANGE] | Annotated[float, _FINITE] | str | bool | None


class _Input(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A call without an id. Its types let nothing through that `decode` would refuse."""

    op: Literal["call"]
    cmd: str
    data: dict[str, _Scalar | list[_Scalar] | dict[str, _Scalar]] | list[_Scalar] | None = None
    room: Annotated[int, _SAFE_RANGE] | None = None
    number: Annotated[int, _NUMBER_RANGE] | None = None
    seenAt: requests.Moment | None = None


@implementer(IWireProtocol)
class NativeProtocol:
    def __init__(self, encoding: ModuleType, maxNesting: int, packs: bool = False) -> None:
        """`encoding` is `msgspec.json` or `msgspec.msgpack`. `packs` needs a transport that can carry bytes."""
        self._packs = packs
        self.isText = encoding is msgspec.json
        self._decodeEnvelope = encoding.Decoder(_Envelope).decode
        self.decodeInput = encoding.Decoder(_Input).decode
        self._decodeId = encoding.Decoder(_Addressed).decode
        self._encode = encoding.Encoder().encode
        self._maxNesting = maxNesting
        # Each level takes two brackets.
        self._shallowBytes = 2 * maxNesting

    def decode(self, message: bytes) -> tuple[int | None, requests.Request | Refusal]:
        try:
            envelope = self._decodeEnvelope(message)
        except _UNREADABLE as error:
            if self._packs and message.startswith(_PACKED) and len(message) >= 4:
                return None, requests.PackedCall(message[1], int.from_bytes(message[2:4]), message[4:])
            cause = _TOO_DEEP if isinstance(error, RecursionError) else str(error)
            return self._salvageId(message), Refusal("badRequest", cause[:300])
        id, room = envelope.id, envelope.room
        if id is not None:
            id = int(id)
        if room is not None and type(room) is float:
            room = int(room)
        try:
            # JSON holds nothing that could not be sent on, but for great depth and long integers.
            shape = message.translate(_SHAPES) if self.isText else _LONG_INTEGER
            longs = shape.count(_LONG_INTEGER)
            if (longs and longs > shape.count(_LONG_FRACTION)) or (
                len(shape) > self._shallowBytes
                and shape.count(b"[") > self._maxNesting
                and nests(envelope.data, self._maxNesting)
            ):
                checkInbound(envelope.data, self._maxNesting)
            if envelope.op == "call" and envelope.cmd is not None:
                number: Any = envelope.number and int(envelope.number)
                return id, Call(envelope.cmd, envelope.data, room, envelope.ext, False, number, envelope.seenAt)
            return id, _request(envelope, room)
        except msgspec.ValidationError as error:
            return id, Refusal("badRequest", str(error)[:300])
        except Refusal as refusal:
            return id, refusal

    def _salvageId(self, message: bytes) -> int | None:
        try:
            addressed: _Addressed = self._decodeId(message)
        except _UNREADABLE:
            return None
        return None if addressed.id is None else int(addressed.id)

    def encode(self, notice: Notice) -> bytes:
        shape: dict[str, Any]
        if isinstance(notice, ExtensionMessage):
            if self._packs and type(notice) is PackedMessage:
                return _PACKED + bytes((notice.type,)) + notice.tag.to_bytes(2) + notice.payload
            shape = {"msg": notice.name, "room": notice.roomId, "data": notice.data}
        elif type(notice) is CompactView:
            return notice.payload
        elif isinstance(notice, CoreEvent):
            shape = {"event": notice.name, "room": notice.roomId, "data": notice.data}
            if type(notice) is TimedViewEvent:
                shape |= notice.timing
        elif isinstance(notice, Answer):
            shape = {"re": notice.requestId, "ok": notice.result}
        else:
            assert isinstance(notice, Failure)
            shape = {"re": notice.requestId, "error": {"code": notice.code, "message": notice.message}}
        encoded: bytes = self._encode(shape)
        return encoded


@cache
def _readers() -> dict[str, Reader]:
    return {name: Reader(kind) for name, kind in requestsOf(installedFeatures()).items()}


def _request(envelope: _Envelope, room: int | str | None) -> requests.Request:
    if envelope.op == "call":
        raise Refusal("badRequest", "A call needs `cmd`.")
    reader = _readers().get(envelope.op)
    if reader is not None and {envelope.cmd, envelope.ext, envelope.number, envelope.seenAt} != {None}:
        raise Refusal("badRequest", "Only a call takes `cmd`, `ext`, `number` and `seenAt`.")
    data = {} if envelope.data is None else envelope.data
    if room is not None and isinstance(data, dict):
        data = {"room": room, **data}
    if reader is None:
        raise requests.UnknownOp(envelope.op, data)
    request: requests.Request = reader.read(data)
    return request
