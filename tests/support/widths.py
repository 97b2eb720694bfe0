"""Checks the types in a packet to a SmartFoxServer 2X client. The C# client drops one with a wrong integer width."""

import struct
from typing import NamedTuple

from reynard.protocols.smartfox2 import packets, values

BOOL, BYTE, SHORT, INT, DOUBLE, STRING, STRINGS, ARRAY, OBJECT = 1, 2, 3, 4, 7, 8, 16, 17, 18
_SIZES = {0: 0, BOOL: 1, BYTE: 1, SHORT: 2, INT: 4, 5: 8, 6: 4, DOUBLE: 8}
_ITEM_SIZES = {9: 1, 11: 2, 12: 4, 13: 8, 14: 4, 15: 8}


class Each(NamedTuple):
    """An array of any length."""

    item: object


class Either(tuple):
    pass


class Variable(NamedTuple):
    """A name, a kind, a value of that kind's one type, and these flags."""

    flags: tuple


_KINDS = (0, BOOL, INT, DOUBLE, STRING, OBJECT, ARRAY)


def _variables(*flags):
    return Each(Variable(flags))


_USER = [INT, STRING, SHORT, SHORT, _variables(BOOL)]
_PLAIN_ROOM = [INT, STRING, STRING, BOOL, BOOL, BOOL, SHORT, SHORT, _variables(BOOL, BOOL)]
_ROOM = Either((_PLAIN_ROOM, [*_PLAIN_ROOM, SHORT, SHORT]))
_BUDDY = [INT, STRING, BOOL, _variables(), BOOL]
_ERROR = {"ec": SHORT, "ep": STRINGS}
_SOMEBODY = {"ui?": INT, "u?": _USER, "p?": OBJECT}
_PARAMETERS = {
    0: {"tk": STRING, "ct": INT, "ms": INT},
    1: {"zn": STRING, "un": STRING, "id": INT, "pi": SHORT, "rl": Each(_ROOM), "rs": SHORT, "p?": OBJECT},
    2: {"zn": STRING},
    4: {"r": _ROOM, "ul": Each(_USER)},
    6: {"r": _ROOM},
    7: {"t": BYTE, "u": INT, "r?": INT, "m?": STRING, "p?": OBJECT, "sd?": _USER},
    8: {"r": INT, "n": STRING},
    9: {"r": INT, "p": BOOL},
    11: {"r": INT, "vl": _variables(BOOL, BOOL)},
    12: {"u": INT, "vl": _variables(BOOL)},
    13: {"c": STRING, "p": OBJECT, "r?": INT},
    15: {"g": STRING, "rl": Each(_ROOM)},
    16: {"g": STRING},
    17: {"r": INT, "u": INT, "p": SHORT},
    18: {"r": INT, "u": INT},
    19: {"r": INT, "u": INT, "s?": INT},
    27: {"fr": Each(_ROOM)},
    28: {"fu": Each(_USER)},
    29: {},
    200: {"bl": Each(_BUDDY), "mv": _variables(), "bs?": STRINGS},
    201: {"bn": _BUDDY},
    202: {"bn": STRING, "bs": BOOL, "bd?": _BUDDY},
    203: {"bn": STRING},
    204: {"bn": STRING, "bv": _variables()},
    205: {"bn": STRING, "bi": INT, "o": BYTE},
    300: {"ii": INT, "t": SHORT, **_SOMEBODY},
    301: {"ri": BYTE, **_SOMEBODY},
    303: _ERROR,
    1000: {"r": INT, "u": _USER},
    1001: {"r": INT, "uc": SHORT, "sc?": SHORT},
    1003: {"r": INT},
    1004: {"r": INT, "u": INT},
    1005: {"dr": BYTE},
    1006: {},
}


def _typed(payload, place):
    """A value as its type and its members, and the place after it. It does not use the reader under test."""
    code, place = payload[place], place + 1
    if code in _SIZES:
        return (code, payload[place] if code == BYTE else None), place + _SIZES[code]
    if code in (10, 20):
        return (code, None), place + 4 + int.from_bytes(payload[place : place + 4])
    (count,), place, members = struct.unpack_from(">H", payload, place), place + 2, {}
    if code == STRING or code in _ITEM_SIZES:
        return (code, None), place + count * _ITEM_SIZES.get(code, 1)
    for key in range(count):
        if code != ARRAY:
            end = place + 2 + int.from_bytes(payload[place : place + 2])
            key, place = payload[place + 2 : end].decode(), end
        if code != STRINGS:
            members[key], place = _typed(payload, place)
    return (code, members), place


def _fits(typed, layout):
    code, members = typed
    match layout:
        case Each(item):
            return code == ARRAY and all(_fits(each, item) for each in members.values())
        case Variable(flags):
            kind = members[1][1] if code == ARRAY and len(members) > 1 else None
            return kind in range(len(_KINDS)) and _fits(typed, [STRING, BYTE, _KINDS[kind], *flags])
        case Either():
            return any(_fits(typed, each) for each in layout)
        case list():
            return code == ARRAY and len(members) == len(layout) and all(map(_fits, members.values(), layout))
        case dict():
            known = {key.rstrip("?"): each for key, each in layout.items()}
            hasKeys = code == OBJECT and {key for key in layout if "?" not in key} <= members.keys() <= known.keys()
            return hasKeys and all(_fits(each, known[key]) for key, each in members.items())
    return code == layout


def readPacket(packet):
    """Its content, once its types have been checked."""
    payload = packets.unpack(packet, 2**24)
    content, (typed, _) = values.decode(payload, 100), _typed(payload, 0)
    layout = {"c": BYTE, "a": SHORT, "p": _ERROR if "ec" in content["p"] else _PARAMETERS[content["a"]]}
    assert _fits(typed, layout), f"The C# client would drop {content}, whose types are {typed}"
    return content
