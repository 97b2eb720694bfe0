"""Checks the links between the pages."""

import re
from urllib.parse import unquote

import pytest

from support.pages import FENCED, PAGES, prose
from support.processes import ROOT


def anchorsOf(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_resolves(page):
    def resolves(link):
        name, _, anchor = unquote(link).partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        return target.exists() and (not anchor or anchor in anchorsOf(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page))
    assert [link for link in links if not resolves(link)] == []


def test_the_index_lists_every_page():
    listed = {f"docs/{link}" for link in re.findall(r"^- \[.+?\]\((.+?)\)", PAGES["docs/index.md"], re.M)}
    assert {page for page in PAGES if page.startswith("docs/")} - listed == {"docs/index.md"}
