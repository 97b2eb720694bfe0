"""Edits that keep most of an input's syntax, so that it gets past a parser's first check."""

import re

_TOKEN = re.compile(rb'"[^"\n]*"|-?\w+|\[[^][]*\]|\{[^{}]*\}')
_VALUE = re.compile(rb"""(?:(?<=[:,\[])|(?<=: ))(?:"[^"\n]*+"(?!:)|[\w.-]+)|(?:(?<=[=>])|(?<==')|(?<=%))[\w.-]+""")

_TEXTS = ("", "\u00df", "\u0130", "\u0345", "\u00b2", "\u0663", "\u200b", "\u202e", "\ufdfa", "\uffff", "\U0001f98a")
_ESCAPES = (r"\u0000", r"\ud800", r"\r", r"\U00110000", r"\UFFFFFFFF", r"~\0", "]]>", "../x", "x" * 300)
_NUMBERS = (0, -1, 1, 2, 255, 2**15, 2**31, -(2**31) - 1, 2**53 + 1, 2**63, -(2**63) - 1, 2**64, 10**400)
_WORDS = """
    1.5 1e308 1e999 -0.0 nan .inf 0x 0o9 1_ null true false [] {} [[]] [null] {"":{}} {"1":1} ~ ~1 - * ** &a *a <<
    !!int !!float !!bool !!set !!binary ${A} ${ %00 %ff %2e%2e %2f .. / &#0; &#13; &amp; <![CDATA[ <!-- <a> : ; , = '
"""
ODDITIES = [
    *(each.encode() for each in (*_TEXTS, *_WORDS.split(), *map(str, _NUMBERS))),
    *(f'"{each}"'.encode() for each in (*_TEXTS, *_ESCAPES)),
    *(bytes((byte,)) for byte in b"\0\t\n\r \x7f\x80\x90\xc0\xc1\xff"),
    b"9" * 4400,
    b"[" * 40 + b"]" * 40,
    b"[" * 2000,
    # MessagePack: deep arrays, a map as a key, text that is not UTF-8, an extension, and a time out of range.
    b"\x91" * 2000,
    b"\x81\x80\x00",
    b"\xa1\xff",
    b"\xd4\x05\x00",
    b"\xc7\x0c\xff\0\0\0\0\x7f" + b"\xff" * 7,
]


def _swapToken(data, place, filling):
    start, end = _spanAt(data, place)
    return data[:start] + filling + data[end:]


def _swapValue(data, place, filling):
    """Of JSON, YAML, XML or a form. Names are left alone, since an unknown one is refused at once."""
    start, end = _spanAt(data, place, _VALUE)
    return data[:start] + filling + data[end:]


def _borrowToken(data, place, filling):
    return _swapToken(data, place, data[slice(*_spanAt(data, place // 251))])


def _spanAt(data, place, pattern=_TOKEN):
    found = pattern.search(data, place % (len(data) + 1))
    return found.span() if found else (len(data), len(data))


def _insert(data, place, filling):
    place %= len(data) + 1
    return data[:place] + filling + data[place:]


def _overwrite(data, place, filling):
    place %= len(data) + 1
    return data[:place] + filling + data[place + len(filling) :]


def _swapByte(data, place, filling):
    place %= len(data) + 1
    return data[:place] + filling + data[place + 1 :]


def _truncate(data, place, filling):
    return data[: place % (len(data) + 1)]


def _stutter(data, place, filling):
    """A long run shows up work that grows faster than the input."""
    start = place % (len(data) + 1)
    return _insert(data, start, data[start : start + 1 + len(filling) % 8] * 2000)


EDITS = [_swapValue] * 12 + [_swapToken, _borrowToken, _insert] * 2 + [_overwrite, _swapByte, _truncate, _stutter]
"""Each takes the input, any natural number for a place, and bytes to put there."""
