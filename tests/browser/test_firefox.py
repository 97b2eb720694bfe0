"""The pixel board in Firefox. The client runs there in tests/conformance."""

import json
import re
from contextlib import ExitStack

import pytest

from support.firefox import Firefox, Tab
from support.pixelpage import SHOWS
from support.proxy import Proxy
from support.sockets import RawClient


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with Firefox(tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture(scope="module")
def sharedTab(firefox):
    return Tab(firefox)


@pytest.fixture
def tab(firefox, sharedTab):
    yield sharedTab
    sharedTab.goto("about:blank")
    errors, firefox.errors = firefox.errors, []
    # The browser itself reports a connection that a test has cut.
    assert [error for error in errors if not re.search(" ws://|/poll/", error)] == []


class Board:
    """Ada is in Firefox, behind the proxy. Bob is on a socket of his own."""

    def __init__(self, server, proxy, tab):
        self.proxy, self.tab, self.lit = proxy, tab, []
        self.bob = RawClient(server)
        self.bob.request("login", {"zone": "pixel", "nick": "Bob"})
        self.bob.request("joinMe")
        tab.goto(f"{proxy.url}/")
        tab.goto(f"{proxy.url}/pixel/")
        tab.evaluate("() => (document.querySelector('#nick').value = 'Ada')")
        tab.click("#join")
        assert self.nextChange() == "userEntered"
        self.expectInStep()

    def nextChange(self):
        return self.bob.readUntil(lambda message: message.get("event", "").startswith("user"))["event"]

    def bobDraws(self):
        self.lit.append([x := len(self.lit), 4])
        self.bob.request("call", {"on": True, "x": x, "y": 4}, cmd="upd")

    def adaDraws(self):
        self.lit.append([x := len(self.lit), 4])
        self.tab.click("canvas", (x + 0.5) / 32, 4.5 / 32)
        return x

    def expectInStep(self):
        """Ada sees all that has been drawn, and Bob sees what she draws next."""
        self.tab.waitUntil("document.querySelector('#status')?.textContent === 'Connected'")
        self.tab.waitUntil(f"({SHOWS})({[self.lit, 32, 32]})")
        x = self.adaDraws()
        self.bob.readUntil(lambda message: message.get("msg") == "upd" and message["data"]["x"] == x)


@pytest.fixture
def board(serve, tmp_path, tab):
    with ExitStack() as stack:

        def start(resumeGrace=60):
            zone = {"resumeGrace": resumeGrace, "extensions": {"pixel": {"use": "pixelBoard"}}}
            (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"pixel": zone}}))
            server = serve("server.yaml")
            return Board(server, stack.enter_context(Proxy(server)), tab)

        yield start


def test_the_pixel_board_keeps_its_seat_through_a_reload_and_back_and_forward(board, tab):
    board = board()
    tab.reload()
    assert [board.nextChange(), board.nextChange()] == ["userAway", "userBack"]
    board.expectInStep()
    for away, back in (lambda: tab.goThroughHistory(-1), 1), (lambda: tab.goto(f"{board.proxy.url}/"), -1):
        draft = f"Half of {back}"
        tab.evaluate("(text) => (document.querySelector('#chatForm input').value = text)", draft)
        away()
        assert board.nextChange() == "userAway"
        board.bobDraws()
        tab.goThroughHistory(back)
        assert board.nextChange() == "userBack"
        board.expectInStep()
        tab.waitUntil(f"document.querySelector('#chatForm input').value === '{draft}'")


def test_a_frozen_tab_takes_its_seat_again(board, firefox):
    board = board()
    with firefox.frozen():
        board.bobDraws()
        board.proxy.cut()
        assert board.nextChange() == "userAway"
        board.bobDraws()
    assert board.nextChange() == "userBack"
    board.expectInStep()


def test_what_is_drawn_offline_for_longer_than_the_grace_arrives(board, tab):
    board = board(resumeGrace=0.5)
    board.proxy.block()
    tab.waitUntil("!document.querySelector('#waiting').hidden")
    assert [board.nextChange(), board.nextChange()] == ["userAway", "userLeft"]
    board.bobDraws()
    board.adaDraws()
    board.proxy.unblock()
    assert board.nextChange() == "userEntered"
    board.expectInStep()
