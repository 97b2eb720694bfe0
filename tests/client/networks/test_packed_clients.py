import asyncio

import pytest

from reynard.client import connect
from support.proxy import Proxy

GAME = """
from reynard import Packed, RoomExtension, command

class Game(RoomExtension):
    packed = %s

    @command
    def buy(self, user, count: int):
        self.api.broadcast("did", ["buy", count, self.room.name])

    @command
    def sell(self, user, count: int):
        self.api.broadcast("did", ["sell", count, self.room.name])

    @command
    def flood(self, user):
        self.api.broadcast("noise", "x" * 5000)
"""
BUY, SELL = '{"buy": Packed(1, count="int")}', '{"sell": Packed(1, count="int"), "buy": Packed(2, count="int")}'


def reach(client, status):
    return client.nextEvent("statusChanged", where=lambda now: now == status)


def test_a_send_that_waited_out_a_reload_is_still_the_same_command(serveGame, tmp_path):
    server = serveGame(GAME % BUY)

    async def play(proxy):
        async with connect(proxy.url) as client:
            await client.login("z")
            room = await client.joinMe()
            away = reach(client, "reconnecting")
            proxy.block()
            await away
            await room.send("buy", {"count": 3})
            (tmp_path / "game.py").write_text(GAME % SELL)
            assert (await asyncio.to_thread(server.reload)).startswith("Reloaded")
            deed = room.nextMessage("did")
            proxy.unblock()
            return await deed

    with Proxy(server) as proxy:
        assert asyncio.run(play(proxy)) == ["buy", 3, "A"]


def test_layouts_that_have_gone_are_forgotten_at_a_reset(serveGame, tmp_path):
    server = serveGame(GAME % BUY, maxResumeBytes=1000)

    async def play(proxy):
        async with connect(proxy.url) as client, connect(server.url) as other:
            for each in (client, other):
                await each.login("z")
                await each.joinMe()
            room, heard = client.room, []
            proxy.block()
            (tmp_path / "game.py").write_text(GAME % "{}")
            assert (await asyncio.to_thread(server.reload)).startswith("Reloaded")
            await other.room.call("flood")
            reset = client.nextEvent("reset")
            proxy.unblock()
            await reset
            room.onMessage("did", heard.append)
            client.on("error", lambda refusal: heard.append(refusal.code))
            await room.send("buy", {"count": 3})
            await room.call("flood")
            return heard

    with Proxy(server) as proxy:
        assert asyncio.run(play(proxy)) == [["buy", 3, "A"]]


def test_the_javascript_client_forgets_them_too(serveGame, node, tmp_path):
    server = serveGame(GAME % BUY, maxResumeBytes=1000)
    (tmp_path / "next.txt").write_text(GAME % "{}")
    script = f"""
    const {{ copyFileSync }} = await import("node:fs");
    let [socket, isDown] = [null, false];
    class Flaky extends WebSocket {{
      constructor(address) {{
        if (isDown) throw new Error("Offline");
        socket = super(address);
      }}
    }}
    const [client, other] = [await connect(url, {{ WebSocket: Flaky, transport: "websocket" }}), await connect(url)];
    for (const each of [client, other]) await each.login("z"), await each.joinMe();
    isDown = true;
    socket.close(4000);
    copyFileSync("{tmp_path}/next.txt", "{tmp_path}/game.py");
    const changed = new Promise((resolve) => other.on("packed", resolve));
    process.kill({server.process.pid}, "SIGHUP");
    await changed;
    await other.room.call("flood");
    isDown = false;
    await new Promise((resolve) => client.on("reset", resolve));
    client.onMessage("did", report);
    client.on("error", ({{ code }}) => report(code));
    client.room.send("buy", {{ count: 3 }});
    """
    assert node(server, script) == ["buy", 3, "A"]


SEND = """
const client = await connect(url, { transport: "%s" });
await client.login("z");
await client.joinMe();
client.onMessage("did", report);
client.on("error", ({ code }) => report(code));
%s
client.send("buy", { count: 3 });
"""


@pytest.mark.parametrize("transport", ["polling", "websocket"])
def test_a_send_behind_a_join_goes_to_the_new_room(serveGame, node, transport):
    assert node(serveGame(GAME % BUY), SEND % (transport, 'client.joinRoom("B");')) == ["buy", 3, "B"]
