"""Bytes into a connection of a whole server, while a client of each protocol looks on from the same room."""

from collections import Counter
from contextlib import contextmanager

import msgspec
from websockets.frames import Opcode

from reynard.protocols.native import NativeProtocol

from ..peers import FlashPeer, SmartFox2Peer, SmartFox2TcpPeer, TcpPeer, WebSocketPeer, fromJson, masked
from ..rig import PROXY, running
from ..target import SEPARATOR, pieces, script, target

_MAX_MESSAGES = 16


def _native(op, id=5, **data):
    return msgspec.json.encode({"id": id, "op": op, "data": data})


def _system(action, content="", room=1):
    return f"<msg t='sys'><body action='{action}' r='{room}'>{content}</body></msg>".encode()


def _packet(id, **parameters):
    return msgspec.json.encode({"c": 0, "a": id, "p": parameters})


def _flashLogin(nick, password=""):
    return _system("login", f"<login z='z'><nick>{nick}</nick><pword>{password}</pword></login>"), _system("getRmList")


def _messages(data, *entry):
    """The way into the room is not part of the input, where most mutations would only spoil it."""
    return [*entry, *data.split(SEPARATOR)[:_MAX_MESSAGES]]


@contextmanager
def _watched():
    """Whatever happens meanwhile, the onlookers get only what their protocols allow, and are still served."""
    with running() as rig:
        native, flash, second = WebSocketPeer(rig), FlashPeer(rig), SmartFox2Peer(rig)
        for peer, messages in (
            (native, [_native("register", zone="z", nick="Bob", password="password"), _native("joinMe")]),
            (flash, [*_flashLogin("Flash"), _system("autoJoin")]),
            (second, [_packet(1, zn="z", un="Second"), _packet(4, n="Hall")]),
        ):
            for message in messages:
                peer.say(message)
        yield rig
        rig.loop.run(0.3)
        native.say(_native("publicMessage", text="still here"))
        assert any(b"still here" in message for message in flash.heard()[-2:])
        assert any(packet["p"].get("m") == "still here" for packet in second.heard()[-2:])
        assert {"re": 5, "ok": None} in native.heard()[-3:]


_ENTER = _native("register", 1, zone="z", nick="Ann", password="password"), _native("joinMe", 2)
_NATIVE = [
    script(*messages)
    for messages in (
        [_native("publicMessage", text="a", params={"b": [1]}), _native("privateMessage", to="Flash", text="rude")],
        [_native("setUserVariables", variables={"pet": {"age": 1}}), _native("setRoomVariables", variables={"a": 1.5})],
        [_native("objectMessage", object={"a": [None]}, to=[2, "Second"]), _native("findRooms", where={"a": 1})],
        [_native("createRoom", name="R", maxUsers=2, isGame=True, group="default"), _native("joinRoom", room="R"),
         _native("changeRoom", maxSpectators=1), _native("invite", name="Bob"), _native("switchToSpectator")],
        [_native("addFriend", name="Bob"), _native("setFriendVariables", variables={"a": "b"}), _native("finger"),
         _native("setProfile", profile={"motto": "m"}), _native("getLeaderboard", limit=2, after="a", board="b")],
        [_native("quickJoin", game="duel", where={"a": 1}), _native("getRoomList", limit=1, after=0, watch=True),
         _native("logout"), _native("login", zone="z", nick="a", token="rt.a.b"), _native("resume", resumeToken="a")],
        ['{"id":3,"op":"call","cmd":"echo","data":{"value":{"a":[1,"b"]}}}', b"\xc1\x07\0\1\x3f\x80\0\0\0\5",
         '{"id":4,"op":"call","cmd":"typed","data":["1",2]}', '{"op":"call","cmd":"move","room":1,"data":[1,2]}'],
    )
]  # fmt: skip


def _converse(kind, encoding, messages):
    decode = NativeProtocol(encoding, 32, packs=True).decode
    with _watched() as rig:
        peer = kind(rig)
        for message in messages:
            peer.say(message)
        rig.loop.run(0.3)
        answered = Counter(message["re"] for message in peer.heard() if message.get("re") is not None)
        if not peer.socket.isLost:
            assert answered == Counter(id for id, _ in map(decode, messages) if id is not None)


@target(*_NATIVE)
def jsonSession(data):
    """Each request that has an id is answered once."""
    _converse(WebSocketPeer, msgspec.json, _messages(data, *_ENTER))


