"""The base of a feature's part of an extension's `self.api`."""

from collections.abc import Awaitable, Callable
from typing import Any, Generic, Protocol

from ..core.model import Room
from ..store.keyvalue import Entries
from .feature import FeatureSet, Part

Work = Callable[..., Awaitable[Any]]


class ExtensionCalls(Protocol):
    """Does a feature's work within the turn of the calling extension.

    `work(*args)` starts at once, so a plain `def` handler need not wait for it. Recordings hold the label, the
    arguments and the result.
    """

    @property
    def room(self) -> Room | None:
        """The extension's, or None for that of a zone."""

    @property
    def store(self) -> Entries:
        """With what the present turn has written so far."""

    def start(self, label: str, work: Work, *args: Any) -> Awaitable[Any]:
        """For work that stands even if the turn is rolled back."""

    def read(self, label: str, work: Work, *args: Any) -> Awaitable[Any]:
        """For work that changes nothing."""

    def write(self, label: str, work: Work, *args: Any) -> Awaitable[Any]:
        """For work that writes only to the `store=` that it is given, as through `records(name, store)`.

        A durable room commits that with its turn, or undoes it.
        """

    def act(self, *action: Any) -> None:
        """Records that something is about to be done to a room or a user."""

    def effect(self, action: Callable[..., object], *args: Any) -> None:
        """Does it once the turn stands."""

    def reportMatch(self, match: Any) -> None:
        """Has it rated if and only if the turn stands, even across a crash."""


class FeatureApi(Generic[Part]):
    """An extension gets one from `self.api.feature(ItsClass)`.

    A subclass sets `_part` to the class of its part. Its methods find that part as `self._feature`, and hand their work
    to `self._calls`, which is an `ExtensionCalls`.
    """

    _part: type[Part]

    def __init__(self, calls: ExtensionCalls, features: FeatureSet) -> None:
        self._calls = calls
        self._features = features
        self._feature = features.need(self._part)
