"""`${NAME}` in the server's YAML: reading it, filling it in, and keeping its value out of messages."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml.reader import Reader

from ..loading.settings import FileText, KeyPath, SettingsError, UnquotedScalar, structure
from .secrets import hasEmptyPassword, isNamedAsSecret

_PLACEHOLDER = r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^{}\n]*))?\}"
_MARK = re.compile(rf"\$\$\{{|{_PLACEHOLDER}|\$\{{")
# A run of this many characters of a value counts as showing it.
_MIN_REVEALING_LENGTH = 6


class PlaceholderReader(Reader):
    """Lets `{key: ${NAME}}` parse: the scanner sees letters where a placeholder has YAML's punctuation."""

    def __init__(self, stream: Any, loader: Any = None) -> None:
        self._masked = ""
        super().__init__(stream, loader)

    def check_printable(self, data: Any) -> None:
        # The reader calls this once, with the whole text.
        super().check_printable(data)
        self._masked = re.sub(r"\$\{[\w.-]*(?::[^{}\n]*)?\}", lambda match: re.sub(r"[][{},]", "x", match[0]), data)
        self._masked += "\0"

    def peek(self, index: int = 0) -> str:
        return self._masked[self.index + index]


class QuotedVariable(FileText):
    """What `"${NAME}"` gave. It is text, unless its setting takes none."""

    unquoted: UnquotedScalar


def structureFilled(kind: Any, data: Any, path: KeyPath = ()) -> Any:
    """As `structure`, and reads each `QuotedVariable` that is refused as text once more, as a number or a boolean."""
    while True:
        try:
            return structure(kind, data, path)
        except SettingsError as error:
            if not _unquote(data, error.path[len(path) :]):
                raise


def _unquote(data: Any, path: KeyPath) -> bool:
    """Unquotes what is at `path` or below it. Gives whether there was anything."""
    found = False
    for key, item in data.items() if isinstance(data, dict) else enumerate(data if isinstance(data, list) else ()):
        if path and key != path[0]:
            continue
        if isinstance(item, QuotedVariable):
            data[key], found = item.unquoted, True
        else:
            found |= _unquote(item, path[1:])
    return found


class Environment:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._used: dict[tuple[KeyPath, str], str] = {}

    def fill(self, text: str, path: KeyPath) -> tuple[str, bool]:
        """The text with its placeholders replaced, and whether any of it is the environment's. Raises `ValueError`."""
        names, empty = [], []

        def replace(match: re.Match[str]) -> str:
            name, default = match.groups()
            if match[0] == "$${":
                return "${"
            if name is None:
                raise ValueError("after ${ comes NAME} or NAME:-default}. For the two characters themselves, write $${")
            value = self._variables.get(name)
            if not value and default is not None:
                return default
            if value is None:
                raise ValueError(f"the environment variable {name} is not set. Set it, or write ${{{name}:-default}}")
            if re.search("[\ud800-\udfff]", value):
                raise ValueError(f"the environment variable {name} is not UTF-8 text")
            names.append(name)
            if not value.strip():
                empty.append(name)
            self._used[path, name] = value
            return value

        filled = _MARK.sub(replace, text)
        if empty and (isNamedAsSecret(path) or hasEmptyPassword(filled)):
            raise ValueError(f"the environment variable {empty[0]} is empty, and a secret cannot be. Give it a value")
        return filled, bool(names)

    def hide(self, message: str, path: KeyPath) -> str:
        """Puts `${NAME}` where a message about `path` shows a value."""
        owners: list[str | None] = [None] * len(message)
        # The blamed key's own value comes last, so that its name wins.
        for (place, name), value in sorted(self._used.items(), key=lambda used: used[0][0] == path):
            # The check that failed may quote a neighbouring key's value cut short, escaped or in parts.
            # Other keys' values are only looked for whole.
            isNear = place[: len(path[:-1])] == path[:-1]
            for form in {value, value.strip(), repr(value)[1:-1]} - {""}:
                if len(form) < _MIN_REVEALING_LENGTH:
                    patterns = [rf"(?<!\w){re.escape(form)}(?!\w)"] if isNear else []
                else:
                    size = _MIN_REVEALING_LENGTH if isNear else len(form)
                    parts = {form[start : start + size] for start in range(len(form) - size + 1)}
                    patterns = [re.escape(part) for part in parts if part.casefold() in message.casefold()]
                for pattern in patterns:
                    for match in re.finditer(f"(?=({pattern}))", message, re.IGNORECASE):
                        owners[match.start(1) : match.end(1)] = [name] * len(match[1])
        runs = itertools.groupby(zip(owners, message, strict=True), key=lambda pair: pair[0])
        return "".join(f"${{{name}}}" if name else "".join(letter for _, letter in run) for name, run in runs)