@target(*_NATIVE, script(msgspec.msgpack.encode({"op": "call", "cmd": "echo", "data": [{"a": b"bytes"}]})))
def msgpackSession(data):
    """Each request that has an id is answered once."""
    messages = [fromJson(part, msgspec.msgpack.encode) for part in _messages(data, *_ENTER)]
    _converse(TcpPeer, msgspec.msgpack, messages)


def _heard(connect, reads):
    with running() as rig:
        peer = connect(rig)
        # Thousands of messages in one read are paced over several seconds.
        peer.socket.send(*reads, patience=60)
        return peer.heard(), peer.socket.isLost


_PING = _native("ping")


@target(
    masked(_PING, Opcode.TEXT) + masked(b"", Opcode.PONG) + masked(_PING + b" " * 130),
    masked(_PING[:5], Opcode.TEXT, fin=False) + masked(b"a", Opcode.PING) + masked(_PING[5:], Opcode.CONT),
    masked(_native("login", zone="z")) + masked(b"\x03\xe8bye", Opcode.CLOSE),
)
def webSocketStream(data):
    """The same messages come back, by the short path or the library's, however the stream is cut."""
    (whole, isLost), (cut, isCutLost) = _heard(WebSocketPeer, [data]), _heard(WebSocketPeer, pieces(data))
    assert isLost == isCutLost
    # An answer that takes a turn of the loop is overtaken by a close, or by later answers, in the same read.
    assert isLost or sorted(map(repr, whole)) == sorted(map(repr, cut))


_PACKED_PING = fromJson(_PING, msgspec.msgpack.encode)


@target(b"PROXY TCP4 192.0.2.7 10.0.0.1 5 80\r\n" + (len(_PACKED_PING).to_bytes(4) + _PACKED_PING) * 2)
def tcpStream(data):
    """From a proxy. The same messages come back, however the stream is cut."""
    assert _heard(_proxied, [data]) == _heard(_proxied, pieces(data))


def _proxied(rig):
    return TcpPeer(rig, PROXY)


_VARIABLES = "<vars><var n='a' t='n' pr='1'>1</var><var n='pet' t='s'><![CDATA[b]]></var></vars>"
_CALL = "<var n='name' t='s'>desk</var><var n='cmd' t='s'>echo</var><obj o='param' t='o'><var n='value'>a</var></obj>"


@target(
    *(
        script(*messages)
        for messages in (
            [_system("logout"), _system("verChk", "<ver v='166'/>"), _system("rndK"), *_flashLogin("Cy", "a")],
            [_system("pubMsg", "<txt>a&amp;lt;</txt>"), _system("prvMsg", "<txt rcp='1'>a</txt>"), _system("rndK"),
             _system("modMsg", "<txt t='u' id='1'>a</txt>"), _system("roundTrip"), "<policy-file-request/>"],
            [_system("setUvars", _VARIABLES), _system("setRvars", _VARIABLES), _system("leaveRoom", "<rm id='1'/>")],
            [_system("createRoom", f"<room gam='1' spec='1'><name>R</name><max>2</max>{_VARIABLES}</room>"),
             _system("swPl", room=3), _system("joinRoom", "<room id='2' pwd='pw' spec='1' leave='1' old='3'/>"),
             _system("swSpec", room=2), _system("logout")],
            [_system("asObjG", "<![CDATA[<dataObj><var n='_$$_'>1,3</var><var n='a' t='n'>1</var></dataObj>]]>")],
            [_system("loadB"), _system("addB", "<n>Bob</n>"), _system("setB", "<n x='1'>Bob</n>"), _system("clearB"),
             _system("setBvars", _VARIABLES), _system("roomB", "<b id='1'/>"), _system("bPrm", "<n res='g'>Bob</n>")],
            [f"<msg t='xt'><body action='xtReq' r='1'><![CDATA[<dataObj>{_CALL}</dataObj>]]></body></msg>",
             "%xt%desk%typed%1%3%0.5%", "%xt%x%move%1%1%2%",
             '{"t":"xt","b":{"x":"desk","c":"echo","p":{"value":[1]}}}'],
        )
    )
)  # fmt: skip
def smartFox1Session(data):
    """Whatever comes back is well formed."""
    with _watched() as rig:
        # These clients cannot register, and buddies need an account.
        registrar = WebSocketPeer(rig)
        registrar.say(_ENTER[0])
        registrar.say(_native("logout"))
        peer = FlashPeer(rig)
        for message in _messages(data, *_flashLogin("Ann", "password"), _system("autoJoin")):
            peer.say(message)
        assert peer.heard()[0].startswith(b"<cross-domain-policy")


