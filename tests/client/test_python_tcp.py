import asyncio
import signal
import socket
import struct

import pytest

from reynard.client import Refusal, connect
from support.checks import refused

BALL = {"a": 255, "b": -2, "c": -(2**31), "d": 0.1}
ROUNDED = struct.unpack("f", struct.pack("f", 0.1))[0]


@pytest.mark.parametrize(("address", "msgpack"), [("tcpUrl", False), ("url", False), ("url", True)])
def test_packed_messages_go_both_ways_and_a_misfit_goes_in_the_long_form(arena, address, msgpack):
    async def play():
        async with connect(getattr(arena, address), msgpack=msgpack) as client:
            await client.login("archive")
            room, heard = await client.joinRoom("Pong"), []
            room.onMessage("heard", heard.append)
            for data in (BALL, {**BALL, "a": 511}):
                ball = room.nextMessage("ball")
                await room.send("ball", data)
                assert await ball == {**BALL, "d": ROUNDED}
            return heard

    assert asyncio.run(play()) == [ROUNDED, 0.1]


def test_a_tcp_client_resumes_after_silence_and_a_crash_and_leaves_at_once(arena):
    async def reach(client, status):
        await client.nextEvent("statusChanged", where=lambda now: now == status)

    async def play():
        async with connect(arena.tcpUrl, heartbeatInterval=2) as client:
            await client.login("archive", "Ada")
            room = await client.joinMe()
            arena.process.send_signal(signal.SIGSTOP)
            await reach(client, "reconnecting")
            arena.process.send_signal(signal.SIGCONT)
            assert await room.call("enter", ["one"]) == 1
            arena.kill()
            await reach(client, "reconnecting")
            await asyncio.to_thread(arena.start)
            assert await room.call("enter", ["two"]) == 2
        async with connect(arena.tcpUrl) as again:
            return (await again.login("archive", "Ada")).name

    assert asyncio.run(play()) == "Ada"


@pytest.mark.parametrize("url", ["tcp://127.0.0.1", "tcp://127.0.0.1:99999", "tcp://:1"])
def test_a_tcp_address_without_a_host_and_a_port_is_refused(url):
    async def attempt():
        await connect(url)

    with refused("connectionFailed"):
        asyncio.run(attempt())


def test_a_connection_that_times_out_says_so():
    async def attempt(port):
        await connect(f"tls://127.0.0.1:{port}", connectTimeout=0.05)

    # It never answers the TLS handshake.
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Refusal) as caught:
        asyncio.run(attempt(silent.getsockname()[1]))
    assert caught.value.code == "connectionFailed"
    assert caught.value.message.endswith(": timed out")
