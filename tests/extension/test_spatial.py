import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import SpatialIndex

points = st.tuples(*[st.integers(-20, 20) | st.floats(-20, 20)] * 3)


@given(
    st.lists(points, max_size=30), points, st.sampled_from([0, 1, 7.5, 15, 1e300, math.inf]), st.sampled_from([2, 3])
)
def test_it_finds_what_a_search_of_everything_finds(places, point, radius, dimensions):
    items = {key: SimpleNamespace(x=x, y=y, z=z) for key, (x, y, z) in enumerate(places)}
    index, point = SpatialIndex(items, 5, dimensions=dimensions), point[:dimensions]
    items.pop(0, None)
    inside = {key: item for key, item in items.items() if math.dist(places[key][:dimensions], point) <= radius}
    assert index.near(point, radius) == inside


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="cellSize above 0"):
        SpatialIndex({}, 0)
    with pytest.raises(ValueError, match="a point of 2 numbers"):
        SpatialIndex({}, 1).near((1, 2, 3), 1)


def test_an_item_without_a_finite_place_is_near_nothing():
    items = {key: SimpleNamespace(x=x, y=0) for key, x in enumerate([math.nan, math.inf, *range(20)])}
    assert list(SpatialIndex(items, 5).near((0, 0), 0.5)) == [2]


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | points), min_size=30), st.sampled_from([7.5, math.inf]))
def test_an_index_that_is_updated_finds_what_a_new_one_finds(changes, radius):
    items = {}
    index = SpatialIndex(items, 5, dimensions=3)
    for key, place in changes:
        if place is None:
            items.pop(key, None)
        else:
            items[key] = SimpleNamespace(x=place[0], y=place[1], z=place[2])
            index.update(key)
        assert index.near((0, 0, 0), radius) == SpatialIndex(items, 5, dimensions=3).near((0, 0, 0), radius)
    assert index._entries < 30
