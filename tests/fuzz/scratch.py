"""A folder for the parsers that read files."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


@cache
def _folder():
    return TemporaryDirectory(prefix="reynard-fuzz-")


def fileWith(name, data):
    file = Path(_folder().name, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file
