"""What the client does when its page goes, and what the next page gets."""

import json

import pytest
from playwright.sync_api import expect

from support.sockets import RawClient

GAME = """
from reynard import RoomExtension, command


class Board(RoomExtension):
    order = "ab"

    @command
    def turn(self, user):
        self.order = "ba"
        self.api.setRoomVariables(self.room, {"turned": True})

    def view(self, user):
        return dict.fromkeys(self.order, 1)
"""
PAGE = """<!doctype html><link rel="icon" href="data:,"><output></output><p></p><script type="module">
import { connect, resume } from "../reynard.js";
const options = JSON.parse(new URLSearchParams(location.search).get("options"));
const client = (window.client = (options.surviveReload && (await resume(options))) || (await connect(options)));
if (!client.user) await client.login("test", "Ada").then(() => client.joinMe());
await client.getRoomList();
client.on("privateMessage", ({ text }) => document.querySelector("p").append(text));
client.room.onState((view) => (document.querySelector("output").value = Object.keys(view).join("")));
</script>"""


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "web").mkdir()
    (tmp_path / "web" / "index.html").write_text(PAGE)
    (tmp_path / "game.py").write_text(GAME)
    rooms = {"Hall": {"autoJoin": True, "extension": {"use": "game.py:Board"}}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"test": {"variables": True, "rooms": rooms}}}))
    return serve(tmp_path / "server.yaml")


def enter(server, visit, **options):
    bob = RawClient(server)
    bob.request("login", {"zone": "test", "nick": "Bob"})
    bob.request("joinMe")
    page = visit(f"{server.url}/test/?options={json.dumps(options)}")
    expect(page.locator("output")).to_have_text("ab")
    return page, bob


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_a_page_that_goes_leaves_at_once(server, visit, transport):
    page, bob = enter(server, visit, transport=transport)
    page.goto("about:blank")
    assert bob.readUntil(lambda message: message.get("event") == "userLeft")["data"]["name"] == "Ada"


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_a_private_message_waits_for_the_next_page_and_comes_once(server, visit, transport):
    page, bob = enter(server, visit, transport=transport, surviveReload=True)
    bob.request("privateMessage", {"to": "Ada", "text": "before"})
    expect(page.locator("p")).to_have_text("before")
    url = page.url
    page.goto("about:blank")
    bob.request("privateMessage", {"to": "Ada", "text": "between"})
    page.goto(url)
    expect(page.locator("p")).to_have_text("between")


def test_a_listener_hears_of_a_new_order_of_keys(server, visit):
    page, bob = enter(server, visit)
    bob.request("call", cmd="turn")
    expect(page.locator("output")).to_have_text("ba")


def test_a_page_that_stays_after_all_leaves_no_token_for_a_duplicated_tab(server, visit):
    page, _ = enter(server, visit, surviveReload=True)
    assert page.evaluate("dispatchEvent(new Event('beforeunload')), sessionStorage.length") == 1
    page.wait_for_function("sessionStorage.length === 0")
