"""What a key or a namespace may be, on every backend."""

# At four bytes a character, a namespace and a key together fit PostgreSQL's index entry of 2704 bytes.
MAX_KEY_LENGTH = 256

NODES = ":nodes"
"""The namespace of the list of nodes: one entry for each node that may write, under its id."""


def checkKeys(*keys: str) -> None:
    for key in keys:
        if not isinstance(key, str):
            raise TypeError(f"A store key must be a str, not {type(key).__name__}")
        if len(key) > MAX_KEY_LENGTH:
            raise ValueError(f"A store key or namespace has at most {MAX_KEY_LENGTH} characters, not {len(key)}")


def encodeKey(key: str) -> bytes:
    """Unlike a text column, these bytes can hold NUL and lone surrogates, and always sort in code point order."""
    if type(key) is not str or len(key) > MAX_KEY_LENGTH:
        checkKeys(key)
    return key.encode("utf-8", "surrogatepass")
