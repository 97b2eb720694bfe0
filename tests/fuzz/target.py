"""What a target is: a function of bytes that raises only if it has found a fault, and some valid inputs."""

import zlib
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import NamedTuple

SEPARATOR = b"\n--\n"
"""Between the parts of an input that has several, such as the messages of a conversation."""


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]


TARGETS: dict[str, Target] = {}


def target(*seeds):
    def register(check):
        TARGETS[check.__name__] = Target(check, [_asBytes(seed) for seed in seeds])
        return check

    return register


def _asBytes(seed):
    return seed.encode() if isinstance(seed, str) else seed


def script(*parts):
    return SEPARATOR.join(map(_asBytes, parts))


def textOf(data):
    """No decoder of ours lets a lone surrogate in, and neither does this."""
    return data.decode(errors="replace")


def pieces(data):
    """The data as several reads. The same data is always cut the same way."""
    random = Random(zlib.crc32(data))
    cuts = sorted(random.sample(range(len(data)), min(len(data), random.choice((1, 3, 30)))))
    return [data[start:end] for start, end in pairwise([0, *cuts, len(data)]) if start < end]
