import enum

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard.core.data.outgoing import sendable
from reynard.core.data.values import checkSize, plain
from reynard.core.limits.options import Limits

Colour, Size = enum.StrEnum("Colour", ["red"]), enum.IntEnum("Size", ["small"])


@attrs.define
class Point:
    x: int = 0


awkward = st.sampled_from(
    [
        2**53,
        2**53 + 1,
        -(2**64),
        1.0,
        -0.0,
        1e300,
        "\ud800",
        b"a",
        bytearray(b"a"),
        Colour.red,
        Size.small,
        Point(),
        {1},
    ]
)
scalars = awkward | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
keys = st.sampled_from(["a", "1", "red", 1, 1.5, True, None, Colour.red])
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(keys, inner, max_size=3)
)


def outcomeOf(function):
    try:
        return repr(function())
    except (TypeError, ValueError) as error:
        return type(error), str(error)


@given(st.dictionaries(keys, values, max_size=3), st.sampled_from([20, 60, 2**20]))
def test_the_quick_proof_gives_what_the_full_check_gives(value, most):
    limits = attrs.evolve(Limits(), maxOutputBytes=most)

    def checkInFull():
        checkSize(copy := plain(value), "It", limits)
        return copy

    assert outcomeOf(lambda: sendable(value, "It", limits)) == outcomeOf(checkInFull)


@pytest.mark.parametrize("inner", [[1], (1,)])
def test_the_copy_shares_nothing_with_the_original(inner):
    value = {"list": [inner]}
    copy = sendable(value, "It", Limits())
    value["list"].clear()
    assert [list(each) for each in copy["list"]] == [[1]]
