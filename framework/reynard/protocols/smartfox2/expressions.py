"""Match expressions: conditions on the properties and variables of a room or a user."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...core.refusal import Refusal

MAX_CONDITIONS = 16
_MAX_TEXT = 255
_MAX_STEPS = 8

_Test = Callable[[Any, Any], bool]
_EQUALITY: dict[str, _Test] = {"==": operator.eq, "!=": operator.ne}
# By a condition's kind: the types of value that it compares, and its operators.
_KINDS: dict[int, tuple[tuple[type, ...], dict[str, _Test]]] = {
    0: ((bool,), _EQUALITY),
    1: ((int, float), {**_EQUALITY, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}),
    2: ((str,), {**_EQUALITY, "contains": operator.contains, "startsWith": str.startswith, "endsWith": str.endswith}),
}


class _Condition(NamedTuple):
    name: str
    path: list[str]
    types: tuple[type, ...]
    test: _Test
    value: Any

    def holds(self, lookUp: Callable[[str], Any]) -> bool:
        """A value that is missing, or of another kind, fails every operator."""
        if (found := lookUp(self.name)) is None and len(self.path) > 1:
            found = lookUp(self.path[0])
            for step in self.path[1:]:
                found = _member(found, step)
        return type(found) in self.types and self.test(found, self.value)


def _member(value: Any, step: str) -> Any:
    if isinstance(value, list | tuple):
        return value[int(step)] if step.isdecimal() and int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


class Expression:
    """AND binds more tightly than OR. One without conditions matches everything."""

    def __init__(self, conditions: list[Any], properties: Mapping[str, object]) -> None:
        """Each condition is a joiner, a name, a kind, an operator and a value."""
        if len(conditions) > MAX_CONDITIONS:
            raise Refusal("badRequest", f"A match expression can have at most {MAX_CONDITIONS} conditions.")
        self.cost = 0
        """The most look-ups that one match takes."""
        self._alternatives: list[list[_Condition]] = [[]]
        for slots in conditions:
            condition = _read(slots, properties)
            if self.cost and slots[0] == "OR":
                self._alternatives.append([])
            self._alternatives[-1].append(condition)
            self.cost += len(condition.path)

    def matches(self, lookUp: Callable[[str], Any]) -> bool:
        return any(all(each.holds(lookUp) for each in conditions) for conditions in self._alternatives)


def _read(slots: Any, properties: Mapping[str, object]) -> _Condition:
    match slots:
        case [None | "AND" | "OR", str(name), int(kind), str(symbol), value] if kind in _KINDS:
            types, tests = _KINDS[kind]
        case _:
            raise Refusal("badRequest", "A condition needs a joiner, a name, a kind, an operator and a value.")
    if symbol not in tests or type(value) not in types:
        raise Refusal("badRequest", "A condition's operator and value must be of its kind.")
    if len(name) > _MAX_TEXT or (isinstance(value, str) and len(value) > _MAX_TEXT) or name.count(".") >= _MAX_STEPS:
        raise Refusal(
            "badRequest", f"A condition can have {_MAX_TEXT} characters a text, and {_MAX_STEPS} steps a path."
        )
    if name.startswith("${") and name not in properties:
        raise Refusal("badRequest", f"There is no property {name}.")
    return _Condition(name, name.split("."), types, tests[symbol], value)
