"""One message, without a server."""

import msgspec

from reynard.core.data.values import plain
from reynard.core.messages.notices import Answer, ExtensionMessage, Failure
from reynard.core.refusal import Refusal
from reynard.core.requests import Call, Request
from reynard.extension.signatures import Command
from reynard.protocols.native import NativeProtocol
from reynard.protocols.smartfox1 import forms, markup
from reynard.protocols.smartfox1.values import readObject, writeObject
from reynard.protocols.smartfox2 import packets, values
from reynard.protocols.smartfox2.expressions import Expression
from reynard.protocols.smartfox2.values import Typed

from ..game import Desk, Hall
from ..peers import fromJson
from ..target import target, textOf

_JSON, _MSGPACK = (NativeProtocol(encoding, 32, packs=True) for encoding in (msgspec.json, msgspec.msgpack))
_TYPED = Command(Desk.typed)
_REQUESTS = (
    '{"id":1,"op":"login","data":{"zone":"z","nick":"a","params":{"a":[1.5,null]}}}',
    '{"id":2,"op":"call","cmd":"echo","room":"Hall","ext":"desk","data":{"value":[-1,true,"\\u00e9"]}}',
    '{"op":"joinRoom","room":1,"data":{"leave":false}}',
)


def _checkNative(protocol, data):
    id, request = protocol.decode(data)
    assert id is None or (type(id) is int and 0 <= id <= 2**53)
    if isinstance(request, Refusal):
        assert request.code == "badRequest"
        notice = Failure(id, request.code, request.message)
    else:
        assert isinstance(request, Request)
        notice = Answer(id, msgspec.structs.asdict(request))
    # Any part of it may be sent on, to a client of either encoding.
    assert (
        msgspec.json.decode(_JSON.encode(notice))["re"] == msgspec.msgpack.decode(_MSGPACK.encode(notice))["re"] == id
    )
    return id, request


@target(*_REQUESTS, b"\xc1\x07\0\1abcdef")
def nativeJson(data):
    """A request that can be sent on, or `badRequest`. MessagePack gives the same request."""
    id, request = _checkNative(_JSON, data)
    if isinstance(request, Call):
        envelope = {"id": id, "op": "call", "cmd": request.cmd, "data": request.arguments}
        packed = msgspec.msgpack.encode({**envelope, "room": request.room, "ext": request.ext})
        assert _MSGPACK.decode(packed) == (id, request)


@target(*(fromJson(request, msgspec.msgpack.encode) for request in _REQUESTS), b"\xc1\x07\0\1abcdef")
def nativeMsgpack(data):
    """A request that can be sent on, or `badRequest`."""
    _checkNative(_MSGPACK, data)


@target(b"\x3f\x80\0\0\0\5")
def packedMessage(data):
    """Fields that pack to the same bytes, or `badRequest`."""
    layout = Hall.packed["move"]
    try:
        fields = layout.unpack(data)
    except Refusal as refusal:
        assert refusal.code == "badRequest"
        return
    assert layout.pack(fields) == data


@target(
    '{"count":1,"ratio":0.5,"isOn":true,"side":"a","suit":2,"path":[{"x":1,"y":2}],"scores":{"1":2},"tags":["a"]}',
    '{"blob":"YQ==","when":"2024-01-01T00:00:00Z","span":"P1DT2S","price":"1.50"}',
    '["1","0.5","true","null","2",null,null,[],"YQ==","2024-01-01T00:00:00","5","1e3","' + "0" * 32 + '"]',
)
def commandArguments(data):
    """Arguments of the annotated types that can be sent on, or `badRequest`."""
    request = _JSON.decode(b'{"op":"call","cmd":"typed","data":%b}' % data)[1]
    if not isinstance(request, Call):
        return
    try:
        arguments = dict(zip(_TYPED.names, _TYPED.call(None, None, request.arguments), strict=True))
    except Refusal as refusal:
        assert refusal.code == "badRequest" and refusal.message.encode()
        return
    assert type(arguments["count"]) is int and arguments["count"] >= 0 and type(arguments["isOn"]) is bool
    assert _MSGPACK.decode(msgspec.msgpack.encode({"op": "call", "cmd": "a", "data": plain(arguments)}))[1].cmd == "a"


