import asyncio
from types import SimpleNamespace

import pytest

from reynard.client import connect
from support import proxy as proxies


@pytest.mark.parametrize("scheme", ["http", "tcp"])
def test_a_resume_whose_answer_is_lost_can_be_tried_again(serveGame, monkeypatch, scheme):
    server, holes, pump = serveGame(""), [], proxies.Proxy._pump

    class Deaf:
        """Loses what the server sends from the answer to the first resume on."""

        def __init__(self, link, source):
            self.link, self.source = link, source

        def recv(self, size):
            if b"lastRequest" in (data := self.source.recv(size)) and not holes:
                holes.append(self.link.holes.add("toClient"))
            return data

    monkeypatch.setattr(proxies.Proxy, "_pump", lambda self, link, way, a, b: pump(self, link, way, Deaf(link, a), b))

    async def play(proxy):
        async with connect(f"{scheme}://127.0.0.1:{proxy.port}", heartbeatInterval=1.5, connectTimeout=6) as client:
            await client.login("z")
            outcome = client.nextEvent("statusChanged", where=lambda status: status != "reconnecting")
            proxy.cut()
            await asyncio.wait([asyncio.ensure_future(outcome)])
            return client.status, client.closeReason and client.closeReason.code

    with proxies.Proxy(SimpleNamespace(port=server.tcpPort if scheme == "tcp" else server.port)) as proxy:
        assert asyncio.run(play(proxy)) == ("connected", None)
