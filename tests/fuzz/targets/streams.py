"""What cuts a stream of bytes into messages."""

from websockets.frames import Opcode
from websockets.protocol import Protocol, Side, State

from reynard.core.limits.addresses import plainAddress
from reynard.protocols.smartfox2 import packets
from reynard.transports.delimited import DelimiterSplitter
from reynard.transports.frames import endOfFrames, frameOf, wholeFrames
from reynard.transports.proxies import readProxyHeader
from reynard.transports.tcp import Splitter

from ..peers import masked
from ..target import pieces, target

_LIMIT = 200
_LONGEST_HEAD = 14
_BINARY_PROXY = b"\r\n\r\n\0\r\nQUIT\n"


def _byLibrary(side, data, limit):
    parser = Protocol(side, max_size=limit)
    parser.receive_data(data)
    assert parser.parser_exc is None
    return parser.events_received()


@target(masked(b"{}", Opcode.TEXT) + masked(b"", Opcode.PONG), masked(b"x" * 130), b"\x82\x82abcdef")
def frames(data):
    """The short path declines, or reads what the library reads. The library reads what we write."""
    if (ours := wholeFrames(data, _LIMIT)) is not None:
        theirs = _byLibrary(Side.SERVER, data, _LIMIT)
        assert ours == [
            each.data if each.fin and each.opcode in (Opcode.TEXT, Opcode.BINARY) else each for each in theirs
        ]
    assert [frame.data for frame in _byLibrary(Side.CLIENT, frameOf(data), None)] == [data]


def _cutAtFrames(reads):
    """The frames in what `endOfFrames` passes on."""
    parser, unread, found = Protocol(Side.SERVER, max_size=_LIMIT), bytearray(), []
    for read in reads:
        unread += read
        end = endOfFrames(unread, _LIMIT)
        parser.receive_data(bytes(unread[:end]))
        del unread[:end]
        found += (new := parser.events_received())
        if parser.state is not State.OPEN:
            break
        assert len(unread) < _LONGEST_HEAD + _LIMIT
        # Each part ends with a whole frame, so the library holds nothing when it is dropped.
        assert bool(new) == bool(end)
        assert not parser.reader.buffer
    return found


@target(
    masked(b"{", Opcode.TEXT, fin=False) + masked(b"a", Opcode.PING) + masked(b"}", Opcode.CONT) + b"\x82\x85ab",
    masked(b"x" * 126) + masked(b"") + masked(b"x" * 200) + masked(b"x" * 201),
    b"\x82\xff" + (2).to_bytes(8) + b"maskab" + b"\x82\x02ab",
)
def splitFrames(data):
    """However the stream is cut, each frame is passed on once it is whole, and no more than one is held back."""
    whole = Protocol(Side.SERVER, max_size=_LIMIT)
    whole.receive_data(data)
    assert _cutAtFrames([data]) == _cutAtFrames(pieces(data)) == whole.events_received()


def _split(kind, reads):
    splitter = kind(_LIMIT)
    return [message for read in reads for message in splitter.feed(read)], splitter.isOverlong


@target(b"\0\0\0\2ab\0\0\0\0\0\0\0\3c", b"\0\0\0\1a\0\0\0\xc8" + b"x" * 200 + b"\0\0\0\xc9")
def tcpSplitter(data):
    """Every whole message up to the first that is too long, however the stream is cut."""
    expected, rest = [], data
    while len(rest) >= 4 + (size := int.from_bytes(rest[:4])) and size <= _LIMIT:
        expected.append(rest[4 : 4 + size])
        rest = rest[4 + size :]
    assert _split(Splitter, [data]) == _split(Splitter, pieces(data)) == (expected, len(rest) >= 4 and size > _LIMIT)


@target(b"<a/>\0\0%xt%\0<b", b"x" * 200 + b"\0" + b"y" * 201 + b"\0z\0")
def xmlSplitter(data):
    """Every whole message up to the first that is too long, however the stream is cut."""
    parts = data.split(b"\0")
    overlong = [index for index, part in enumerate(parts) if len(part) > _LIMIT]
    expected = parts[: overlong[0] if overlong else -1], bool(overlong)
    assert _split(DelimiterSplitter, [data]) == _split(DelimiterSplitter, pieces(data)) == expected


def _header(reads):
    seen = b""
    for index, read in enumerate(reads):
        try:
            if found := readProxyHeader(seen := seen + read):
                return found[0], found[1] + b"".join(reads[index + 1 :])
        except ValueError as error:
            assert "PROXY header" in str(error)
            return "refused"
    return None


@target(
    b"PROXY TCP4 192.0.2.7 10.0.0.1 5 80\r\nrest",
    b"PROXY TCP6 2001:db8::7 ::1 5 80\r\n",
    b"PROXY UNKNOWN\r\n",
    _BINARY_PROXY + b"\x21\x11\0\x0c" + bytes(range(1, 13)) + b"rest",
    _BINARY_PROXY + b"\x21\x21\0\x24" + bytes(range(36)),
    _BINARY_PROXY + b"\x20\0\0\0",
)
def proxyHeader(data):
    """A plain address and the rest of the stream, or a refusal, however the stream is cut."""
    found = _header([data])
    assert found == _header(pieces(data))
    if isinstance(found, tuple):
        address, rest = found
        assert data.endswith(rest) and len(rest) < len(data)
        assert address is None or address == plainAddress(address) != ""


def _packetsIn(reads):
    splitter = packets.Splitter(_LIMIT)
    return [packet for read in reads for packet in splitter.feed(read)], str(splitter.fault)


@target(b"\x80\0\1a\xa8\0\0\0\2ab\x80\0\0\x80\0", b"\x80\0\1a\xc0\0\0", b"\x88\0\1\0\0")
def smartFox2Splitter(data):
    """The same packets and the same fault however the stream is cut, and they are the start of the stream."""
    found, fault = _packetsIn([data])
    assert (found, fault) == _packetsIn(pieces(data))
    assert data.startswith(b"".join(found))
    assert all(len(packet) <= _LIMIT + 5 for packet in found)
