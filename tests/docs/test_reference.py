"""Checks that the generated reference is complete, and up to date with the code."""

import pytest

from reference.pages import FOLDER, allPages
from reference.python import extensionPage
from reynard import Zone
from reynard.config.plugins import protocolsOf
from reynard.protocols.catalog import reservedNames
from support.pages import prose


@pytest.fixture(scope="module")
def pages():
    return allPages()


def test_the_committed_pages_are_those_that_the_code_gives(pages):
    stale = [name for name, page in pages.items() if page.text != (FOLDER / name).read_text("utf-8")]
    assert stale == [], "Run `make reference`"


def test_every_public_name_key_limit_option_and_request_has_a_description(pages):
    assert {name: page.undescribed for name, page in pages.items() if page.undescribed} == {}


def test_a_new_method_without_a_description_is_noticed(monkeypatch):
    monkeypatch.setattr(Zone, "shuffle", lambda self: None, raising=False)
    assert extensionPage().undescribed == ["Zone.shuffle"]


def test_the_reserved_names_of_zones_are_listed():
    text = prose("docs/reference/configuration.md")
    assert [name for name in reservedNames(protocolsOf()) if f"`{name}`" not in text] == []
