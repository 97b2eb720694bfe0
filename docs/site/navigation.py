"""A hook of MkDocs that takes the navigation from index.md, so that the pages are listed once."""

import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig


def on_config(config: MkDocsConfig) -> None:
    """A heading opens a section, and a list item that starts with a link to a page of docs/ is an entry."""
    sections: list[list[Any]] = [[{"Overview": "index.md"}]]
    for line in Path(config.docs_dir, "index.md").read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"#(#+) (.+)", line):
            del sections[len(heading[1]) :]
            sections.append([])
            sections[-2].append({heading[2]: sections[-1]})
        elif entry := re.match(r"- \[(.+?)\]\((\w[^)#]*\.md)\)", line):
            sections[-1].append({entry[1]: entry[2]})
    config.nav = sections[0]
