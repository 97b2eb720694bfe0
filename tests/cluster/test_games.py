"""The bundled games, for players who have come in at different nodes."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from reynard.durability.records import decodeRoom
from support.cluster import Cluster, eventually, refusalOf, running
from support.pixelpage import expectPixels, join
from support.processes import ROOT
from support.programs import requireChromium

DEMO = ROOT / "config/demo.yaml"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("games"), DEMO, lease=3) as running:
        yield running


async def arrive(cluster, node, zone, nick):
    client = await cluster.register(node, zone, nick)
    await client.joinMe()
    return client


def roomsOf(client):
    return [room.name for room in client.rooms.values()]


def isSeatSaved(cluster, roomId, userKey):
    with closing(sqlite3.connect(cluster.data / "store.sqlite")) as store:
        records = store.execute("SELECT value FROM reynard_entries WHERE key = ?", [b"room/%d" % roomId]).fetchall()
    return any(member.key == userKey for (record,) in records for member in decodeRoom(record).members)


@running
async def test_a_scramble_number_and_ticket_work_at_any_node(cluster):
    near, far = cluster.nodes
    ada, bob, tab = [await cluster.login(node, "scramble") for node in (near, far, far)]
    claim = await ada.call("newGame", {"password": "sesame"})
    number = claim["number"]
    assert await refusalOf(bob.call("joinGame", {"number": number})) == "wrongPassword"
    await bob.call("joinGame", {"number": number, "password": "sesame"})
    await ada.call("draw", {"turn": 1})
    await bob.room.untilState(lambda view: view["turn"] == 2)

    own, wrong = await tab.call("newGame"), claim | {"ticket": "wrong"}
    assert await refusalOf(tab.call("returnToGame", wrong)) == "wrongTicket"
    assert roomsOf(tab) == [f"Game {own['number']}"]
    summary, nothing = await tab.call("describeGames", {"games": [claim, wrong]})
    assert (summary["toMove"], nothing) == (1, None)
    await tab.call("returnToGame", claim)
    assert (await tab.room.untilState())["you"] == 0
    await tab.call("endGame", own)
    assert await eventually(lambda: tab.call("describeGames", {"games": [own]})) == [None]


@running
async def test_mahjong_tables_are_listed_joined_and_watched_from_any_node(cluster):
    near, far = cluster.nodes
    ada = await cluster.login(near, "mahjong", "Ada")
    bob, cy, dee = [await cluster.login(far, "mahjong", nick) for nick in ("Bob", "Cy", "Dee")]
    await asyncio.gather(*[each.joinMe() for each in (ada, bob, cy, dee)])
    table = await ada.call("newTable")

    async def listed():
        return [(each["name"], each["people"], each["spectators"]) for each in await dee.call("listTables")]

    async def untilListed(*tables):
        async def check():
            return await listed() == list(tables)

        await eventually(check)

    await untilListed(("Table 1", ["Ada"], 0))
    assert await bob.call("joinTable", {"table": table}) == 1
    await cy.joinRoom(table, asSpectator=True)
    await dee.call("newTable")
    await untilListed(("Table 1", ["Ada", "Bob"], 1), ("Table 2", ["Dee"], 0))
    assert roomsOf(bob) == roomsOf(cy) == ["Table 1"]
    await bob.call("ready")
    await cy.room.untilState(lambda view: view["phase"] == "discard")

    async def refusalOnceSettled():
        code = await refusalOf(dee.call("joinTable", {"table": 10**9}))
        return code != "unavailable" and code

    assert await eventually(refusalOnceSettled) == "noSuchTable"


@running
async def test_spies_hear_of_a_game_on_another_node_join_it_and_return_to_it(cluster):
    near, far = cluster.nodes
    host, rival = await arrive(cluster, near, "spies", "Eve"), await arrive(cluster, far, "spies", "Max")
    news = rival.nextMessage("games", where=bool)
    game = await host.call("createGame")
    assert [(each["id"], each["players"]) for each in await news] == [(game, ["Eve"])]
    await rival.call("joinGame", {"game": game})
    assert roomsOf(rival) == ["Hall", host.room.name]
    await host.call("startGame")
    match = (await rival.room.untilState(lambda view: "match" in view))["match"]

    again = await cluster.login(far, "spies", token=rival.token)
    await again.joinMe()
    assert (await again.rooms[game].untilState())["match"]["id"] == match["id"]


def test_pages_at_different_nodes_draw_together_and_tell_the_halls_apart(cluster):
    program = requireChromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def visit(url):
            page = browser.new_page()
            page.goto(url)
            return page

        ada, bob = (join(visit, node, nick) for node, nick in zip(cluster.nodes, ("Ada", "Bob"), strict=True))
        expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob"], timeout=20_000)
        bob.locator("canvas").click(position={"x": 4, "y": 4})
        expectPixels(ada, {(0, 0)})
        for page in (ada, bob):
            page.get_by_role("button", name="Visit Gallery").click()
        expect(ada.locator("#roomName")).to_have_text("Gallery", timeout=20_000)
        expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob"], timeout=20_000)

        for page, node in zip((ada, bob), cluster.nodes, strict=True):
            page.goto(f"{node.url}/lobby/")
            page.get_by_role("radio", name="Guest").check()
            page.get_by_role("button", name="Enter as a guest").click()
        rooms = bob.locator("#rooms li")
        expect(rooms).to_contain_text(["Hallno. 1", "Hallno. 2", "Garden"], timeout=20_000)
        rooms.first.click()
        expect(rooms).to_have_text(["Hall2/200", "Garden0/20"], timeout=20_000)


@running
async def test_games_go_on_when_their_node_is_killed(cluster):
    """The last, since it leaves the cluster changed."""
    doomed, other = cluster.nodes
    ada, bob = await cluster.login(doomed, "scramble"), await cluster.login(other, "scramble")
    claim, waiting = await ada.call("newGame"), await ada.call("newGame")
    await bob.call("joinGame", {"number": waiting["number"]})
    await ada.call("draw", {"turn": 1})
    east, spy = await arrive(cluster, doomed, "mahjong", "East"), await arrive(cluster, doomed, "spies", "Spy")
    table, game = await east.call("newTable"), await spy.call("createGame")
    asker = await cluster.login(other, "scramble")
    # Spies saves at an interval, so a seat is not safe at once.
    await eventually(lambda: isSeatSaved(cluster, game, spy.user.key))
    doomed.kill()

    # On the way it may refuse, but must never say that a game has gone.
    assert all(await eventually(lambda: asker.call("describeGames", {"games": [claim, waiting]})))
    await asyncio.gather(bob.call("draw", {"turn": 2}), east.call("ready"), spy.call("startGame"))
    await ada.room.untilState(lambda view: view["turn"] == 3)
    assert (east.room.id, spy.room.id) == (table, game)

    # A node that starts later leaves the records of the others' games alone.
    late = await cluster.login(await asyncio.to_thread(cluster.add), "scramble")
    await late.call("joinGame", {"number": claim["number"]})
    assert (await late.room.untilState())["round"] == 1
    await asker.call("endGame", claim)
    assert await eventually(lambda: asker.call("describeGames", {"games": [claim]})) == [None]

    # A node that stops in good order hands its games on too.
    await asyncio.to_thread(other.stop)
    newcomer = await cluster.login(cluster.nodes[-1], "scramble")
    assert all(await eventually(lambda: newcomer.call("describeGames", {"games": [waiting]})))
