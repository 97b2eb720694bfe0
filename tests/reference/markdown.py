"""A page of Markdown that reads the same on a git host and in MkDocs."""

import inspect
import re
from collections.abc import Iterable, Sequence

_CODE = re.compile(r"(```.*?```|`[^`]*`)", re.S)


class Page:
    def __init__(self, title: str, introduction: str) -> None:
        self.undescribed: list[str] = []
        self._blocks = [f"# {title}", "<!-- `make reference` writes this page. Edit the docstrings in the code. -->"]
        self._anchors = {anchorOf(title)}
        self.prose(introduction)

    @property
    def text(self) -> str:
        return "\n\n".join(self._blocks) + "\n"

    def heading(self, level: int, title: str) -> None:
        if anchorOf(title) in self._anchors:
            # Git hosts and MkDocs number repeated anchors differently.
            raise ValueError(f"Two headings would have the anchor of {title!r}")
        self._anchors.add(anchorOf(title))
        self._blocks.append(f"{'#' * level} {title}")

    def prose(self, text: str) -> None:
        if text:
            self._blocks.append(_escaped(inspect.cleandoc(text)))

    def code(self, language: str, text: str) -> None:
        self._blocks.append(f"```{language}\n{text}\n```")

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Leaves out each column that is empty in every row."""
        if used := [index for index in range(len(headings)) if any(row[index] for row in rows)]:
            lines = [[_cell(row[index]) for index in used] for row in (headings, ["---"] * len(headings), *rows)]
            self._blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))

    def required(self, name: str, description: str | None) -> str:
        """Gives the description, and notes the name if there is none."""
        if not description:
            self.undescribed.append(name)
        return description or ""


def anchorOf(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def anyOf(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _escaped(text: str) -> str:
    """Outside code, `<name>` would be taken for a tag and vanish."""
    return "".join(part if index % 2 else part.replace("<", "&lt;") for index, part in enumerate(_CODE.split(text)))


def _cell(text: str) -> str:
    lines = [" ".join(each.split()) for each in re.split(r"\n\n+(?:- )?|\n- ", _escaped(text))]
    return "<br>".join(lines).replace("|", r"\|")
