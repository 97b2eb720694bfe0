"""A hook of MkDocs that makes a search for a key or a limit find its definition first."""

from typing import Any

from mkdocs.structure.pages import Page


def on_page_markdown(markdown: str, *, page: Page, **_: Any) -> None:
    # A word counts for less in a long section, and these pages are long tables.
    if page.file.src_uri in ("reference/generated/yaml.md", "reference/generated/limits.md"):
        page.meta["search"] = {"boost": 3}
