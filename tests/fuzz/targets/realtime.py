"""A conversation with a room that ticks, and the Python client's decoder of compact updates."""

from collections import Counter

import msgspec

from reynard.client.compact import CompactView
from reynard.client.patches import applyPatch
from reynard.protocols.native import NativeProtocol
from reynard.sync import compact

from ..peers import FlashPeer, SmartFox2Peer, WebSocketPeer
from ..rig import running
from ..target import SEPARATOR, script, target

_MAX_MESSAGES = 16
_ENTER = b'{"op":"login","data":{"zone":"rink"}}', b'{"op":"joinMe"}'
_decode = NativeProtocol(msgspec.json, 32, packs=True).decode


def _viewOf(peer):
    view, decoder = None, CompactView()
    for message in peer.heard():
        if "packed" in message:
            decoder.apply(message["packed"])
            view = decoder.view
        elif (event := message.get("event")) == "patch":
            view = applyPatch(view, message["data"])
        elif event == "state":
            view = message["data"]
    return view


def _addSmartFoxClients(rig):
    flash, second = FlashPeer(rig), SmartFox2Peer(rig)
    for action, content in (("login", "<login z='rink'><nick>Flash</nick><pword></pword></login>"), ("autoJoin", "")):
        flash.say(f"<msg t='sys'><body action='{action}' r='0'>{content}</body></msg>".encode())
    second.say(b'{"c":0,"a":1,"p":{"zn":"rink","un":"Second"}}')
    second.say(b'{"c":0,"a":4,"p":{"n":"Rink"}}')
    return flash, second


@target(
    script(
        '{"id":1,"op":"getTime"}',
        '{"op":"viewSeen","data":{"time":1700000000.05,"compact":true}}',
        '{"op":"call","cmd":"step","number":1,"seenAt":1700000000.1,"data":{"x":1.5,"tag":[true]}}',
        '{"id":2,"op":"call","cmd":"step","number":2147483648,"data":[90]}',
        '{"id":3,"op":"call","cmd":"step","number":3.0,"seenAt":0,"data":[-3,"a"]}',
    ),
    script(
        '{"id":1,"op":"viewSeen","room":"Rink","data":{"time":1e12}}',
        *['{"op":"call","cmd":"step","number":5,"data":{"tag":1}}'] * 6,
        '{"id":2,"op":"call","cmd":"look","seenAt":1699999999}',
        '{"id":3,"op":"leaveRoom"}',
        '{"id":4,"op":"joinMe"}',
    ),
)
def tickingSession(data):
    """The room checks the pace of inputs and the bound on rewinding. Here, answers and views are checked."""
    with running() as rig:
        onlooker, others, peer = WebSocketPeer(rig), _addSmartFoxClients(rig), WebSocketPeer(rig)
        for message in _ENTER:
            onlooker.say(message)
            peer.say(message)
        rig.loop.run(0.6)
        for index, message in enumerate(messages := data.split(SEPARATOR)[:_MAX_MESSAGES]):
            peer.say(message)
            rig.loop.run(0.06 * (index % 3 == 0))
        # Once its inputs have run, a client that is up to date is no longer skipped.
        rig.loop.run(0.6)
        peer.say(b'{"op":"viewSeen","data":{"time":1e12}}')
        rig.loop.run(0.11)
        assert all("clock" in str(other.heard()[-1]) for other in others)
        if not peer.socket.isLost:
            answered = Counter(message["re"] for message in peer.heard() if message.get("re") is not None)
            assert answered == Counter(id for id, _ in map(_decode, messages) if id is not None)
            hasLeft = len(rig.server.zones["rink"].public.findRoom("Rink").users) < 4
            assert hasLeft or _viewOf(peer) == _viewOf(onlooker)


_MAP = {"path": "/dots", "fields": ["x", "n", "tag"], "steps": [[1, 10], None, None]}
_CODES = 31, 4, compact.spell(["a"])
_WHOLE = (
    b"\2\1\2\0"
    + compact.sized(msgspec.json.encode({"view": {"dots": {}, "n": [1]}, "tickRate": 30, "entities": [_MAP]}))
    + b"\0"
    + compact.sized(compact.addition(0, "a", _CODES) + compact.addition(1, "b", _CODES))
)
_MOVE = b"\1\1\2\2\0\0" + compact.sized(compact.change(0, _CODES, (35, compact.spell(0.5), 2)))
_REMOVAL = b"\1\1\2\0" + compact.sized(b'[{"op":"add","path":"/n/-","value":2}]') + b"\1\1\0"


@target(script(_WHOLE, _MOVE, _REMOVAL), script(_MOVE, _WHOLE, _REMOVAL, _REMOVAL))
def compactUpdates(data):
    """A new view or `ValueError`. No earlier view changes, and a whole view always puts things right."""
    decoder, fresh = CompactView(), CompactView()
    for message in data.split(SEPARATOR):
        view, before = decoder.view, msgspec.json.encode(decoder.view)
        try:
            decoder.apply(message)
        except ValueError:
            assert decoder.view is view
        assert msgspec.json.encode(view) == before
    for each in (decoder, fresh):
        each.apply(_WHOLE)
        each.apply(_MOVE)
    assert (decoder.view, decoder.time, decoder.input) == (fresh.view, fresh.time, fresh.input)
