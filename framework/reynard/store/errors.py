"""The ways in which a store fails."""

from ..core.refusal import Refusal

UNKNOWN = "The store is unavailable, and the change may or may not have been saved."
"""The message of a refusal whose commit may have gone through."""


class StoreError(Exception):
    """The store cannot be opened. The message names the cause, for the admin, and never holds a password."""


def conflict() -> Refusal:
    return Refusal("conflict", "The stored data was changed in the meantime.")


def unavailable(message: str = "The store is unavailable.") -> Refusal:
    """Players may see this, so the cause belongs in the log."""
    return Refusal("storeUnavailable", message)
