"""The bundled pages and both clients, behind nginx at /games/."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from reynard.client import connect
from support.cluster import Cluster
from support.http import PASSWORD, setupCode
from support.nginx import AT_GAMES, WITHOUT_TLS, Nginx
from support.pixelpage import drag, expectPixels, join
from support.processes import ROOT, ServerProcess

LINKS = "[...document.querySelectorAll('a[href]')].map((link) => link.href)"
MOVE = """async (transport) => {
  const client = await (await import("./reynard.js")).connect({ transport });
  await client.login("hall", transport);
  return [...(await client.joinRoom("Far")).users.values()].map(({ name }) => name);
}"""


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    demo = (ROOT / "config/demo.yaml").read_text("utf-8")
    (folder / "server.yaml").write_text(f"origins: []\n{demo}")
    server = ServerProcess("server.yaml", cwd=folder)
    try:
        with Nginx(folder) as nginx:
            nginx.start(server, WITHOUT_TLS | AT_GAMES)
            yield SimpleNamespace(url=f"http://127.0.0.1:{nginx.port}/games", server=server)
    finally:
        server.stop()


def test_every_listed_game_loads_and_links_nowhere_else(games, visit):
    page = visit(games.url)
    links, host = page.evaluate(LINKS), urljoin(games.url, "/")
    assert {f"{games.url}/{zone}/" for zone in ("pixel", "lobby", "arena", "beacon", "spies")} <= set(links)
    # A URL from the root would get nginx's 404, which fails the test.
    for link in links:
        page.goto(link.removesuffix("/"))
        assert page.url == link
        assert [each for each in page.evaluate(LINKS) if each.startswith(host) and games.url not in each] == []


def test_the_pixel_board_joins_a_socket_a_poller_and_python(games, visit):
    async def draw():
        async with connect(f"{games.url}/") as client:
            await client.login("pixel", "Cy")
            await (await client.joinMe()).call("upd", {"on": True, "x": 3, "y": 4})

    ada, bob = join(visit, games, "Ada"), join(visit, games, "Bob")
    bob.add_init_script("delete window.WebSocket")
    with bob.expect_response(f"{games.url}/poll/send"):
        bob.reload()
    drag(ada, (1, 1), (1, 1))
    # Playwright's event loop has this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, draw()).result()
    for page in ada, bob:
        expectPixels(page, {(1, 1), (3, 4)})


def test_beacon_and_arena_log_in(games, visit):
    page = visit(f"{games.url}/beacon/")
    expect(page.get_by_role("status")).to_contain_text("by WebSocket")
    page.goto(f"{games.url}/arena/")
    page.get_by_role("textbox").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox")).to_be_hidden()


def test_the_console_and_its_playground(games, visit):
    page = visit(f"{games.url}/admin#setup={setupCode(games.server)}")
    page.get_by_label("Name", exact=True).fill("Root")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create the admin").click()
    page.get_by_role("navigation").get_by_role("link", name="Playground").click()
    page.get_by_role("button", name=re.compile("^(Connect|Log in)")).click()
    expect(page.get_by_role("log")).to_contain_text("resumeToken")


def test_the_tutorials_game(serve, visit, tmp_path):
    with Nginx(tmp_path) as nginx:
        nginx.start(serve(ROOT / "examples/tictactoe/server.yaml"), WITHOUT_TLS | AT_GAMES)
        page = visit(f"http://127.0.0.1:{nginx.port}/games/tictactoe/")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_role("button", name="Play", exact=True).click()
        expect(page.get_by_text("Waiting for an opponent")).to_be_visible()


def test_a_client_moves_to_a_node_under_another_path(visit, tmp_path):
    (tmp_path / "hall.yaml").write_text(json.dumps({"zones": {"hall": {"allowCreateRoom": True}}}))
    with Nginx(tmp_path) as nginx:
        root = f"127.0.0.1:{nginx.port}/games"
        with Cluster(tmp_path, tmp_path / "hall.yaml", publicUrl=f"ws://{root}/{{port}}/ws") as cluster:
            near, far = cluster.nodes
            routes = "".join(
                f"location /games/{node.port}/ {{ proxy_pass {node.url}/; proxy_http_version 1.1;"
                "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $reynard_connection; }"
                for node in cluster.nodes
            )
            nginx.start(near, WITHOUT_TLS | AT_GAMES | {"server_name": f"{routes} server_name"})
            page = visit(f"http://{root}/")
            page.evaluate(
                """async (url) => {
                  const client = await (await import("./reynard.js")).connect(url);
                  await client.login("hall", "Ada");
                  await client.joinRoom(await client.createRoom("Far"));
                }""",
                f"{far.port}/",
            )
            with page.expect_websocket(lambda socket: socket.url == f"ws://{root}/{far.port}/ws"):
                assert page.evaluate(MOVE, "websocket") == ["Ada", "websocket"]
            with page.expect_response(f"http://{root}/{far.port}/poll/send"):
                assert page.evaluate(MOVE, "polling") == ["Ada", "websocket", "polling"]
            page.close()
