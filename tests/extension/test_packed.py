import pytest

from reynard import Packed, RoomExtension, command
from reynard.config import ConfigError
from reynard.core.messages.packed import PackedMessage
from reynard.protocols.native import NativeProtocol
from support.checks import oneZone, outline, refused


class Radar(RoomExtension):
    packed = {"blip": Packed(3, id="byte", dx="short", at="int", heat="float"), "tick": Packed(0)}

    @command
    def send(self, user, data, name: str = "blip", to: str = ""):
        self.api.sendResponse(name, data, self.zone.findUser(to) if to else user)


BLIP = {"id": 255, "dx": -32768, "at": 2**31 - 1, "heat": 0.5}


@pytest.fixture
def forms(monkeypatch):
    """The classes of the extension messages that are encoded."""
    seen, encode = [], NativeProtocol.encode

    def spy(self, notice):
        seen.extend([isinstance(notice, PackedMessage)] * (getattr(notice, "name", None) == "blip"))
        return encode(self, notice)

    monkeypatch.setattr(NativeProtocol, "encode", spy)
    return seen


def test_the_layouts_follow_the_join_and_change_with_the_code(reynardServer):
    server = reynardServer(Radar)
    ada = server.join()
    ada.call("send", data=BLIP)
    ada.call("send", data=None, name="tick")
    assert outline(ada)[1:3] == ["roomJoined", "packed"]
    assert (ada.messages("blip"), ada.messages("tick")) == ([BLIP], [{}])
    server.reload()
    server.reload(type("Other", (Radar,), {"packed": {"blip": Packed(9, x="float")}}))
    assert ada.events("packed")[1:] == [[{"type": 9, "name": "blip", "fields": [["x", "float"]]}]]


@pytest.mark.parametrize(
    "data",
    [
        {**BLIP, "id": 256},
        {**BLIP, "dx": 0.5},
        {**BLIP, "heat": 1e39},
        {**BLIP, "heat": "x"},
        {**BLIP, "z": 1},
        {},
        [1],
    ],
)
def test_what_does_not_fit_the_layout_fails_where_it_is_sent(reynardServer, data):
    server = reynardServer(Radar)
    with refused("internalError"):
        server.join().call("send", data=data)
    assert repr(data) in str(server.takeErrors()[0])


def test_whoever_could_not_read_the_short_form_gets_the_long_one(reynardServer, forms):
    server = reynardServer(
        oneZone(rooms={"Room": {"autoJoin": True, "extension": {"use": Radar}}}, allowCreateRoom=True)
    )
    ada, _ = server.join(), server.login("Outsider")
    ada.call("send", data=BLIP)
    ada.call("send", data=BLIP, to="Outsider")
    server.registry.runtime.world.roomIds.skipTo(2**16)
    ada.joinRoom(ada.request("createRoom", {"name": "Twin"})["id"], leave=False)
    ada.request("call", {"data": BLIP}, cmd="send", room="Room")
    assert forms == [True, False, False]


def test_a_faulty_layout_is_refused_at_load(reynardServer):
    for arguments, fields in (((256,), {}), ((1,), {"x": "double"})):
        with pytest.raises(ValueError, match=r"0 to 255|Choose from"):
            Packed(*arguments, **fields)
    for packed in ({"a": Packed(1), "b": Packed(1)}, [Packed(1)], {"a": "float"}):
        with pytest.raises(ConfigError, match=r"type of its own|layouts by name"):
            reynardServer(type("Faulty", (RoomExtension,), {"packed": packed}))
