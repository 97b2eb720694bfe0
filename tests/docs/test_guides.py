"""Checks what the guides claim beyond their own test files, with the real parts that those leave out."""

import asyncio
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reynard import Refusal
from reynard.client import connect
from support.pages import writeFiles
from support.programs import requirePeers, requireProgram
from support.redis import RedisServer

PAYMENT_ROUTE = """
from shop import Shop

from reynard import HttpRequest, route


class PaidShop(Shop):
    @route("paid", methods=["POST"])
    async def paid(self, request: HttpRequest, order: str, key: str) -> None:
        await self.payOrder(order, key, 50)
"""


def test_a_forfeit_is_paid_even_if_the_winner_leaves_at_once(reynardServer, tmp_path):
    writeFiles("docs/guides/coins.md", tmp_path)
    server = reynardServer(tmp_path / "server.yaml")
    ann, bob = server.login("Ann"), server.login("Bob")
    bob.joinRoom(code=ann.createGame("race")["code"])
    for leaving in [bob.send("leaveRoom"), ann.send("leaveRoom")]:
        leaving.result()
    server.restart(crash=True)
    assert [server.login(guestToken=each.guestToken).call("coins") for each in (ann, bob)] == [100, 0]


def test_two_rooms_that_pay_one_purse_at_once_both_count(reynardServer, tmp_path):
    writeFiles("docs/guides/coins.md", tmp_path)
    server = reynardServer(tmp_path / "server.yaml")
    ann, rooms = server.login("Ann"), []
    for host in [server.login("Bob"), server.login("Cy")]:
        room = host.createGame("race")
        rooms.append(ann.joinRoom(code=room["code"], leave=False)["id"])
    for finishing in [ann.send("call", cmd="finish", room=room) for room in rooms]:
        finishing.result()
    assert ann.call("coins") == 200


def test_an_order_that_is_reported_twice_is_paid_once(reynardServer, tmp_path):
    writeFiles("docs/guides/coins.md", tmp_path)
    (tmp_path / "paid.py").write_text(PAYMENT_ROUTE, "utf-8")
    config = tmp_path / "server.yaml"
    config.write_text(config.read_text("utf-8").replace("shop.py:Shop", "paid.py:PaidShop"), "utf-8")
    server = reynardServer(config)
    ann = server.login("Ann")
    for order in ["first", "first", "second"]:
        assert server.fetch("/races/paid", "POST", json={"order": order, "key": ann.key}).status == 204
    assert ann.call("coins") == 100


class Dictionary(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["Authorization"] == "right" else 403)
        self.end_headers()
        self.wfile.write(json.dumps({"exists": self.path == "/?word=r%C3%A9v%26"}).encode())


def test_the_word_game_asks_a_dictionary_over_http(reynardServer, tmp_path, monkeypatch):
    writeFiles("docs/guides/outside-service.md", tmp_path)
    zone = {"rooms": {"Table": {"autoJoin": True, "extension": {"use": "game.py:Words"}}}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"words": zone}}), "utf-8")
    player = reynardServer(tmp_path / "server.yaml").join()
    with HTTPServer(("127.0.0.1", 0), Dictionary) as service:
        threading.Thread(target=service.serve_forever, args=[0.01]).start()
        try:
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            monkeypatch.setenv("DICTIONARY_URL", f"http://127.0.0.1:{service.server_port}/")
            monkeypatch.setenv("DICTIONARY_KEY", "right")
            assert [player.call("play", word=word) for word in ["rév&", "xof"]] == [4, 0]
            monkeypatch.setenv("DICTIONARY_KEY", "wrong")
            with pytest.raises(Refusal, match="noDictionary"):
                player.call("play", word="fox")
        finally:
            service.shutdown()


def test_two_workers_go_on_with_the_count_of_a_single_server(serve, tmp_path):
    async def visit(port):
        client = await connect(f"ws://127.0.0.1:{port}/ws")
        try:
            await client.login("town")
            return await client.call("visit")
        finally:
            await client.close()

    writeFiles("docs/guides/growing-to-a-cluster.md", tmp_path)
    single = serve("server.yaml", "--data", "data")
    assert asyncio.run(visit(single.port)) == 1
    single.stop()
    with RedisServer(tmp_path, requireProgram("redis-server")) as redis:
        cluster = serve("server.yaml", "--data", "data", "--redis", redis.url, "--workers", 2)
        ports = [cluster.waitFor(rf"Worker {number} is process \d+, on port (\d+)")[1] for number in (1, 2)]
        assert [asyncio.run(visit(port)) for port in ports] == [2, 3]
        cluster.stop()


def test_the_vendors_client_rolls_a_die(serve, tmp_path):
    writeFiles("docs/guides/from-smartfoxserver.md", tmp_path)
    server = serve("server.yaml", "--smartfox2-port", 0)
    page = """
        globalThis.WebSocket = require("ws");
        const SFS2X = require("sfs2x-api");
        console.log = (line) => process.stdout.write(line, () => process.exit());
    """
    page += (tmp_path / "web/dice.js").read_text("utf-8").replace("8080", str(server.port))
    command = [requireProgram("node"), "--eval", page]
    result = subprocess.run(command, cwd=requirePeers().parent, capture_output=True, encoding="utf-8", timeout=60)
    assert result.stdout in [f"Ann rolls {pips}" for pips in range(1, 7)], result.stderr
