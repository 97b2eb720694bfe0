"""`Entities`: the part of a view that is compared and encoded once for the room, and cut to each viewer's area."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any, Generic

from typing_extensions import TypeVar

from .areas import EVERYWHERE, areaAround

MAX_FIELDS = 24
_FINEST, _COARSEST = 1e-6, 1e6

Item = TypeVar("Item", default=Any)
FieldName = TypeVar("FieldName", bound=str, default=str)


class Layout:
    """What is read of each item, and how it is rounded. Views with equal arguments share one."""

    def __init__(self, fields: tuple[str, ...], precision: Any, dimensions: int) -> None:
        if not (0 < len(set(fields)) == len(fields) <= MAX_FIELDS and all(map(_isName, fields))):
            raise ValueError(f"Entities takes from 1 to {MAX_FIELDS} different attribute names, not {list(fields)}")
        each = precision if type(precision) is tuple else (precision,) * len(fields)
        if len(each) != len(fields):
            raise ValueError(f"precision is one number, or one for each of the {len(fields)} fields")
        self.fields, self.dimensions = fields, dimensions
        self.steps = [None if step is None else _fractionOf(step) for step in each]
        """Each as a numerator and a denominator, so that 123 steps of 0.1 are 12.3 in every language."""
        self.scales = [step and step[1] / step[0] for step in self.steps]
        axes = "xyz"[:dimensions]
        names = [*fields, *(axis for axis in axes if axis not in fields)]
        # One name alone would not give a tuple.
        self.read: Callable[[Any], tuple[Any, ...]] = attrgetter(*names * (2 if len(names) == 1 else 1))
        """An item's row: the values of its fields, and then of any other axes."""
        self.placeIn: Callable[[Any], Any] = itemgetter(*map(names.index, axes)) if axes else itemgetter(slice(0))


def _isName(field: object) -> bool:
    return isinstance(field, str) and field.isidentifier()


def _fractionOf(step: Any) -> tuple[int, int]:
    if not (isinstance(step, int | float) and _FINEST <= step <= _COARSEST):
        raise ValueError(f"A precision is a number from {_FINEST:f} to {_COARSEST:.0f}, not {step!r}")
    return Fraction(step).limit_denominator(10**7).as_integer_ratio()


_layoutOf = lru_cache(maxsize=1000)(Layout)


class Entities(Generic[Item, FieldName]):
    """A dict of objects in a view, at any depth. Clients see a map from each key to an object with the named fields.

    - `items` has strings or integers as keys. Its order is not kept. A dict in `self.state` is compared once for all
      viewers, and any other once for each.
    - `fields` names up to 24 attributes, and nothing else is sent. Their values are numbers, booleans, strings, enums
      or small plain data.
    - `near` is two numbers or three. The place of an item is its `x`, `y` and, with three, `z`.
    - An item within `radius` of `near` on every axis is always in the view. One beyond twice that on any axis never is.
    - `precision` is the step to which floats are rounded: one number, or a list with a number or None for each field.
      Without it, a float that changes takes ten bytes.

    An item with a value that cannot be sent, such as `nan`, is left out, and the log names its key and field. A float
    that becomes the boolean that equals it, as `0.0` and `False`, is noticed only in a field that has held a boolean
    before.

    As an annotation, `Entities[Blob, Literal["x", "y"]]` tells `reynard types` the items' class and their fields.
    """

    __slots__ = ("_area", "_items", "_layout")

    def __init__(
        self,
        items: Mapping[Any, Item],
        fields: Sequence[FieldName],
        *,
        near: Sequence[float] | None = None,
        radius: float | None = None,
        precision: float | Sequence[float | None] | None = None,
    ) -> None:
        if (type(items) is not dict and not isinstance(items, Mapping)) or type(fields) is str:
            raise TypeError("Entities takes a dict of objects and a list of fields, as in (blobs, ['x', 'y'])")
        if near is not None and radius is not None:
            self._area, dimensions = areaAround(tuple(near), radius), len(near)
        elif near is None and radius is None:
            self._area, dimensions = EVERYWHERE, 0
        else:
            raise ValueError("Entities takes both near and a radius, or neither")
        self._items = items
        self._layout = _layoutOf(tuple(fields), tuple(precision) if type(precision) is list else precision, dimensions)
