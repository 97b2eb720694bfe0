import difflib
from collections.abc import Iterable


class ExtensionError(Exception):
    """An extension cannot be loaded or started. The message says why, for its author or the admin."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest of `known`, or else lists them."""
    byFolded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word[:100].casefold(), byFolded, n=1):
        return f"Did you mean {byFolded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(byFolded.values())}." if byFolded else "There are none."