_SLOTS = [["a", 2, 1, False, True], ["pet", 6, {"age": 1}]]
_MATCH = [[None, "pet.age", 1, ">=", 1.0], ["OR", "${N}", 2, "contains", "a"], ["AND", "${ISP}", 0, "!=", True]]
_SECRET = {"password": "password"}


@target(
    *(
        script(*messages)
        for messages in (
            [_packet(2), _packet(0), _packet(1, zn="z", un="Cy", pw="", p={"a": 1}), _packet(4, n="Hall")],
            [_packet(7, t=0, r=1, m="a", p={"a": [1]}), _packet(7, t=1, rc=1, m="a"),
             _packet(7, t=2, m="a", rm=0, rc=1), _packet(7, t=4, r=1, rc=[1, 2], p={"a": 1.5}), _packet(29)],
            [_packet(11, r=1, vl=_SLOTS), _packet(12, vl=_SLOTS), _packet(14, r=1), _packet(2)],
            [_packet(6, n="R", ig=True, mu=2, ms=1, aj=True, rl=1, rv=_SLOTS, g="default"), _packet(18, r=3),
             _packet(17), _packet(4, i=2, p="pw", sp=True), _packet(15, g="g"), _packet(16, g="default")],
            [_packet(13, c="echo", r=-1, p={"value": {"a": [None]}}), _packet(13, c="move", r=1, p={"x": 1, "y": 2})],
            [_packet(200), _packet(201, bn="Bob"),
             _packet(204, bv=_SLOTS), _packet(205, o=False), _packet(202, bn="Flash", bs=True), _packet(203, bn="a")],
            [_packet(300, iu=[3], t=5, p={"a": 1}), _packet(301, i=1, r=0, p={"a": 1}), _packet(7, t=5, rc=3, m="a"),
             _packet(304, r=1, es=5, op={}, **{"in": ["Bob"], "as": True}), _packet(24, u=1, m="a"),
             _packet(25, u=1, b=0, dh=1)],
            [_packet(302, n="G", gip=False, gmp=3, gns=True, gpme=_MATCH, ginp=[3], gsr=["default"], rv=_SLOTS),
             _packet(8, r=4, n="H"), _packet(9, r=4, p="pw"), _packet(19, r=4, u=3, s=1)],
            [_packet(27, e=_MATCH, g="default", l=2), _packet(28, e=_MATCH, r=1), _packet(303, rl=[2], me=_MATCH),
             _packet(31, me=_MATCH, gl=["duel"], rs={"n": "Q", "g": "duel"}, tl=1)],
        )
    )
)  # fmt: skip
def smartFox2Session(data):
    """Whatever comes back is a well-formed packet."""
    with _watched() as rig:
        registrar, peer = WebSocketPeer(rig), SmartFox2Peer(rig)
        registrar.say(_ENTER[0])
        for message in _messages(data, _packet(1, zn="z", un="Ann", p=_SECRET), _packet(4, n="Hall")):
            peer.say(message)
        assert all(packet.keys() == {"c", "a", "p"} for packet in peer.heard())


_RECONNECT, _CUT = b"reconnect", b"cut"


@target(
    script(_packet(7, t=0, m="a"), _CUT, _RECONNECT, _packet(2), _packet(1, zn="z", un="Cy"), _RECONNECT, _packet(26)),
    script(_RECONNECT, _packet(0, rt="a" * 48), _CUT, _RECONNECT, _packet(0), _packet(13, c="echo"), _CUT),
)
def smartFox2Reconnections(data):
    """A session has one connection at most.

    It is over TCP. Two words stand for losing the connection, and for making a new one with the latest token.
    """
    with _watched() as rig:
        peers = [SmartFox2TcpPeer(rig)]
        for message in _messages(data, _packet(0), _packet(1, zn="z", un="Ann"), _packet(4, n="Hall")):
            if message == _CUT:
                peers[-1].socket.hangUp()
            elif message == _RECONNECT:
                tokens = [packet["p"]["tk"] for peer in peers for packet in peer.heard() if "tk" in packet["p"]]
                peers.append(SmartFox2TcpPeer(rig))
                peers[-1].say(_packet(0, rt=tokens[-1]))
                assert peers[-1].heard()[0]["a"] in (0, 1006)
            else:
                peers[-1].say(message)
        assert sum(not peer.socket.disconnecting for peer in peers) <= 1
        assert all(packet.keys() == {"c", "a", "p"} for peer in peers for packet in peer.heard())
