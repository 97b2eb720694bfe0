"""What a message is charged against `maxBytesPerSecond`, where it costs the server more than its length."""

import zlib
from types import SimpleNamespace

import pytest

from reynard.core.limits.work import Payer
from reynard.protocols.smartfox import SmartFoxOptions
from reynard.protocols.smartfox1 import SmartFox1
from reynard.protocols.smartfox2 import SmartFox2, packets
from reynard.transports.interpreted import InterpreterAdapter


@pytest.fixture
def connect(reynardServer):
    """Gives the function that receives a message, and the list of what has been written."""
    registry = reynardServer({"zones": {"big": {"rooms": {f"Room {n}": {} for n in range(100)}}}}).registry

    def connect(kind):
        written = []
        carrier = SimpleNamespace(
            address="",
            payer=Payer(registry.runtime.world.shares, ""),
            write=written.append,
            isBehind=bool,
            keepFresh=bool,
            close=lambda stopping=False: None,
        )
        connectionManager = SimpleNamespace(world=registry.runtime.world, openSession=registry.open)
        return InterpreterAdapter(
            carrier, connectionManager, bytes, lambda line: kind(line, SmartFoxOptions())
        ).messageReceived, written

    return connect


def test_a_room_list_is_charged_to_the_version_1_request_for_it(connect):
    receive, written = connect(SmartFox1)
    receive(b"<msg t='sys'><body action='login'><login z='big'/></body></msg>")
    request, call = b"<msg t='sys'><body action='getRmList'/></msg>", b"%xt%a%b%-1%"
    assert receive(request) == len(request) + len(written[-1])
    assert written[-1].count(b"<rm ") == 100
    assert receive(call) == len(call)


def test_a_room_list_is_charged_to_the_version_2_request_for_it_as_it_was_before_compression(connect):
    receive, written = connect(SmartFox2)
    receive(packets.pack(1, {"zn": "big"}))
    request = packets.pack(15, {"g": "default"})
    assert receive(request) == len(request) + len(payload := packets.unpack(written[-1], 65536))
    assert payload.count(b"Room ") == 100


def test_a_packet_that_fails_to_inflate_is_charged_as_the_largest_and_other_garbage_is_not(connect):
    receive, _ = connect(SmartFox2)
    cut = zlib.compress(bytes(60_000))[:-3]
    assert receive(b"\xa0" + len(cut).to_bytes(2) + cut) // 1024 == 64
    assert receive(b"\x80\x00\x05") < 1024
