"""Which rooms and zone extensions a reload may start afresh, because their state does not fit the new code."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ..extension.errors import ExtensionError
from .migration import StateMismatch

Subject = tuple[str, str]
"""A zone's name, and the key of a room's record or of a zone extension."""


class NeedsMigration(ExtensionError):
    """Nothing but the state of `subjects` has stopped the reload. Each comes with how its author knows it."""

    def __init__(self, message: str, subjects: dict[Subject, str]) -> None:
        super().__init__(message)
        self.subjects = subjects


class FreshStarts:
    def __init__(self, allowed: Collection[Subject]) -> None:
        """The author has agreed to lose the state of those that are `allowed`."""
        self._allowed = allowed
        self._labels: dict[Subject, str] = {}
        self._complaint: str | None = None

    def __contains__(self, subject: Subject) -> bool:
        return subject in self._labels

    @contextmanager
    def trying(self, subject: Subject, label: object) -> Iterator[None]:
        """Goes around the trial of a migration. The reload carries on, to find the others that fail."""
        try:
            yield
        except StateMismatch as error:
            self._labels[subject] = str(label)
            if subject not in self._allowed:
                self._complaint = self._complaint or f"{label}: {error}"

    def check(self) -> None:
        if self._complaint is not None:
            raise NeedsMigration(self._complaint, self._labels)
