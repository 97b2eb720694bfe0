class OptionalSection:
    """A YAML section that is off unless it is there. `true` turns it on with its defaults."""

    __slots__ = ()
