"""Reads a YAML file into dicts and lists, and remembers the line of every key."""

import re
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from ..loading.settings import FileText, KeyPath, SettingsError, UnquotedScalar, structure
from .environment import Environment, PlaceholderReader, QuotedVariable
from .secrets import EMPTY, isOptionalSecret

MAX_BYTES = 4 * 1024 * 1024
MAX_VALUES = 200_000
_TAG = "tag:yaml.org,2002:"

Data = TypeVar("Data")


class ConfigError(Exception):
    """A configuration cannot be used. The message gives the file, the line and the cause."""


def readYaml(file: str | PathLike[str], kind: type[Data]) -> Data:
    """Reads a data file into an attrs class, by the rules of the configuration. Raises `ConfigError`."""
    document = Document(Path(file))
    try:
        data: Data = structure(kind, document.data)
    except SettingsError as error:
        raise document.errorAt(error.path, str(error)) from None
    return data


class Document:
    def __init__(self, file: Path, environment: Environment | None = None, only: str | None = None) -> None:
        """Without `environment`, `${NAME}` is plain text. With `only`, the other top-level keys are left out."""
        self._file = file
        self._environment = environment
        self._only = only
        self._folder = file.absolute().parent
        self._lines: dict[KeyPath, int] = {(): 1}
        self._yaml = YAML(typ="safe", pure=True)
        if environment is not None:
            self._yaml.Reader = PlaceholderReader
        self._values = 0
        text = self._read()
        # Text copied from a web page has these. YAML takes them for part of a key, and nests the rest wrongly.
        if lookalike := re.search(r"^ *(?:[\w-]+:)?\u00a0", text, re.MULTILINE):
            line = text.count("\n", 0, lookalike.end()) + 1
            raise self._errorOn(line, "there is a no-break space here, and YAML needs ordinary ones")
        # The parser takes seconds to find this out.
        if run := re.search(r"(?:[\[{] ?){100}", text):
            raise self._errorOn(text.count("\n", 0, run.start()) + 1, "the file is nested too deeply")
        try:
            root = self._compose(text)
            self.data: Any = None if root is None else self._build(root, ())
        except MarkedYAMLError as error:
            raise self._syntaxError(error, text) from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            cause = f"the character U+{error.character:04X} is not allowed. Is the file saved as UTF-8?"
            raise self._errorOn(line, cause) from None
        except RecursionError:
            raise self._errorOn(1, "the file is nested too deeply, or an alias contains itself") from None
        except (YAMLError, AssertionError) as error:
            raise self._errorOn(1, f"this is not valid YAML: {error}") from None

    def errorAt(self, path: KeyPath, cause: str) -> ConfigError:
        while path not in self._lines:
            path = path[:-1]
        return self._errorOn(self._lines[path], cause)

    def hide(self, cause: str, path: KeyPath) -> str:
        return self._environment.hide(cause, path) if self._environment else cause

    def _errorOn(self, line: int, cause: str) -> ConfigError:
        return ConfigError(f"{self._file}:{line}: {cause}")

    def _read(self) -> str:
        try:
            with self._file.open("rb") as stream:
                content = stream.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise ConfigError(f"{self._file}: the file is larger than {MAX_BYTES // 2**20} MiB")
            return content.decode("utf-8-sig")
        except OSError as error:
            raise ConfigError(f"{self._file}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._errorOn(line, "the file is not UTF-8 text. Save it as UTF-8") from None

    def _compose(self, text: str) -> Any:
        try:
            return self._yaml.compose(text)
        except (ValueError, OverflowError):
            # The scanner leaves it to `chr` and `int` to check escapes and version numbers.
            escape = re.search(r"\\U(?!000|0010)[0-9A-Fa-f]{8}", text)
            line = text.count("\n", 0, escape.start() if escape else 0) + 1
            raise self._errorOn(line, "this is not valid YAML: an escape or a number is too large") from None

    def _joinSurrogates(self, node: ScalarNode) -> None:
        """JSON spells some characters as two escapes. One half alone could be neither sent nor stored."""
        try:
            node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self._errorOn(node.start_mark.line + 1, "a \\u escape here is only half of a character") from None

    def _syntaxError(self, error: MarkedYAMLError, text: str) -> ConfigError:
        line = (error.problem_mark or error.context_mark).line + 1
        cause = str(error.problem)
        if error.context and error.context_mark:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        source = "".join(text.split("\n")[line - 1 : line])
        if "\t" in source:
            cause = "there is a tab here, and YAML needs spaces"
        elif "undefined alias" in cause or "scanning an alias" in cause:
            cause += ". Put text that starts with * in quotes"
        elif "mapping values are not allowed" in cause:
            cause += ". Check the indentation, put a space after each key's colon, and quote text that holds `: `"
        return self._errorOn(line, f"this is not valid YAML: {cause}")

    def _build(self, node: Node, path: KeyPath) -> Any:
        # Aliases can make a small file expand without end.
        self._values += 1
        if self._values > MAX_VALUES:
            raise self.errorAt(path, f"the file expands to more than {MAX_VALUES} values")
        if not str(node.tag).startswith(_TAG):
            raise self._errorOn(node.start_mark.line + 1, f"{node.tag} reads as a YAML tag. Put the text in quotes")
        if isinstance(node, MappingNode):
            return self._buildMapping(node, path)
        if isinstance(node, SequenceNode):
            self._lines |= {(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
            return [self._build(item, (*path, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, ScalarNode)
        self._joinSurrogates(node)
        if self._environment is not None and "${" in node.value:
            return self._fill(node, path, self._environment)
        # `password:` with nothing after it would read as null.
        if self._environment is not None and not node.value and isOptionalSecret(path):
            raise self.errorAt(path, str(SettingsError(path, EMPTY)))
        return self._scalar(node)

    def _fill(self, node: ScalarNode, path: KeyPath, environment: Environment) -> Any:
        try:
            text, isOutside = environment.fill(node.value, path)
        except ValueError as error:
            raise self._errorOn(node.start_mark.line + 1, str(SettingsError(path, str(error)))) from None
        # Only ever a scalar: the text is not parsed again.
        filled = ScalarNode(self._yaml.resolver.resolve(ScalarNode, text, (True, False)), text)
        value = self._scalar(filled)
        # A password that happens to be `null` must not switch the password off.
        if value is None and (isOutside or node.style or not text):
            return self._text(filled)
        if isinstance(value, UnquotedScalar) and node.style:
            quoted = QuotedVariable(text)
            quoted.folder, quoted.unquoted = self._folder, value
            return quoted
        return value

    def _scalar(self, node: Node) -> Any:
        kind = str(node.tag).removeprefix(_TAG)
        if kind == "null":
            return None
        if kind not in ("int", "float", "bool"):
            return self._text(node)
        try:
            return UnquotedScalar(self._yaml.constructor.construct_object(node), self._text(node))
        except (ValueError, KeyError, IndexError):
            return self._text(node)

    def _text(self, node: Node) -> FileText:
        text = FileText(node.value)
        text.folder = self._folder
        return text

    def _buildMapping(self, node: MappingNode, path: KeyPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for keyNode, valueNode in node.value:
            line = keyNode.start_mark.line + 1
            if not isinstance(keyNode, ScalarNode):
                raise self._errorOn(line, "a key must be plain text. Put it in quotes")
            self._joinSurrogates(keyNode)
            # A key is always its spelling, so a room may be called `no` or `007`.
            key = str(keyNode.value)
            if key in lines:
                raise self._errorOn(line, f"the key {key!r} is repeated; it is on line {lines[key]} already")
            lines[key] = self._lines[*path, key] = line
            if keyNode.tag == _TAG + "merge":
                for source in valueNode.value if isinstance(valueNode, SequenceNode) else [valueNode]:
                    if not isinstance(source, MappingNode):
                        raise self._errorOn(line, "`<<` can only merge `key: value` entries")
                    merged = self._build(source, path) | merged
            elif path or self._only in (None, key):
                own[key] = self._build(valueNode, (*path, key))
        self._lines |= {(*path, key): line for key, line in lines.items()}
        return merged | own
