from types import SimpleNamespace

from twisted.internet.testing import StringTransport

from reynard.transports.outbox import Flusher, Outbox


def test_the_count_of_messages_never_falls_and_leaves_out_control_frames():
    soon, transport = [], StringTransport()
    flusher = Flusher(SimpleNamespace(callSoon=soon.append))
    outbox, counts = Outbox(transport, flusher, limit=1000), []
    for step in (
        lambda: outbox.write(b"a"),
        lambda: outbox.writeControl(b"-"),
        lambda: soon.pop()(),
        outbox.pauseProducing,
        lambda: outbox.write(b"b"),
        lambda: soon.pop()(),
        outbox.resumeProducing,
        outbox.stopProducing,
        lambda: outbox.write(b"c"),
        lambda: soon.pop()(),
    ):
        step()
        counts.append(flusher.messages)
    assert (counts, transport.value()) == ([0, 0, 1, 1, 1, 2, 2, 2, 2, 2], b"a-b")
