import contextlib
import zlib
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Refusal
from reynard.core.messages.notices import ExtensionMessage
from reynard.protocols.smartfox1 import forms, markup
from reynard.protocols.smartfox1.values import readObject, readScalar, writeObject, writeVariables
from reynard.protocols.smartfox2 import packets, values
from reynard.transports.delimited import DelimiterSplitter

AWKWARD = st.sampled_from(["]]>", "]", "<![CDATA[", "&amp;", "&", "<", "'", '"', "%", "\0", "\r\n", "\x1b", "\uffff"])
ANY_TEXT = st.lists(AWKWARD | st.text(max_size=3), max_size=6).map("".join)
# What XML can hold, and a parser leaves as it is.
TEXT = ANY_TEXT.map(lambda text: "".join(each for each in text if each >= " " and each not in "\ufffe\uffff"))
INTEGERS = st.integers(-(2**63), 2**63 - 1)
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def objects(scalars, keys):
    nested = st.recursive(
        scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
    )
    return st.dictionaries(keys, nested, max_size=4)


SCALARS = st.none() | st.booleans() | INTEGERS | FLOATS
OBJECTS_2X = objects(SCALARS | ANY_TEXT | st.binary(max_size=5), ANY_TEXT)


@given(objects(SCALARS | TEXT, TEXT))
def test_a_data_object_survives_the_trip_inside_a_frame(members):
    carried = markup.parse(f"<body>{markup.cdata(writeObject(members))}</body>".encode()).text
    assert readObject(carried, 32) == members


@given(st.dictionaries(TEXT, SCALARS | TEXT | TEXT.map("\r{}\r\n\t".format), max_size=4))
def test_variables_survive_the_trip(variables):
    written = markup.parse(writeVariables(variables).encode())
    assert {each.get("n"): readScalar(each) for each in written} == variables


@given(ANY_TEXT)
def test_no_text_breaks_out_of_its_place(text):
    document = f"<a b='{markup.escape(text)}'><c>{markup.cdata(text)}</c>{markup.escape(text)}</a>"
    assert [(each.tag, list(each.attrib)) for each in ElementTree.fromstring(document).iter()] == [
        ("a", ["b"]),
        ("c", []),
    ]
    message = ExtensionMessage(text, 1, {text: text, "nested": [text]})
    frames = [form(message) for form in (forms.stringForm("%"), forms.writeXml, forms.writeJson)]
    assert frames[0].count(b"%") == 4 + len(message.data)
    assert b"\0" not in b"".join(frames)


@pytest.mark.parametrize("form", [forms.writeXml, forms.writeJson])
def test_data_cannot_pass_its_message_off_as_another(form):
    assert form(ExtensionMessage("said", 1, {"x": 1, "_cmd": "won"})) == form(ExtensionMessage("said", 1, {"x": 1}))


def test_a_carriage_return_survives_an_apostrophe_in_a_comment():
    assert markup.parse(b"<a><!-- it's -->x\ry<b c='d'/></a>").text == "x\ry"


@given(TEXT)
def test_chat_survives_its_layer_of_entities(text):
    assert markup.unescape(markup.escape(text)) == text


@given(st.lists(st.binary(max_size=12).filter(lambda each: b"\0" not in each)), st.lists(st.integers(0, 100)))
def test_any_split_of_a_stream_gives_the_same_messages_up_to_the_first_that_is_too_long(messages, cuts):
    stream, splitter = b"".join(each + b"\0" for each in messages), DelimiterSplitter(10)
    edges = [0, *sorted(cuts), len(stream) + 100]
    found = [each for start, end in pairwise(edges) for each in splitter.feed(stream[start:end])]
    tooLong = next((index for index, each in enumerate(messages) if len(each) > 10), None)
    assert (found, splitter.isOverlong) == (messages[:tooLong], tooLong is not None)


@given(OBJECTS_2X, st.sampled_from([0, 2000, 70_000]))
def test_a_packet_survives_the_trip(members, padding):
    members = {**members, "padding": "x" * padding}
    payload = packets.unpack(packets.pack(13, members), 100_000)
    assert values.decode(payload, 32) == {"c": 1, "a": 13, "p": members}


def test_a_real_handshake_is_read_and_written_alike():
    packet = bytes.fromhex(
        "80 0032 12 0003 0001 63 02 00 0001 61 03 0000 0001 70 12 0002"
        "0003 617069 08 0005 312e382e36 0002 636c 08 000a 4a617661536372697074"
    )
    parameters = {"api": "1.8.6", "cl": "JavaScript"}
    assert values.decode(packets.unpack(packet, 100), 2) == {"c": 0, "a": 0, "p": parameters}
    assert packets.pack(0, parameters) == packet


@given(OBJECTS_2X, st.data())
def test_a_value_that_is_cut_short_is_refused_and_a_changed_byte_does_no_worse(members, data):
    payload = values.encode(members)
    place = data.draw(st.integers(0, len(payload) - 1))
    with pytest.raises(Refusal, match="badRequest"):
        values.decode(payload[:place], 32)
    with contextlib.suppress(Refusal):
        values.decode(payload[:place] + bytes([data.draw(st.integers(0, 255))]) + payload[place + 1 :], 32)


def compressed(payload):
    return b"\xa8" + len(payload).to_bytes(4) + payload


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (b"", "no SmartFoxServer 2X packet"),
        (b"\xc0\x00\x01\x00", "encryption"),
        (b"\x80\x00\x05\x00", "not as long"),
        (compressed(zlib.compress(bytes(10_000_000))), "at most 65536"),
        (compressed(zlib.compress(b"\x00")[:-3]), "cut short"),
        (compressed(b"garbage"), "inflated"),
        (compressed(zlib.compress(b"\x11\x00\x01" * 20_000)), "too deeply"),
        (b"\x80\x00\x05\x0a\xff\xff\xff\xff", "middle of a value"),
        (b"\x80\x00\x09\x12\x00\x02" + b"\x00\x00\x00" * 2, "same key twice"),
        (b"\x80\x00\x01\x13", "no type 19"),
        (b"\x80\x00\x04\x08\x00\x01\xff", "not UTF-8"),
        (b"\x80\x01\x06\x12\x00\x01\x01\x00" + b"k" * 256 + b"\x00", "at most 255"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_packet_is_refused_with_its_cause(packet, cause):
    with pytest.raises(Refusal, match=cause):
        values.decode(packets.unpack(packet, 65536), 32)
