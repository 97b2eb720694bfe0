"""Inputs on which a parser once failed, with what must come of each."""

import json

import attrs
import msgspec
import pytest

from fuzz.peers import TcpPeer
from fuzz.rig import PROXY, running
from fuzz.targets.files import ENTRIES, ROOM
from fuzz.targets.web import Exchange
from reynard import ConfigError, readYaml
from reynard.client.patches import applyPatch
from reynard.config import loadConfig
from reynard.core.data.codec import encode
from reynard.core.limits.addresses import Networks
from reynard.durability.records import decodeRoom
from reynard.extension.errors import ExtensionError
from reynard.protocols.native import NativeProtocol
from reynard.protocols.smartfox1 import markup, values
from reynard.replay import format as tape
from support.checks import oneZone
from support.ledger import config, records


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("zones: lobby", "1: zones: expected `key: value` entries, but found the text 'lobby'"),
        ("zones: [lobby]", "1: zones: expected `key: value` entries, but found a list"),
        ('zones:\n  z: {title: "\\U00110000"}', "2: this is not valid YAML: an escape or a number is too large"),
        ('zones:\n  z: {title: "\\UFFFFFFFF"}', "2: this is not valid YAML: an escape or a number is too large"),
        ('zones:\n  z: {title: "\\ud800"}', "2: a \\u escape here is only half of a character"),
        ('zones:\n  "\\udc00": {}', "2: a \\u escape here is only half of a character"),
        ('tls: {certificate: "~\\0"}', "1: tls.certificate: a path cannot hold the character U+0000"),
        (
            'zones: {z: "~\\0.yaml"}',
            "1: zones.z: expected `key: value` entries, or the path of a file that ends in .yaml or .yml",
        ),
    ],
)
def test_a_broken_configuration_is_refused_with_its_line(tmp_path, text, complaint):
    (file := tmp_path / "server.yaml").write_text(text)
    with pytest.raises(ConfigError) as caught:
        loadConfig(file)
    assert str(caught.value) == f"{file}:{complaint}"


def test_a_character_that_json_spells_as_two_escapes_is_read_as_one(tmp_path):
    (file := tmp_path / "faces.yaml").write_text(json.dumps({"faces": {"🦊": "🦊!"}}))
    kind = attrs.make_class("Faces", {"faces": attrs.field()})
    assert readYaml(file, kind).faces == {"🦊": "🦊!"}


@pytest.mark.parametrize(("entry", "outside"), [("::ffff:10.0.0.1", "10.0.0.2"), ("::ffff:10.0.0.0/104", "11.0.0.1")])
def test_an_ipv4_network_may_be_listed_as_a_dual_stack_socket_shows_it(entry, outside):
    listed = Networks([entry], "trusted")
    assert [each in listed for each in ("10.0.0.1", "::ffff:10.0.0.1", outside)] == [True, True, False]


def _with(record, **fields):
    return encode(msgspec.msgpack.decode(encode(record)) | fields)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (_with(ROOM, options={"maxUsers": 0}), "maxUsers must be from 1"),
        (_with(ROOM, settings=msgspec.Raw(b"\x91" * 100_000 + b"\0")), "recursion"),
    ],
    ids=["options", "depth"],
)
def test_a_damaged_room_is_called_so(record, cause):
    with pytest.raises(ExtensionError, match=f"its record is damaged.*{cause}"):
        decodeRoom(record)


def test_a_damaged_room_or_match_result_does_not_keep_a_server_from_starting(reynardServer, caplog):
    server = reynardServer(config())
    damaged = {"room/7": (_with(ROOM, options={"maxUsers": 0}), 1), "errand/1": (b"\x80", 1)}
    records(server).update(damaged)
    server.restart(oneZone(ratings=True, accounts={}))
    assert server.login("ann").key
    assert [each.getMessage().count("is damaged") for each in caplog.records if each.levelname == "ERROR"] == [1, 1]
    assert damaged.items() <= records(server).items()


def test_a_recording_with_impossible_options_is_called_damaged(tmp_path):
    header = _with(ENTRIES[0], options={"maxUsers": 0})
    (file := tmp_path / "a.replay").write_bytes(tape.SIGNATURE + len(header).to_bytes(4) + header)
    with pytest.raises(tape.RecordingError, match=r"is damaged.*maxUsers must be from 1"):
        tape.readRecording(file)


@pytest.mark.parametrize(
    "operation",
    [
        None,
        {"op": "add", "value": 1},
        {"op": "add", "path": "/a"},
        {"op": "remove", "path": 1},
        {"path": "/a", "value": 1},
        {"op": "replace", "path": ""},
        {"op": "test", "path": "", "value": 1},
    ],
)
def test_a_malformed_patch_is_refused(operation):
    with pytest.raises(ValueError, match="Expected add or replace with a path and a value, or remove with a path"):
        applyPatch({"a": 0}, [operation])


@pytest.mark.parametrize("room", [2**64, -(2**63) - 1])
def test_a_room_id_must_fit_64_bits_as_any_other_integer(room):
    id, refusal = NativeProtocol(msgspec.json, 32).decode(b'{"id":2,"op":"call","cmd":"a","room":%d}' % room)
    assert (id, refusal.code) == (2, "badRequest") and "$.room" in refusal.message


@pytest.mark.parametrize("line", [b"GET /scramble?a=\x80", b"POST /healthz?\xa9"], ids=["redirect", "wrongMethod"])
def test_a_url_with_raw_bytes_is_a_bad_request(line):
    with running() as rig:
        response = Exchange(rig, line + b" HTTP/1.1\r\nHost: h\r\n\r\n").response()
    assert response == (400, b"A URL must be percent-encoded.\n")


@pytest.mark.parametrize("following", [b"", b"Host: h\r\n"], ids=["last", "earlier"])
def test_a_length_of_thousands_of_digits_is_a_bad_request(following):
    with running() as rig:
        request = b"POST /poll/open HTTP/1.1\r\nContent-Length: %b\r\n%b\r\n" % (b"9" * 4400, following)
        assert Exchange(rig, request).response() == (400, b"A header cannot be read.\n")


def test_smartfox_names_that_differ_only_in_white_space_stay_apart():
    members = {f"a{space}": number for number, space in enumerate(" \t\n\r")}
    assert values.readObject(values.writeObject({"\r": members}), 32) == {"\r": members}
    assert [each.get("n") for each in markup.parse(values.writeVariables(members).encode())] == list(members)


@pytest.mark.parametrize(("sent", "text"), [("\r", "\r"), (" \r\n", " \r\n"), ("\r<![CDATA[a]]>\r", "\ra\r")])
def test_a_smartfox_text_keeps_carriage_returns_that_stand_alone(sent, text):
    document = f"<?xml version='1.0'?>\r\n<a>\r\n<b>{sent}</b>\r\n</a>\r\n"
    assert markup.parse(document.encode())[0].text == text


def test_thousands_of_empty_messages_in_one_read_are_paced_and_all_answered():
    with running() as rig:
        peer = TcpPeer(rig, PROXY)
        peer.socket.send(b"PROXY TCP4 192.0.2.7 10.0.0.1 5 80\r\n" + bytes(4 * 4000))
        assert peer.socket.producerState == "paused"
        rig.loop.run(60, lambda: peer.socket.producerState == "producing")
        assert [message["error"]["code"] for message in peer.heard()] == ["badRequest"] * 4000
