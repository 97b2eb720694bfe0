import json
import math
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from reynard import Refusal
from reynard.core.data.values import checkInbound
from reynard.core.requests import Call, PublicMessage, Request
from reynard.protocols.native import NativeProtocol

JSON, MSGPACK = NativeProtocol(msgspec.json, 32), NativeProtocol(msgspec.msgpack, 32)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.text() | st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def call(data):
    return b'{"id": 7, "op": "call", "cmd": "c", "data": ' + data + b"}"


@given(VALUES)
def test_both_encodings_carry_the_same_values(value):
    request = {"id": 1, "op": "call", "cmd": "c", "data": value}
    assert JSON.decode(msgspec.json.encode(request)) == (1, Call("c", value))
    assert MSGPACK.decode(msgspec.msgpack.encode(request)) == (1, Call("c", value))


ANY_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1) | st.just(1), inner, max_size=2),
    max_leaves=4,
)
ENVELOPES = st.dictionaries(
    st.sampled_from(["id", "op", "room", "ext", "number", "seenAt", "other"]),
    st.integers(0, 2) | ANY_VALUES,
    max_size=2,
)


@given(ANY_VALUES, ENVELOPES)
@example({"x": 2**53 + 1}, {})
@example({"x": [math.nan]}, {})
@example({"x": [[1]]}, {})
@example(None, {"id": 1})
def test_what_the_quick_decoder_of_inputs_takes_is_the_same_call(data, envelope):
    for encoding in (msgspec.json, msgspec.msgpack):
        protocol = NativeProtocol(encoding, 2)
        message = encoding.encode({"op": "call", "cmd": "c", "data": data} | envelope)
        with suppress(ValueError, msgspec.DecodeError):
            quick = protocol.decodeInput(message)
            call = Call(quick.cmd, quick.data, quick.room, number=quick.number, seenAt=quick.seenAt)
            assert repr(protocol.decode(message)) == repr((None, call))


def test_a_browsers_input_is_decoded_the_quick_way():
    quick = JSON.decodeInput(b'{"op":"call","cmd":"c","room":1,"data":{"x":-0.5,"keys":[true]},"number":3,"seenAt":9}')
    assert (quick.data, quick.room, quick.number, quick.seenAt) == ({"x": -0.5, "keys": [True]}, 1, 3, 9.0)


@given(st.binary(max_size=60), st.integers(0, 60))
def test_no_bytes_make_the_decoder_raise(noise, position):
    for protocol, encoding in ((JSON, msgspec.json), (MSGPACK, msgspec.msgpack)):
        valid = encoding.encode({"id": 1, "op": "joinRoom", "data": {"room": "Hall", "leave": True}})
        for frame in (noise, valid[:position] + noise + valid[position + len(noise) :]):
            assert isinstance(protocol.decode(frame)[1], Request | Refusal)


@pytest.mark.parametrize(
    ("frame", "id"),
    [
        *[(frame, None) for frame in (b"", b"{", b"[]", b"null", b"\xff", b'{"op": "\xff"}', b'{"\xff": 1}')],
        *[(b'{"id": %s, "op": "ping"}' % id, None) for id in (b'"1"', b"true", b"-1", b"1.5", b"9" * 30)],
        (b'{"id": 7}', 7),
        (b'{"id": 7, "op": "dance"}', 7),
        (b'{"id": 7, "op": "call"}', 7),
        (b'{"id": 7, "op": "ping", "extra": 1}', 7),
        (b'{"id": 7, "op": "login", "data": []}', 7),
        (b'{"id": 7, "op": "login", "data": {"zone": 1}}', 7),
        (b'{"id": 7, "op": "joinRoom", "data": {"room": true}}', 7),
        (call(b"1e999"), 7),
        (call(b"[18446744073709551616]"), 7),
        (call(b"[" * 33 + b"]" * 33), 7),
        (call(b'"\\ud800"'), None),
        (call(b"NaN"), None),
        pytest.param(b"[" * 60000, None, id="bottomless"),
    ],
)
def test_a_bad_frame_is_refused_under_its_id_if_it_shows_one(frame, id):
    decodedId, refusal = JSON.decode(frame)
    assert (decodedId, refusal.code) == (id, "badRequest")


@pytest.mark.parametrize("value", [float("nan"), float("inf"), {1: 2}, msgspec.msgpack.Ext(1, b"x")])
def test_msgpack_cannot_bring_in_what_json_could_not_carry(value):
    id, refusal = MSGPACK.decode(msgspec.msgpack.encode({"id": 7, "op": "call", "cmd": "c", "data": {"v": value}}))
    assert (id, refusal.code) == (7, "badRequest")


def test_nesting_up_to_the_limit_is_accepted():
    assert isinstance(JSON.decode(call(b"[" * 32 + b"]" * 32))[1], Call)


def test_a_room_may_stand_beside_the_op():
    frame = b'{"op": "publicMessage", "room": 3, "data": {"text": "hi"}}'
    assert JSON.decode(frame) == (None, PublicMessage("hi", room=3))


integers = st.sampled_from([2**63, 2**64, -(2**63), 10**18, 0]).flatmap(lambda edge: st.integers(edge - 1, edge + 1))


@given(
    st.recursive(
        integers | st.text("[{1"), lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"k": inner})
    )
)
def test_json_is_spared_the_walk_through_its_values_only_where_that_would_find_nothing(data):
    _, request = NativeProtocol(msgspec.json, 2).decode(json.dumps({"op": "call", "cmd": "c", "data": data}).encode())
    try:
        checkInbound(data, 2)
    except Refusal as refusal:
        assert str(request) == str(refusal)
    else:
        assert request.arguments == data
