import asyncio
import socket

import pytest

from reynard.client import Refusal, connect
from support.checks import refused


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
