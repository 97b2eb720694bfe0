"""The decoder of compact updates, on bytes that are spelled out from docs/reference/protocol.md."""

import json
import struct

import pytest

from reynard.client.compact import CompactView, readHead


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def zigzag(value):
    return 2 * value if value >= 0 else -2 * value - 1


def sized(data):
    return number(len(data)) + data


def update(kind, time, lastInput, text, *maps):
    head = bytes([kind]) + number(300) + number(zigzag(time)) + number(zigzag(lastInput))
    parts = [number(len(gone)) + b"".join(map(number, gone)) + sized(records) for gone, records in maps]
    return head + sized(json.dumps(text).encode() if text else b"") + b"".join(parts)


def integer(value):
    return number(zigzag(value) * 4)


def steps(count):
    return number(zigzag(count) * 4 + 1)


def difference(value):
    return number(zigzag(value))


def text(value):
    data = json.dumps(value).encode()
    return number(len(data) * 4 + 3) + data


def added(id, key, *values):
    return number(id << len(values)) + sized(key.encode()) + b"".join(values)


LAYOUT = {"path": "/world/blobs", "fields": ["x", "name"], "steps": [[1, 10], None]}
HEADER = {"view": {"score": 0, "tags": ["a"], "world": {"blobs": {}}}, "tickRate": 30, "entities": [LAYOUT]}
BLOBS = added(0, "å", steps(-15), text("Ada")) + added(70, "b", integer(4), text(None))
WHOLE = update(2, 1798600000100, 5, HEADER, ([], BLOBS))


@pytest.fixture
def compact():
    compact = CompactView()
    compact.apply(WHOLE)
    return compact


def test_a_whole_view_fills_its_maps(compact):
    assert readHead(WHOLE) == 300
    assert (compact.time, compact.input, compact.tickRate) == (1798600000.1, 5, 30)
    assert compact.view["world"] == {"blobs": {"å": {"x": -1.5, "name": "Ada"}, "b": {"x": 4, "name": None}}}


def test_changes_make_a_new_view_that_shares_the_rest(compact):
    before = compact.view
    patch = [{"op": "replace", "path": "/score", "value": 1}]
    compact.apply(update(1, 33, 2, patch, ([], number(0b01) + difference(18))))
    assert (compact.time, compact.input, compact.view["score"]) == (1798600000.133, 7, 1)
    assert compact.view["world"]["blobs"]["å"] == {"x": 0.3, "name": "Ada"}
    assert before["world"]["blobs"]["å"]["x"] == -1.5
    assert compact.view["world"]["blobs"]["b"] is before["world"]["blobs"]["b"]
    assert compact.view["tags"] is before["tags"]


def test_an_update_that_tells_only_the_input_keeps_the_view(compact):
    before = compact.view
    compact.apply(update(1, 33, -5, None, ([], b"")))
    assert compact.input == 0
    assert compact.view is before


def test_a_field_may_change_its_kind(compact):
    seen = []
    double = number(2) + struct.pack(">d", 0.25)
    for value in (difference(-6), b"\0" + double, b"\0" + steps(7), difference(1), b"\0" + text([True])):
        compact.apply(update(1, 1, 0, None, ([], number(70 << 2 | 0b01) + value)))
        seen.append(compact.view["world"]["blobs"]["b"]["x"])
    assert repr(seen) == "[-2, 0.25, 0.7, 0.8, [True]]"


def test_an_id_is_free_once_it_is_removed(compact):
    compact.apply(update(1, 1, 0, None, ([70, 0], added(70, "c", steps(1), text("Cy")))))
    assert compact.view["world"]["blobs"] == {"c": {"x": 0.1, "name": "Cy"}}


def test_a_later_whole_view_starts_over_and_may_be_a_map_itself(compact):
    header = {"view": {}, "tickRate": None, "entities": [{"path": "", "fields": ["n"], "steps": [None]}]}
    compact.apply(update(2, 2000, 0, header, ([], added(0, "z", integer(1)))))
    assert (compact.view, compact.time, compact.input, compact.tickRate) == ({"z": {"n": 1}}, 2, 0, None)


@pytest.mark.parametrize(
    "message",
    [
        b"",
        WHOLE[:-1],
        WHOLE + b"\0",
        update(3, 1, 0, None, ([], b"")),
        update(1, 1, 0, None, ([9], b"")),
        update(1, 1, 0, None, ([], number(9 << 2 | 1) + difference(1))),
        update(1, 1, 0, None, ([], number(0b10) + difference(1))),
        update(1, 1, 0, None, ([], number(0b10) + b"\0" + steps(1))),
        update(1, 1, 0, None, ([], added(0, "again", integer(1), integer(1)))),
        update(1, 1, 0, None, ([], b"\xff" * 9)),
    ],
    ids=range(10),
)
def test_a_message_that_does_not_fit_is_refused_and_so_are_changes_after_it(compact, message):
    before = compact.view
    with pytest.raises(ValueError, match=r"\w"):
        compact.apply(message)
    assert compact.view is before
    with pytest.raises(ValueError, match="Expected a whole view"):
        compact.apply(update(1, 1, 0, None, ([], b"")))
