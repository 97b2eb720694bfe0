"""A folder for the parsers that read files."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


@cache
def _folder():
    return TemporaryDirectory(prefix="reynard-fuzz-")


def scratchFolder():
    return Path(_folder().name)


def fileWith(name, data):
    file = scratchFolder() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file