@target(
    "<dataObj><var n='a' t='n'>1.5</var>"
    "<obj o='b' t='a'><var n='0' t='s'>x\r&lt;</var><var n='1' t='x'/></obj></dataObj>",
    "<dataObj>\r<!-- a --><var n='a' t='b'>1</var><obj o='b' t='o'><var n='c'><![CDATA[a\rb]]></var></obj></dataObj>",
)
def smartFox1Values(data):
    """Values that read the same once they have been written, or `badRequest`. Text stays text."""
    text = textOf(data)
    wrapped = markup.parse(f"<a><b>{markup.cdata(text)}</b></a>".encode())[0].text or ""
    assert markup.escape(wrapped) == markup.escape(text)
    try:
        members = readObject(text, 32)
    except Refusal as refusal:
        assert refusal.code == "badRequest"
        return
    assert readObject(writeObject(members), 32) == members


@target("%xt%desk%echo%1%a%2%", "|xt|desk|echo|-1|", '{"t":"xt","b":{"x":"desk","c":"echo","r":1,"p":{"a":[1]}}}')
def smartFox1Forms(data):
    """A call whose arguments can be sent back in its own form, or `badRequest`."""
    if not data:
        return
    try:
        form, _, cmd, _, arguments = forms.readJson(data, 32) if data[:1] == b"{" else forms.readString(data)
    except Refusal as refusal:
        assert refusal.code == "badRequest"
        return
    answer = form(ExtensionMessage(cmd, None, arguments))
    assert b"\0" not in answer
    if form is forms.writeJson:
        assert msgspec.json.decode(answer)["b"]["o"]["_cmd"] == cmd
    else:
        assert answer.count(data[:1]) == 4 + len(arguments)


@target(packets.wrap(b"abc"), packets.wrap(b"ab" * 600), b"\x88\0\0\0\1a")
def smartFox2Packets(data):
    """A payload within the limit, or a refusal. Any payload survives wrapping."""
    assert packets.unpack(packets.wrap(data), len(data)) == data
    try:
        payload = packets.unpack(data, 2000)
    except Refusal as refusal:
        assert refusal.code in ("badRequest", "tooLarge")
        return
    assert len(payload) <= max(2000, len(data))


@target(
    values.encode({"a": [None, True, 1, 2**40, 1.5, "\u00e9", b"b"], "b": {"c": Typed("text", "t")}}),
    values.encode([Typed(name, 1) for name in ("byte", "short", "float")] + [Typed("string[]", ["a"])]),
    values.encode([Typed(f"{name}[]", [1, 0]) for name in ("bool", "short", "int", "long", "float", "double")]),
)
def smartFox2Values(data):
    """A value that reads the same once it has been written, or `badRequest`."""
    try:
        value = values.decode(data, 32)
    except Refusal as refusal:
        assert refusal.code == "badRequest"
        return
    assert values.decode(values.encode(value), 32) == values.decode(values.encode(plain(value)), 32) == value


@target(
    b'[[null,"a.0.b",1,">=",1.5],["OR","${N}",2,"startsWith","x"],["AND","c",0,"!=",true]]',
    b'[[null,"a.1",2,"contains",""],["OR","a.\\u0660",1,"==",2]]',
)
def smartFox2Expressions(data):
    """Yes, no or `badRequest`, within the look-ups that it is charged for."""
    looked, variables = [], {"a": [{"b": 2}, "text", None], "c": False, "${N}": "xy"}
    try:
        conditions = msgspec.json.decode(data, type=list)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return
    try:
        expression = Expression(conditions, {"${N}": None})
    except Refusal as refusal:
        assert refusal.code == "badRequest"
        return
    assert type(expression.matches(lambda name: looked.append(name) or variables.get(name))) is bool
    assert len(looked) <= expression.cost <= 128
