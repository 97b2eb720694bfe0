"""A hook of MkDocs for the marks that tell the tests how to run a sample, such as `file=game.py`.

A git host ignores them. MkDocs would not take such a line for a fence.
"""

import re
from typing import Any

_FENCED = re.compile(r"^([ >]*)(`{3,})(\w*)([^\n]*)(\n.*?^[ >]*\2$)", re.M | re.S)


def on_page_markdown(markdown: str, **_: Any) -> str:
    return _FENCED.sub(_withTitle, markdown)


def _withTitle(block: re.Match[str]) -> str:
    indent, fence, language, marks, rest = block.groups()
    name = re.search(r"(?:file|excerpt)=(\S+)", marks)
    title = f' title="{name[1]}"' if name else ""
    return f"{indent}{fence}{language}{title}{rest}"
