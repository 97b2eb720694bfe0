"""However a network cuts a WebSocket's bytes, the same messages arrive, and the connection is as cheap afterwards."""

from hypothesis import given
from hypothesis import strategies as st
from twisted.internet.testing import StringTransport
from websockets.frames import Frame, Opcode

from reynard.core.limits.options import Limits
from reynard.core.world import World
from reynard.testing.clock import VirtualLoop
from reynard.transports.admission import Admission
from reynard.transports.connection import ConnectionManager
from reynard.transports.outbox import Flusher
from reynard.transports.websocket import WebSocketConnection


class Recording(WebSocketConnection):
    def __init__(self, loop):
        world = World(loop, Limits(maxMessageBytes=70_000, maxBytesPerSecond=10**9), bytes)
        world.shares.isMetered = False
        manager = ConnectionManager(loop, world, Flusher(loop), Admission(world, None, 100), None, None)
        self.messages, self.wire = [], StringTransport()
        super().__init__(self.wire, manager, lambda: None)

    def messageReceived(self, message):
        self.messages.append(message)
        return 0


def framesOf(payload, pieces, isPinged):
    step = -(-len(payload) // pieces)
    for start in range(0, len(payload), step):
        opcode = Opcode.CONT if start else Opcode.TEXT
        yield Frame(opcode, payload[start : start + step], fin=start + step >= len(payload))
        if isPinged:
            yield Frame(Opcode.PING, b"?")


payloads = st.sampled_from([1, 62, 63, 200, 33_000]).map(lambda count: "é".encode() * count)


@given(st.lists(st.tuples(payloads, st.integers(1, 3), st.booleans()), max_size=4), st.data())
def test_messages_survive_any_cuts_and_leave_no_parser_behind(messages, data):
    frames = [frame for message in messages for frame in framesOf(*message)]
    stream = b"".join(frame.serialize(mask=True) for frame in frames)
    cuts = sorted(data.draw(st.sets(st.integers(0, 20) | st.integers(0, len(stream)), max_size=8)))
    connection = Recording(loop := VirtualLoop(0))
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        connection.dataReceived(stream[start:end])
    loop.run(1)
    assert connection.messages == [payload for payload, _, _ in messages]
    assert connection.wire.value() == b"\x8a\x01?" * sum(frame.opcode is Opcode.PING for frame in frames)
    assert connection._parser is connection._unread is None
