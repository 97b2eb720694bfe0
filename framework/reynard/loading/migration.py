"""Converts state and timers from an earlier version of a game, in memory or in the store, for the present one."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ..core.data.codec import encode
from ..durability.statecodec import packUnchecked, unpackFields
from ..extension.common import Extension
from ..extension.errors import ExtensionError, explain
from ..runtime.timers import Timer
from .classinfo import ExtensionClassInfo
from .plans import ExtensionPlan


class StateMismatch(ExtensionError):
    """The state or a timer of earlier code does not fit the present code."""


def revive(plan: ExtensionPlan, state: bytes, shape: str, timers: Iterable[Timer]) -> Extension[Any]:
    """A new instance that carries on from `state`. Raises `ExtensionError` rather than lose any of it."""
    extension = plan.instantiate()
    extension.state = fitState(plan.spec, extension, state, shape)
    for timer in timers:
        if not timer.isFromStart and (mismatch := timerMismatch(plan.spec, timer)):
            raise StateMismatch(f"a timer is still set for {timer.method}, but {mismatch}. Keep the method as it was")
    return extension


def fitState(spec: ExtensionClassInfo, extension: Extension[Any], state: bytes, shape: str) -> Any:
    """Unpacks `state`, through the extension's `migrate` if its class no longer has the layout `shape`."""
    if shape == spec.codec.shape:
        try:
            return spec.codec.unpack(state)
        except Exception:
            pass  # A validator has become stricter, and `migrate` may know what to do.
    try:
        returned = extension.migrate(unpackFields(state) or {})
        if type(returned) is spec.stateType and returned is not None:
            return spec.codec.unpack(spec.codec.pack(returned)[0])
        migrated = packUnchecked({} if returned is None else returned)
    except (Exception, SystemExit) as error:
        raise StateMismatch(f"migrate failed: {explain(error)}") from None
    if returned is None and spec.stateType is not type(None):
        raise StateMismatch("migrate returned None. Return the new state, or a dict of its fields")
    try:
        fitted = None if spec.stateType is type(None) else spec.codec.unpack(migrated)
        lost = _firstLost(unpackFields(migrated), msgspec.msgpack.decode(encode(fitted or {})), "$")
    except Exception as error:
        raise StateMismatch(
            f"the old state does not fit the new class: {str(error) or explain(error)}. Convert it in migrate"
        ) from None
    if lost:
        raise StateMismatch(f"the new state class has no place for {lost}. Move it or drop it in migrate")
    return fitted


def timerMismatch(spec: ExtensionClassInfo, timer: Timer) -> str | None:
    try:
        spec.method(timer.method).unpack(timer.arguments)
    except Exception as error:
        return str(error) or explain(error)
    return None


def _firstLost(before: Any, after: Any, path: str) -> str | None:
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in before.items():
            # A key that is not text belongs to a dict and not to a class, so decoding has kept it in some form.
            if key not in after and isinstance(key, str):
                return f"{path}.{key}"
            if lost := _firstLost(value, after.get(key), f"{path}.{key}"):
                return lost
    if isinstance(before, list) and isinstance(after, list):
        pairs = enumerate(zip(before, after, strict=False))
        return next(filter(None, (_firstLost(old, new, f"{path}[{index}]") for index, (old, new) in pairs)), None)
    return None
